#include "wrapper/policy/settings.h"

#include "banner/catalogue.h"
#include "banner/verbose.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/policy/npm_login.h"
#include "wrapper/scope/environment.h"
#include "wrapper/settings/clean.h"

typedef struct {
    ResolvedPath path;
    const char *syntax; /* interned */
    const char *copy;   /* interned; NULL if the sandbox gets none */
    bool is_placed;     /* the copy is where a variable inside points */
} SettingsFile;

typedef struct {
    SettingsFile *items;
    size_t count;
} SettingsFiles;

static void settings_files_free(SettingsFiles *files)
{
    EACH(file, files)
        resolved_path_free(&file->path);
    free(files->items);
}

static SettingsFile *find_file(const SettingsFiles *files, const char *given)
{
    EACH(file, files)
        if (text_equal(file->path.given, given))
            return file;
    return NULL;
}

/* The files where the variables now put them, and where they are without those. */
static SettingsFiles list_files(const Machine *machine, const Config *config)
{
    SettingsFiles files = {0};
    EACH(entry, config) {
        if (entry->key != KEY_CLEANED_FILES)
            continue;
        autofree char *syntax = assignment_name(entry->value);
        const char *written = entry->value + strlen(syntax) + 1;
        autofree char *now = environment_expand(entry, written, &machine->path_variables);
        autofree char *usual = environment_expand(entry, written, &machine->default_paths);
        autolist paths = {0};
        paths_add_matching(&paths, now, strchr(written, '*'));
        paths_add_matching(&paths, text_equal(now, usual) ? NULL : usual, strchr(written, '*'));
        EACH(path, &paths)
            if (find_file(&files, *path) == NULL)
                PUSH(&files, (SettingsFile){resolve_path(*path), .syntax = intern(syntax)});
    }
    return files;
}

/* Reads only the very file that was looked up. If that fails, the result's line is 0. */
static Cleaned clean_file(const SettingsFile *file, const Audience *audience)
{
    autoclose int fd = file_open_regular(file->path.real, SETTINGS_MAX_BYTES);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return (Cleaned){0};
    size_t length = 0;
    errno = ESTALE;
    autofree char *bytes = file_id_equal(file_id_of(&status), file->path.file_id)
                               ? file_read_descriptor(fd, SETTINGS_MAX_BYTES, &length)
                               : NULL;
    return bytes ? settings_clean(file->syntax, bytes, length, audience) : (Cleaned){0};
}

static Audience audience_of(const Policy *policy)
{
    return (Audience){&policy->environment, policy->scope.network == NETWORK_OPEN};
}

static void notice_withheld(Scope *scope, const char *what, const char *detail)
{
    autofree char *subject = xasprintf("%s (%s)", what, detail);
    scope_notice(scope, NOTICE_WITHHELD, subject);
}

/* The entry's value is a variable's name, or the prefix of a tool's variables and a *. */
static void pass_variable(Policy *policy, const Entry *entry, const char *variable)
{
    const size_t length = strcspn(entry->value, "*");
    const bool is_prefix = entry->value[length] == '*';
    if (strncmp(variable, entry->value, length) != 0 || !(is_prefix || variable[length] == '='))
        return;
    autofree char *name = assignment_name(variable);
    if (list_value(&policy->environment, name) != NULL)
        return;
    const Audience audience = audience_of(policy);
    autocleaned cleaned = settings_clean_variable(name + (is_prefix ? length : 0),
                                                  variable + strlen(name) + 1, &audience);
    if (cleaned.text != NULL)
        list_set(&policy->environment, name, cleaned.text);
    if (cleaned.lost.count > 0)
        notice_withheld(&policy->scope, name, _("a variable"));
}

void settings_pass_variables(Policy *policy)
{
    EACH(entry, &policy->merged.config)
        if (entry->key == KEY_CLEANED_VARIABLES)
            EACH(variable, &policy->input.machine->environment)
                pass_variable(policy, entry, *variable);
}

static bool is_granted_by_name(const Facts *facts, const char *real)
{
    EACH(candidate, &facts->candidates)
        if (candidate->need == NEED_REQUIRED && text_equal(candidate->path.real, real))
            return true;
    return false;
}

