/* OpenSSL, loaded when it is needed, so that a start without secrets does not pay for it. */
#pragma once

#include <openssl/err.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

/* clang-format off */
#define OPENSSL_FUNCTIONS(F)                                                                       \
    F(ASN1_INTEGER_set_uint64) F(BIO_ctrl) F(BIO_free) F(BIO_new) F(BIO_new_mem_buf) F(BIO_s_mem)  \
    F(ERR_clear_error) F(EVP_PKEY_Q_keygen) F(EVP_PKEY_free) F(EVP_sha256) F(PEM_read_bio_X509)    \
    F(PEM_write_bio_X509) F(RAND_bytes) F(SSL_CTX_ctrl) F(SSL_CTX_free) F(SSL_CTX_get0_param)      \
    F(SSL_CTX_get_cert_store) F(SSL_CTX_new) F(SSL_CTX_set_alpn_select_cb)                         \
    F(SSL_CTX_set_ciphersuites) F(SSL_CTX_set_default_read_buffer_len) F(SSL_CTX_set_num_tickets)  \
    F(SSL_CTX_set_options) F(SSL_CTX_set_verify) F(SSL_CTX_use_PrivateKey)                         \
    F(SSL_CTX_use_certificate) F(SSL_ctrl) F(SSL_do_handshake) F(SSL_free) F(SSL_get_error)        \
    F(SSL_get_servername) F(SSL_new) F(SSL_read) F(SSL_set1_host) F(SSL_set_accept_state)          \
    F(SSL_set_connect_state) F(SSL_set_fd) F(SSL_shutdown) F(SSL_write) F(TLS_method)              \
    F(X509V3_EXT_conf_nid) F(X509V3_set_ctx) F(X509_EXTENSION_free) F(X509_NAME_add_entry_by_txt)  \
    F(X509_STORE_add_cert) F(X509_VERIFY_PARAM_set_flags) F(X509_add_ext) F(X509_free)             \
    F(X509_get_serialNumber) F(X509_get_subject_name) F(X509_getm_notAfter) F(X509_getm_notBefore) \
    F(X509_gmtime_adj) F(X509_new) F(X509_set_issuer_name) F(X509_set_pubkey) F(X509_set_version)  \
    F(X509_sign) F(BIO_f_buffer) F(BIO_int_ctrl) F(BIO_new_socket) F(BIO_push) F(BIO_test_flags)   \
    F(SSL_get_wbio) F(SSL_set0_wbio)
/* clang-format on */

#define OPENSSL_POINTER(name) __typeof__(name) *(name);
typedef struct {
    OPENSSL_FUNCTIONS(OPENSSL_POINTER)
} OpenSsl;

extern OpenSsl openssl;

/* Fills `openssl` in. Gives NULL, or the reason for a failure. */
const char *openssl_load(void);
