#include "wrapper/policy/npm_login.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/scope/services.h"
#include "wrapper/settings/clean.h"

#define SESSION_NPMRC "npmrc"
#define HTTPS "https://"
#define TOKEN_KEY ":_authToken"

static const char *const file_variables[] = {"npm_config_userconfig", "NPM_CONFIG_USERCONFIG"};

char *npm_user_file(const Machine *machine)
{
    for (size_t i = 0; i < COUNT(file_variables); i++) {
        const char *path = list_value(&machine->environment, file_variables[i]);
        if (path != NULL && *path == '/')
            return xstrdup(path);
    }
    return path_join(machine->home, ".npmrc");
}

/* The registries, as HOST/PATH, that lines name. With `variable`, those to which they send it. */
static List registries_in(const char *text, const char *variable)
{
    autolist lines = list_split(text ? text_without_bom(text) : "", "\r\n");
    autofree char *use = xasprintf("${%s}", variable ? variable : "");
    List registries = {0};
    EACH(line, &lines) {
        const char *start = *line + strspn(*line, " \t");
        autofree char *key = xstrndup(start, strcspn(start, "= \t"));
        const char *url = strstr(start, HTTPS);
        const bool names_registry =
            text_equal(key, "registry") || (*key == '@' && text_ends(key, ":registry"));
        if (variable == NULL && names_registry && url != NULL)
            list_take(&registries,
                      xstrndup(url + strlen(HTTPS), strcspn(url + strlen(HTTPS), "\"' \t")));
        if (variable != NULL && text_starts(key, "//") && text_ends(key, TOKEN_KEY) &&
            strstr(start, use))
            list_take(&registries, text_before(key + strlen("//"), TOKEN_KEY));
    }
    return registries;
}

static char *host_of(const char *registry)
{
    autofree char *authority = xstrndup(registry, strcspn(registry, "/"));
    return xstrdup(strchr(authority, '@') ? strrchr(authority, '@') + 1 : authority);
}

static List hosts_in(const char *text, const char *variable)
{
    autolist registries = registries_in(text, variable);
    List hosts = {0};
    EACH(registry, &registries) {
        autofree char *host = host_of(*registry);
        list_add_new(&hosts, host);
    }
    return hosts;
}

List npm_login_hosts(const Policy *policy, const char *name)
{
    autofree char *path = npm_user_file(policy->input.machine);
    autofree char *text = taint_is_on_path(&policy->taint_log, path)
                              ? NULL
                              : file_read(path, SETTINGS_MAX_BYTES, NULL);
    List named = hosts_in(text, name);
    autolist all = hosts_in(text, NULL);
    if (named.count == 0 && all.count == 1 && service_for(name)->is_npm)
        list_extend(&named, &all);
    return named;
}

/* Some of npm's commands take only a line with the registry's whole path. */
static void add_logins(Buffer *logins, const Secret *secret, const char *cleaned)
{
    autolist hosts = host_rules_format(&secret->hosts);
    autolist registries = registries_in(cleaned, NULL);
    list_extend(&registries, &hosts);
    EACH(registry, &registries) {
        autofree char *host = host_of(*registry);
        if (list_has(&hosts, host))
            buffer_printf(logins, "//%s%s" TOKEN_KEY "=${%s}\n", *registry,
                          text_ends(*registry, "/") ? "" : "/", secret->name);
    }
}

void npm_login_provide(Policy *policy, const char *cleaned)
{
    autobuffer logins = {0};
    EACH(secret, &policy->scope.secrets)
        if (service_for(secret->name)->is_npm)
            add_logins(&logins, secret, cleaned);
    if (logins.length == 0)
        return;
    autofree char *text = xasprintf("%s%s", cleaned ? cleaned : "", logins.data);
    autofree char *path = path_join(policy->backend.session, SESSION_NPMRC);
    PUSH(&policy->session.files, (Embedded){SESSION_NPMRC, intern(text)});
    for (size_t i = 0; i < COUNT(file_variables); i++)
        list_set(&policy->environment, file_variables[i], path);
}
