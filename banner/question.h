/* Questions that scopeshelf asks before any sandbox runs. */
#pragma once

#include "base/libc.h"

/* Whether a person can see a question and answer it. */
bool question_possible(void);
/* The line that is typed in answer, without blanks around it. The caller frees it. */
char *question_ask(const char *question);
/* Only a typed "yes", in English or the selected language, is one. */
bool question_confirm(const char *question);
