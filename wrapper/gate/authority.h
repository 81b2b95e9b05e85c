/* A certificate authority that signs one certificate, and whose key is then destroyed. */
#pragma once

#include "wrapper/gate/openssl.h"
#include "wrapper/scope/filter.h"

/* Gives the context a certificate for these hosts. Returns the authority's as PEM, or NULL. */
char *authority_certify(SSL_CTX *context, const HostRules *hosts);
