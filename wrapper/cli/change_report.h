/* Prints what differs between two checkpoints. Names and contents come from the sandbox. */
#pragma once

#include "wrapper/config/json.h"
#include "wrapper/undo/undo.h"

/* Like `git status`. With `reversed`, it says what an undo does. */
void change_report_print(FILE *stream, const Store *store, const ChangeSet *set, bool reversed);
/* The paths that an undo leaves alone. */
void change_report_print_spared(FILE *stream, const ChangeSet *set);
/* Like `git diff`. */
bool change_report_print_diff(FILE *stream, const Store *store, const ChangeSet *set, Error *error);
cJSON *change_report_json(const Store *store, const ChangeSet *set);
