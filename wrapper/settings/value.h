/* Finding credentials in the text of a setting. */
#pragma once

#include "base/libc.h"

/* What stands in a URL's path in place of a token. */
#define WITHHELD "withheld"
/* What stands around a certificate in a file or a setting. */
#define PEM_BEGIN "-----BEGIN CERTIFICATE-----"
#define PEM_END "-----END CERTIFICATE-----"

/* Whether a word looks generated, as tokens do, and not chosen by a person. */
bool value_looks_random(const char *word, size_t length);
/*
 * The value without the user, password, query and tokens of each URL in it. NULL if a credential
 * may be left. In an address, a word may be a URL that lacks its scheme. The caller frees it.
 */
char *value_clean(const char *value, bool is_address);
