/* A key at one host: how it is put into a request, and taken out of a reply. No I/O. */
#pragma once

#include "base/list.h"
#include "wrapper/scope/target.h"

typedef struct {
    Target host;
    List forms;        /* the key, and then how it looks when it is encoded */
    List replacements; /* likewise for the placeholder, each of the same length */
} Credential;

typedef struct {
    Credential *items;
    size_t count;
} Credentials;

/* Reads "HOST PLACEHOLDER KEY". */
bool credentials_add(Credentials *credentials, const char *text);
/* Those for this host and port. The caller frees `items`, which borrow from `all`. */
Credentials credentials_for(const Credentials *all, const Target *target);

/* The header field with a key in place of its placeholder, or NULL if it is to stay as it is. */
char *credentials_put_in(const Credentials *credentials, const char *field);
bool credentials_have_placeholder_in(const Credentials *credentials, const char *text);
/* The length of the end that may begin a key, and so must wait for what follows. */
size_t credentials_count_undecided(const Credentials *credentials, const char *bytes,
                                   size_t length);
/* Overwrites each key with its placeholder, unless it begins in the last `undecided` bytes. */
void credentials_take_out(const Credentials *credentials, char *bytes, size_t length,
                          size_t undecided);
