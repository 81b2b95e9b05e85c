#include "wrapper/policy/secrets.h"

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/policy/git_variables.h"
#include "wrapper/policy/npm_login.h"
#include "wrapper/scope/environment.h"
#include "wrapper/scope/services.h"

#define HTTPS "https://"

/* A key for a company's own server must not reach the public one. */
static List known_hosts(const Policy *policy, const char *name)
{
    const KnownService *service = service_for(name);
    const char *moved = service->moved_by ? policy_users_variable(policy, service->moved_by) : NULL;
    if (moved != NULL && text_starts(moved, HTTPS))
        moved += strlen(HTTPS);
    autofree char *host = moved ? xstrndup(moved, strcspn(moved, "/")) : NULL;
    Target target;
    if (host != NULL && !strstr(moved, "://") && target_parse(host, &target) && !target.wildcard)
        return list_split(host, " ");
    return *service->hosts ? list_split(service->hosts, " ") : npm_login_hosts(policy, name);
}

static bool is_users_secret(const Entry *entry)
{
    return entry->key == KEY_SECRETS && entry->origin.layer != LAYER_MANAGED;
}

SecretEntry secrets_source(const Config *config, const char *name)
{
    for (size_t i = config->count; i-- > 0;) {
        if (!is_users_secret(&config->items[i]))
            continue;
        SecretEntry entry = secret_entry_parse(config->items[i].value);
        if (text_equal(entry.name, name) && secret_entry_has_source(&entry))
            return entry;
        secret_entry_free(&entry);
    }
    return (SecretEntry){0};
}

/* The managed policy may list the only secrets, each with its only hosts. `host` may be NULL. */
static bool is_permitted(const Config *managed, const char *name, const Target *host)
{
    EACH(entry, managed) {
        if (entry->key != KEY_SECRETS)
            continue;
        autosecretentry listed = secret_entry_parse(entry->value);
        bool has_host = host == NULL || listed.hosts.count == 0;
        Target limit;
        EACH(text, &listed.hosts)
            has_host = has_host || (target_parse(*text, &limit) && target_includes(&limit, host));
        if (has_host && text_equal(listed.name, name))
            return true;
    }
    return config_last(managed, KEY_SECRETS) == NULL;
}

static bool add_hosts(const Policy *policy, const List *hosts, Origin origin, Secret *secret,
                      Error *error)
{
    const Config *managed = &policy->layers.managed;
    EACH(host, hosts) {
        Target target;
        if (!target_parse(*host, &target))
            return fail(error, _("\"%s\" is not a host"), *host);
        if (!is_permitted(managed, secret->name, &target))
            return fail(error,
                        _("cannot use the key %s at %s: the managed policy, %s, does not list it"),
                        secret->name, *host, config_last(managed, KEY_SECRETS)->origin.source);
        host_rules_add(&secret->hosts, &target, origin);
    }
    return true;
}

/* The hosts of all layers add up. Only if none names any are the well-known ones taken. */
static bool gather_hosts(const Policy *policy, Secret *secret, Error *error)
{
    EACH(entry, &policy->merged.config) {
        autosecretentry given =
            is_users_secret(entry) ? secret_entry_parse(entry->value) : (SecretEntry){0};
        if (text_equal(given.name, secret->name) &&
            !add_hosts(policy, &given.hosts, entry->origin, secret, error))
            return false;
    }
    autolist known = secret->hosts.count == 0 ? known_hosts(policy, secret->name) : (List){0};
    if (!add_hosts(policy, &known, secret->origin, secret, error))
        return false;
    if (secret->hosts.count > 0)
        return true;
    fail(error, _("no host is known for the key %s"), secret->name);
    return advise(error, _("Name it: --secret %s@HOST, or \"hosts\" in a file"), secret->name);
}

/* A launcher may be saved before its key is set, and may start on a machine that has none. */
static bool declare(Policy *policy, const char *name, Origin origin, Error *error)
{
    Scope *scope = &policy->scope;
    const Config *config = &policy->merged.config;
    const PolicyMode mode = policy->input.mode;
    autosecretentry source = secrets_source(config, name);
    if (scope->secrets.count == SECRET_MAX_COUNT)
        return fail(error, _("a sandbox can use at most %d keys"), SECRET_MAX_COUNT);
    Secret secret = {intern(name), .origin = origin};
    const bool has_hosts = gather_hosts(policy, &secret, error);
    const bool has_key = secret_entry_has_source(&source) || policy_users_variable(policy, name);
    const bool is_dropped = scope->read_only_mode && !environment_passes(config, name, false);
    if (has_hosts && has_key && !is_dropped) {
        PUSH(&scope->secrets, secret);
        return true;
    }
    free(secret.hosts.items);
    scope_notice(scope, is_dropped ? NOTICE_DROPPED : NOTICE_NO_KEY, name);
    return has_hosts &&
           (is_dropped || origin.layer != LAYER_COMMAND_LINE ||
            (mode != POLICY_START && mode != POLICY_REPORT) ||
            fail(error, _("cannot use the key %s: that variable is not set, or not exported"),
                 name));
}

bool secrets_declare(Policy *policy, Error *error)
{
    const Config *config = &policy->merged.config;
    autolist seen = {0};
    for (size_t i = config->count; i-- > 0;) {
        const Entry *entry = &config->items[i];
        if (!is_users_secret(entry))
            continue;
        autosecretentry given = secret_entry_parse(entry->value);
        if (list_add_new(&seen, given.name) && !declare(policy, given.name, entry->origin, error))
            return false;
    }
    return true;
}

/* The empty helper comes first, and sets the user's own aside: they would store the placeholder. */
static void add_git_logins(Policy *policy, const Secret *secret, const char *user)
{
    autofree char *helper = xasprintf(
        "!f() { test \"$1\" != get || printf 'username=%s\\npassword=%%s\\n' \"$%s\"; }; f", user,
        secret->name);
    autolist hosts = host_rules_format(&secret->hosts);
    EACH(host, &hosts) {
        autofree char *key = xasprintf("credential." HTTPS "%s.helper", *host);
        git_variables_add(policy, key, "");
        git_variables_add(policy, key, helper);
    }
}

static bool is_real_key(const Policy *policy, const Config *config, const char *name)
{
    return (text_ends(name, "_KEY") || text_ends(name, "_TOKEN")) &&
           environment_passes(config, name, true) && policy_users_variable(policy, name) != NULL &&
           secrets_find(&policy->scope.secrets, name) == NULL;
}

void secrets_announce(Policy *policy)
{
    EACH(variable, &policy->environment) {
        autofree char *name = assignment_name(*variable);
        if (is_real_key(policy, &policy->merged.config, name))
            scope_notice(&policy->scope, NOTICE_REAL_KEY, name);
    }
    EACH(secret, &policy->scope.secrets) {
        /* The placeholder follows when the key has been fetched. */
        list_set(&policy->environment, secret->name, "");
        const char *user = service_for(secret->name)->git_user;
        if (user != NULL)
            add_git_logins(policy, secret, user);
    }
}

void secrets_to_offer(const Policy *policy, const Config *config, List *names)
{
    EACH(variable, &policy->input.machine->environment) {
        autofree char *name = assignment_name(*variable);
        if (!is_real_key(policy, config, name))
            continue;
        autolist hosts = known_hosts(policy, name);
        if (hosts.count > 0 && is_permitted(&policy->layers.managed, name, NULL))
            list_add_new(names, name);
    }
}
