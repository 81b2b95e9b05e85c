/* Questions that scopeshelf asks before any sandbox runs. */
#pragma once

#include "base/libc.h"

/* Whether a person can see a question and answer it. */
bool question_possible(void);
/* The line that is typed in answer, without blanks around it. The caller frees it. */
char *question_ask(const char *question);
/* True only if the user types "y" or "yes", in English or the selected language. */
bool question_confirm(const char *question);
