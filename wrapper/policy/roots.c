#include "wrapper/policy/roots.h"

#include <dirent.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/system.h"
#include "wrapper/settings/value.h"

#define ALL_ROOTS "roots.pem"
#define EXTRA_ROOTS "extra-roots.pem"
#define EXTRA_VARIABLE "NODE_EXTRA_CA_CERTS"

enum {
    MAX_FILE_BYTES = 8 << 20,
    MAX_CERTIFICATE_BYTES = 32 << 10
};

/* Each of these replaces a client's roots, so its file must hold the user's too. */
static const char *const variables[] = {
    "SSL_CERT_FILE",     "CURL_CA_BUNDLE",       "REQUESTS_CA_BUNDLE", "PIP_CERT",
    "GIT_SSL_CAINFO",    "AWS_CA_BUNDLE",        "CARGO_HTTP_CAINFO",  "DENO_CERT",
    "NIX_SSL_CERT_FILE", "CODEX_CA_CERTIFICATE", "npm_config_cafile"};

/* Debian and Arch, Fedora, openSUSE, and Alpine. */
static const char *const linux_files[] = {"/etc/ssl/certs/ca-certificates.crt",
                                          "/etc/pki/tls/certs/ca-bundle.crt",
                                          "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem", NULL};
/* Homebrew's files come first, because they have the roots that the keychain trusts. */
static const char *const macos_files[] = {"/opt/homebrew/etc/ca-certificates/cert.pem",
                                          "/usr/local/etc/ca-certificates/cert.pem",
                                          "/private/etc/ssl/cert.pem", NULL};

static const char *system_file(void)
{
    const char *const *file = system_selected() == SYSTEM_MACOS ? macos_files : linux_files;
    while (file[1] != NULL && access(*file, R_OK) != 0)
        file++;
    return *file;
}

void roots_replace_keychain(Policy *policy)
{
    List *inside = &policy->environment;
    if (list_value(inside, "SSL_CERT_FILE") == NULL)
        list_set(inside, "SSL_CERT_FILE", system_file());
    const char *own = list_value(inside, "GODEBUG");
    autofree char *settings =
        xasprintf("x509sslcertoverrideplatform=1%s%s", own ? "," : "", own ? own : "");
    if (scope_has_gate(&policy->scope))
        list_set(inside, "GODEBUG", settings);
}

void roots_announce(Policy *policy)
{
    autofree char *all = path_join(policy->backend.session, ALL_ROOTS);
    autofree char *extra = path_join(policy->backend.session, EXTRA_ROOTS);
    for (size_t i = 0; i < COUNT(variables); i++)
        list_set(&policy->environment, variables[i], all);
    list_set(&policy->environment, EXTRA_VARIABLE, extra);
}

/* Nothing else is taken, since such a file may also hold a private key. */
static void add_certificates(const char *path, List *certificates)
{
    autofree char *text = file_read(path, MAX_FILE_BYTES, NULL);
    const char *end = text;
    for (const char *start; end != NULL && (start = strstr(end, PEM_BEGIN)) != NULL;) {
        end = strstr(start + strlen(PEM_BEGIN), "-----");
        if (end == NULL || !text_starts(end, PEM_END) || end - start > MAX_CERTIFICATE_BYTES)
            continue;
        autofree char *one = xasprintf("%.*s" PEM_END "\n", (int)(end - start), start);
        list_add_new(certificates, one);
    }
}

static void add_named(const Policy *policy, const char *variable, List *paths)
{
    const char *value = policy_users_variable(policy, variable);
    AUTO(error_free) Error ignored = {0};
    autofree char *path =
        value ? machine_absolute_path(policy->input.machine, value, &ignored) : NULL;
    if (path != NULL)
        list_add_new(paths, path);
}

static List root_files(const Policy *policy)
{
    List paths = {0};
    list_add(&paths, system_file());
    for (size_t i = 0; i < COUNT(variables); i++)
        add_named(policy, variables[i], &paths);
    add_named(policy, EXTRA_VARIABLE, &paths);
    const char *named = policy_users_variable(policy, "SSL_CERT_DIR");
    autolist folders = list_split(named ? named : "", ":");
    EACH(folder, &folders) {
        autolist names = **folder == '/' ? folder_list(*folder, DT_UNKNOWN) : (List){0};
        EACH(name, &names)
            list_take(&paths, path_join(*folder, *name));
    }
    return paths;
}

void roots_read(Policy *policy, const TaintLog *taint_log)
{
    autolist paths = root_files(policy);
    EACH(path, &paths) {
        if (taint_is_on_path(taint_log, *path))
            scope_notice(&policy->scope, NOTICE_UNTRUSTED_ROOTS, *path);
        else
            add_certificates(*path, &policy->roots);
    }
}

static void add_file(Policy *policy, const char *name, const List *certificates)
{
    char *text = list_join(certificates, "");
    list_take(&policy->session_texts, text);
    PUSH(&policy->session.files, (Embedded){name, text});
}

/* Node reads its extra file at every start, so that one stays small. */
void roots_provide(Policy *policy, const char *authority)
{
    autolist all = {0};
    autolist extra = {0};
    autolist extra_files = {0};
    list_add(&extra, authority);
    add_named(policy, EXTRA_VARIABLE, &extra_files);
    EACH(path, &extra_files)
        add_certificates(*path, &extra);
    list_add(&all, authority);
    list_extend(&all, &policy->roots);
    EACH(notice, &policy->scope.notices)
        if (notice->kind == NOTICE_UNTRUSTED_ROOTS)
            add_certificates(notice->subject, &all);
    add_file(policy, ALL_ROOTS, &all);
    add_file(policy, EXTRA_ROOTS, &extra);
}
