/* Questions that scopeshelf asks before any sandbox runs. */
#pragma once

#include <stdbool.h>

/* Whether a person can see a question and answer it. */
bool question_possible(void);
/* Only a typed "yes", in English or the selected language, is one. */
bool question_confirm(const char *question);
