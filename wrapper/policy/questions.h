/* What a shell's start has to ask about its grants, and where the answers are kept. */
#pragma once

#include "banner/checklist.h"
#include "wrapper/policy/policy.h"

/* Whether anything is unanswered. This walks no tree, since every shell's start calls it. */
bool questions_exist(const Policy *policy);
/* Adds what is unanswered, and with `again` also what has been answered. */
void questions_find(const Policy *policy, bool again, Checklist *list);
/* Saves the answers, and says where. A yes that cannot be saved is added to `flags`. */
void questions_save(const Policy *policy, const Checklist *list, Config *flags);
/* Keeps the banner from repeating what the user has declined. */
void questions_quiet_declined(Policy *policy);
/* The item of KEY_DECLINED that says no to this value of `key`. The caller frees it. */
char *questions_declined_value(Key key, const char *value);
