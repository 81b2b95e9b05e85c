#include "wrapper/policy/seatbelt_rules.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/text.h"
#include "wrapper/config/system.h"
#include "wrapper/scope/environment.h"

enum {
    MAX_PROFILE_BYTES = 64 << 10
};

static bool append_profile(Policy *policy, const Entry *entry, Error *error)
{
    autofree char *path =
        environment_expand(entry, entry->value, &policy->input.machine->path_variables);
    if (policy->layers.managed.count > 0)
        return fail(error, _("cannot append %s: it could undo the managed policy"), path);
    if (taint_is_on_path(&policy->taint_log, path)) {
        fail(error, _("cannot append %s: a sandbox could have written it"), path);
        return advise(error, _("Read it, and keep it in %s"), policy->input.machine->config_folder);
    }

    size_t length;
    autofree char *text = file_read(path, MAX_PROFILE_BYTES, &length);
    if (text == NULL && errno == EFBIG)
        return fail(error, _("%s is too large: the limit is 64 KiB"), path);
    if (text == NULL)
        return fail(error, _("cannot read %s: %s"), path, translate_errno(errno));
    autofree char *valid = text_repair(text);
    if (strlen(text) != length || !text_equal(text, valid))
        return fail(error, "%s: %s", path, _("this is not UTF-8 text; save the file as UTF-8"));
    /* Only a line feed ends a comment, which would otherwise swallow the rules behind it. */
    for (char *end = text; (end = strchr(end, '\r')) != NULL; end++)
        *end = end[1] == '\n' ? '\r' : '\n';
    list_add(&policy->scope.seatbelt.appended, text_without_bom(text));
    scope_notice(&policy->scope, NOTICE_APPENDED, path);
    return true;
}

bool seatbelt_rules_add(Policy *policy, Error *error)
{
    Scope *scope = &policy->scope;
    EACH(entry, &policy->merged.config) {
        if (entry->key == KEY_SERVICES)
            list_add_new(&scope->seatbelt.services, entry->value);
        if (entry->key == KEY_ALLOWANCES ||
            (entry->key == KEY_ONLINE_ALLOWANCES && scope->network != NETWORK_OFF))
            list_add_new(&scope->seatbelt.allowances, entry->value);
        if (entry->key != KEY_APPENDED_PROFILES)
            continue;
        if (system_selected() != SYSTEM_MACOS)
            scope_notice(scope, NOTICE_NO_EFFECT, "--append-profile");
        else if (!append_profile(policy, entry, error))
            return false;
    }
    return true;
}
