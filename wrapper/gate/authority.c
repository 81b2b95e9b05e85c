#include "wrapper/gate/authority.h"

#include "base/buffer.h"

#define DAY 86400L
#define VALID_DAYS 397 /* the most that browsers accept */
/* A kind of name that no constraint mentions would be unconstrained. */
#define NO_HOSTS "permitted;DNS:invalid,permitted;IP:0.0.0.0/255.255.255.255"

typedef struct {
    int name;
    const char *value;
} Extension;

typedef struct {
    EVP_PKEY *key;
    X509 *certificate;
} Identity;

static void identity_free(Identity *identity)
{
    openssl.EVP_PKEY_free(identity->key);
    openssl.X509_free(identity->certificate);
}

static bool add_extension(X509 *certificate, X509 *issuer, Extension wanted)
{
    X509V3_CTX context = {0};
    openssl.X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    X509_EXTENSION *extension =
        openssl.X509V3_EXT_conf_nid(NULL, &context, wanted.name, wanted.value);
    const bool added = extension != NULL && openssl.X509_add_ext(certificate, extension, -1);
    openssl.X509_EXTENSION_free(extension);
    return added;
}

/* `issuer` may be `identity` itself. `extensions` ends with a NULL value. */
static bool issue(Identity *identity, const char *name, const Identity *issuer,
                  const Extension *extensions)
{
    X509 *certificate = identity->certificate = openssl.X509_new();
    identity->key = openssl.EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    uint64_t serial;
    bool made =
        certificate != NULL && identity->key != NULL &&
        openssl.RAND_bytes((unsigned char *)&serial, sizeof serial) == 1 &&
        openssl.ASN1_INTEGER_set_uint64(openssl.X509_get_serialNumber(certificate), serial | 1) &&
        openssl.X509_set_version(certificate, X509_VERSION_3) &&
        openssl.X509_gmtime_adj(openssl.X509_getm_notBefore(certificate), -DAY) &&
        openssl.X509_gmtime_adj(openssl.X509_getm_notAfter(certificate), (VALID_DAYS - 1) * DAY) &&
        openssl.X509_NAME_add_entry_by_txt(openssl.X509_get_subject_name(certificate), "CN",
                                           MBSTRING_ASC, (const unsigned char *)name, -1, -1, 0) &&
        openssl.X509_set_issuer_name(certificate,
                                     openssl.X509_get_subject_name(issuer->certificate)) &&
        openssl.X509_set_pubkey(certificate, identity->key);
    /* Python from 3.13 on insists on both identifiers, and on the key's usage. */
    made = made &&
           add_extension(certificate, issuer->certificate,
                         (Extension){NID_subject_key_identifier, "hash"}) &&
           add_extension(certificate, issuer->certificate,
                         (Extension){NID_authority_key_identifier, "keyid:always"});
    for (; made && extensions->value != NULL; extensions++)
        made = add_extension(certificate, issuer->certificate, *extensions);
    return made && openssl.X509_sign(certificate, issuer->key, openssl.EVP_sha256()) > 0;
}

static char *to_pem(const X509 *certificate)
{
    BIO *memory = openssl.BIO_new(openssl.BIO_s_mem());
    char *bytes = NULL;
    const long length = memory && openssl.PEM_write_bio_X509(memory, certificate)
                            ? openssl.BIO_ctrl(memory, BIO_CTRL_INFO, 0, &bytes)
                            : 0;
    char *text = length > 0 ? xstrndup(bytes, (size_t)length) : NULL;
    openssl.BIO_free(memory);
    return text;
}

char *authority_certify(SSL_CTX *context, const HostRules *hosts)
{
    autobuffer names = {0};
    autobuffer constraints = {0};
    buffer_add(&constraints, "critical," NO_HOSTS);
    EACH(rule, hosts) {
        const Target *host = &rule->target;
        const char *kind = host->is_address ? "IP" : "DNS";
        buffer_printf(&names, "%s%s:%s", names.length > 0 ? "," : "", kind, host->name);
        buffer_printf(&constraints, ",permitted;%s:%s%s", kind, host->name,
                      !host->is_address              ? ""
                      : address_ipv4(&host->address) ? "/255.255.255.255"
                                                     : "/ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff");
    }
    AUTO(identity_free) Identity authority = {0};
    AUTO(identity_free) Identity server = {0};
    return issue(&authority, "scopeshelf authority for one start", &authority,
                 (Extension[]){{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                               {NID_key_usage, "critical,keyCertSign"},
                               {NID_name_constraints, constraints.data},
                               {0}}) &&
                   issue(&server, "scopeshelf gate", &authority,
                         (Extension[]){{NID_basic_constraints, "critical,CA:FALSE"},
                                       {NID_key_usage, "critical,digitalSignature"},
                                       {NID_ext_key_usage, "serverAuth"},
                                       {NID_subject_alt_name, names.data},
                                       {0}}) &&
                   openssl.SSL_CTX_use_certificate(context, server.certificate) == 1 &&
                   openssl.SSL_CTX_use_PrivateKey(context, server.key) == 1
               ? to_pem(authority.certificate)
               : NULL;
}