static bool is_secret_already(const Facts *facts, const char *given)
{
    EACH(candidate, &facts->candidates)
        if (candidate->purpose == PURPOSE_SECRET && text_equal(candidate->path.given, given))
            return true;
    return false;
}

static void grant_named(const Survey *survey, const SettingsFile *file, const char *written,
                        Facts *facts)
{
    autofree char *path =
        environment_expand(&(Entry){0}, written, &survey->machine->path_variables);
    autofree char *text = file_read(path, SETTINGS_MAX_BYTES << 4, NULL);
    if (*path == '/' && (text ? strstr(text, "PRIVATE KEY") == NULL : errno == EISDIR))
        candidates_add(facts, path,
                       (Candidate){.zone = ZONE_READ_ONLY,
                                   .purpose = text ? PURPOSE_GRANT : PURPOSE_PROGRAM,
                                   .need = NEED_IF_HIDDEN,
                                   .derived_from = file->path.real});
}

void survey_settings(const Survey *survey, Facts *facts)
{
    AUTO(settings_files_free) SettingsFiles files = list_files(survey->machine, survey->config);
    EACH(file, &files) {
        const FileKind kind = file->path.file_id.kind;
        if (kind == KIND_FOLDER || kind == KIND_SPECIAL)
            continue;
        autocleaned cleaned = {0};
        if (kind == KIND_FILE)
            cleaned = clean_file(file, &(Audience){survey->environment, true});
        if (!is_secret_already(facts, file->path.given) &&
            !is_granted_by_name(facts, file->path.real))
            candidates_add(facts, file->path.given,
                           (Candidate){.zone = ZONE_BLOCKED, .purpose = PURPOSE_SECRET});
        if (cleaned.paths.count > 0 && !candidates_block_on_request(facts, &file->path))
            EACH(path, &cleaned.paths)
                grant_named(survey, file, *path, facts);
    }
}

/* Whether the built-in block of this very file is all that keeps it from the sandbox. */
static bool needs_copy(const Scope *scope, const ResolvedPath *path)
{
    if (path->file_id.kind != KIND_FILE || scope_decide(scope, path->real).zone != ZONE_BLOCKED)
        return false;
    EACH(rule, &scope->rules) {
        const bool is_own = rule->purpose == PURPOSE_SECRET && text_equal(rule->path, path->real);
        if (rule->zone == ZONE_BLOCKED && !is_own && resolved_path_crosses(path, rule->path))
            return false;
    }
    return true;
}

static void make_copy(Policy *policy, SettingsFile *file)
{
    Scope *scope = &policy->scope;
    const char *given = file->path.given;
    if (taint_is_on_resolved(&policy->taint_log, &file->path)) {
        notice_withheld(scope, given, _("a sandbox could have written it"));
        return;
    }
    const Audience audience = audience_of(policy);
    autocleaned cleaned = clean_file(file, &audience);
    if (cleaned.text == NULL) {
        autofree char *cause = cleaned.line == 0
                                   ? xstrdup(translate_errno(errno))
                                   : xasprintf(_("line %zu is not understood"), cleaned.line);
        notice_withheld(scope, given, cause);
        return;
    }
    file->copy = intern(cleaned.text);
    autofree char *lost = list_join(&cleaned.lost, ", ");
    autofree char *only = xasprintf(_("only %s"), lost);
    if (cleaned.lost.count > 0)
        notice_withheld(scope, given, only);
    autofree char *label = xasprintf(_("Left out of %s, as they might be secret:"), given);
    verbose_list(label, &cleaned.unknown);
}

static void cover(Scope *scope, const ResolvedPath *path, const char *text)
{
    EACH(rule, &scope->rules)
        if (rule->zone == ZONE_BLOCKED && text_equal(rule->path, path->real))
            rule->reads_as = text;
    EACH(link, &path->links)
        links_add(&scope->links, link);
}

/* Cargo also reads .cargo in each folder above its own, and would add up the lists of both files.
 */
static bool is_read_from(const char *path, const char *folder)
{
    const char *own = strstr(path, "/.cargo/config");
    autofree char *above = own ? xstrndup(path, (size_t)(own - path)) : NULL;
    return own != NULL && path_within(folder, above);
}

