/* One item of "secrets". Its entry reads NAME[@HOST,...], or is its JSON if it names a source. */
#pragma once

#include "wrapper/config/json.h"

typedef struct {
    char *name;
    List hosts;
    char *file;   /* this and the next may be NULL */
    char *line;   /* a command that is written as one string */
    List command; /* one that is written as a list */
} SecretEntry;

#define autosecretentry AUTO(secret_entry_free) SecretEntry

SecretEntry secret_entry_parse(const char *value);
bool secret_entry_has_source(const SecretEntry *entry);
void secret_entry_free(SecretEntry *entry);

/* NAME[@HOST,...] for an item, or NULL if it has no name. The caller frees all three. */
char *secret_item_summary(const cJSON *item);
char *secret_item_to_value(const cJSON *item);
cJSON *secret_item_from_value(const char *value);