static void place_in_cache(Policy *policy, const char *place, const char *original,
                           SettingsFile *file)
{
    Scope *scope = &policy->scope;
    PlacedFile placed = {xstrdup(path_rest(place, policy->storage.cache)),
                         .text = file ? file->copy : NULL};
    autoresolved resolved = resolve_path(original);
    if (placed.text != NULL) {
        file->is_placed = true;
        if (is_read_from(original, original) && !policy->backend.by_name)
            cover(scope, &resolved, "# " CLEANED_MARK ": the copy is in $CARGO_HOME.\n");
    } else if (resolved.file_id.kind != KIND_MISSING && !is_read_from(original, policy->folder) &&
               zone_is_readable(scope_decide(scope, resolved.real).zone)) {
        placed.target = intern(resolved.real);
    }
    PUSH(&policy->placed_files, placed);
}

/* Without mounts, the copy is in the session folder, and the variable in `written` leads there. */
static void place_in_session(Policy *policy, const char *written, SettingsFile *file)
{
    autofree char *variable = xstrndup(written + 1, strcspn(written + 1, "/"));
    autofree char *head = xasprintf("settings/%zu-%s", policy->session.files.count, variable);
    autofree char *name = xasprintf("%s%s", head, written + 1 + strlen(variable));
    autofree char *value = path_join(policy->backend.session, head);
    PUSH(&policy->session.files, (Embedded){intern(name), file->copy});
    list_set(&policy->environment, variable, value);
    file->is_placed = true;
}

/* The entry is PLACE=ORIGINAL. Of several originals for one place, the tool gets the last. */
static void place(Policy *policy, const Entry *entry, const SettingsFiles *files)
{
    autofree char *written = assignment_name(entry->value);
    autofree char *original = environment_expand(entry, entry->value + strlen(written) + 1,
                                                 &policy->input.machine->path_variables);
    autofree char *inside = environment_expand(entry, written, &policy->environment);
    SettingsFile *file = original ? find_file(files, original) : NULL;
    if (original != NULL && inside != NULL && path_below(inside, policy->storage.cache))
        place_in_cache(policy, inside, original, file);
    else if (policy->backend.by_name && file != NULL && file->copy != NULL &&
             (inside == NULL || find_file(files, inside) != NULL))
        place_in_session(policy, written, file);
}

static bool names_store(const char *text)
{
    return text != NULL && (strstr(text, "store-dir") || strstr(text, "storeDir") ||
                            strcasestr(text, "_config_store_dir="));
}

void settings_provide(Policy *policy)
{
    const Config *config = &policy->merged.config;
    const bool has_mounts = !policy->backend.by_name;
    AUTO(settings_files_free) SettingsFiles files = list_files(policy->input.machine, config);
    EACH(file, &files) {
        if (needs_copy(&policy->scope, &file->path))
            make_copy(policy, file);
        if (file->copy != NULL && has_mounts)
            cover(&policy->scope, &file->path, file->copy);
        autofree char *whole = file->copy || file->path.file_id.kind != KIND_FILE
                                   ? NULL
                                   : file_read(file->path.real, SETTINGS_MAX_BYTES, NULL);
        policy->names_package_store |= names_store(whole ? whole : file->copy);
    }
    EACH(variable, &policy->environment)
        policy->names_package_store |= names_store(*variable);
    for (size_t i = config->count; i > 0; i--)
        if (config->items[i - 1].key == KEY_CLEANED_PLACES)
            place(policy, &config->items[i - 1], &files);
    EACH(file, &files)
        if (file->copy != NULL && !has_mounts && !file->is_placed)
            notice_withheld(&policy->scope, file->path.given,
                            _("its tool cannot be pointed at a copy"));
    autofree char *npmrc = npm_user_file(policy->input.machine);
    const SettingsFile *own = find_file(&files, npmrc);
    if (own == NULL || own->path.file_id.kind != KIND_FILE ||
        !zone_is_readable(scope_decide(&policy->scope, own->path.real).zone))
        npm_login_provide(policy, own ? own->copy : NULL);
}
