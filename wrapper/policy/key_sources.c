#include "wrapper/policy/key_sources.h"

#include <ctype.h>
#include <wordexp.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "shellrc/loads.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/policy/secret_files.h"
#include "wrapper/policy/secrets.h"
#include "wrapper/scope/environment.h"
#include "wrapper/store/trusted_program.h"

#define BLANKS " \t\r\n"

enum {
    MAX_SOURCE_BYTES = 2 * SECRET_MAX_BYTES,
    MAX_SEARCHED_BYTES = 1 << 20
};

static char *expand_home(const Machine *machine, const char *text)
{
    return environment_expand(&(Entry){.origin.layer = LAYER_SETTINGS}, text,
                              &machine->path_variables);
}

static char *from_file(const Machine *machine, const TaintLog *taint_log, const char *written,
                       size_t *length, Error *error)
{
    autofree char *path = expand_home(machine, written);
    if (taint_is_on_path(taint_log, path)) {
        fail(error, _("a sandbox could have written %s"), path);
        return NULL;
    }
    char *text = file_read(path, MAX_SOURCE_BYTES, length);
    if (text == NULL)
        fail(error, _("cannot read %s: %s"), path, translate_errno(errno));
    return text;
}

static bool split_command(const Machine *machine, const SecretEntry *source, List *words,
                          Error *error)
{
    EACH(word, &source->command)
        list_take(words, expand_home(machine, *word));
    wordexp_t split;
    if (source->line != NULL && wordexp(source->line, &split, WRDE_NOCMD) == 0) {
        list_add_all(words, (const char *const *)split.we_wordv);
        wordfree(&split);
    }
    return words->count > 0 ||
           fail(
               error, "%s",
               _("its command must be one program and its arguments; for more, write [\"sh\", \"-c\", \"...\"]"));
}

/*
 * The pipe never blocks, and is read once the command has ended: a helper that it leaves running
 * may keep the pipe open, and output that does not fit is no key anyway.
 */
static char *output_of(const TrustedProgram *program, size_t *length, Error *error)
{
    const char *name = program->arguments.items[0];
    int ends[2] = {-1, -1};
    const bool has_pipe = pipe_open(ends) && fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0 &&
                          fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0;
    autoclose int reader = ends[0];
    autoclose int writer = ends[1];
    autoclose int errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, PROCESS_DESCRIPTORS);
    const Process process = {&program->arguments, &program->environment,
                             .descriptors = {0, writer, MAX(errors, 0)}};
    const pid_t child = has_pipe ? process_start(&process) : -1;
    if (child < 0) {
        fail(error, _("cannot run %s: %s"), name, translate_errno(errno));
        return NULL;
    }
    const int status = process_wait(child);
    if (status != 0) {
        fail(error, _("%s has ended with status %d"), name, status);
        return NULL;
    }
    char *text = xcalloc(MAX_SOURCE_BYTES + 1, 1);
    const ssize_t got = read(reader, text, MAX_SOURCE_BYTES);
    *length = got > 0 ? (size_t)got : 0;
    return text;
}

static char *from_command(const Machine *machine, const TaintLog *taint_log,
                          const SecretEntry *source, size_t *length, Error *error)
{
    autolist words = {0};
    autotrusted program = {0};
    return split_command(machine, source, &words, error) &&
                   trusted_program_find(machine, taint_log, &words, &program, error) &&
                   trusted_program_restrict(machine, taint_log, &program, error)
               ? output_of(&program, length, error)
               : NULL;
}

/* Editors and commands leave a byte order mark or a line end around it. */
static char *key_in(const char *text, size_t length, Error *error)
{
    const char *start = text_without_bom(text);
    start += strspn(start, BLANKS);
    size_t size = 0;
    while ((unsigned char)start[size] < 0x80 && isgraph((unsigned char)start[size]))
        size++;
    if (start + size + strspn(start + size, BLANKS) != text + length)
        fail(error, "%s", _("it must be one word of ASCII characters, on one line"));
    else if (size < SECRET_MIN_BYTES || size > SECRET_MAX_BYTES)
        fail(error, _("it has %zu characters, and a key has %d to %d"), size, SECRET_MIN_BYTES,
             SECRET_MAX_BYTES);
    else
        return xstrndup(start, size);
    return NULL;
}

static char *fetch(const Policy *policy, const TaintLog *taint_log, const char *name, Error *error)
{
    const Machine *machine = policy->input.machine;
    autosecretentry source = secrets_source(&policy->merged.config, name);
    if (!secret_entry_has_source(&source)) {
        const char *value = policy_users_variable(policy, name);
        return key_in(value, strlen(value), error);
    }
    size_t length = 0;
    autofree char *text = source.file ? from_file(machine, taint_log, source.file, &length, error)
                                      : from_command(machine, taint_log, &source, &length, error);
    return text ? key_in(text, length, error) : NULL;
}

static size_t key_length(const void *item)
{
    return strlen(strchr(*(char *const *)item, '='));
}

static int longer_first(const void *a, const void *b)
{
    return (key_length(a) < key_length(b)) - (key_length(a) > key_length(b));
}

bool keys_fetch(Policy *policy, const TaintLog *taint_log, Error *error)
{
    EACH(secret, &policy->scope.secrets) {
        AUTO(error_free) Error cause = {0};
        autofree char *key = fetch(policy, taint_log, secret->name, &cause);
        if (key == NULL)
            return fail(error, _("cannot use the key %s: %s"), secret->name, cause.lines.items[0]);
        list_set(&policy->keys, secret->name, key);
    }
    /* One key may contain another, and must be replaced before that. */
    if (policy->keys.count > 1)
        qsort(policy->keys.items, policy->keys.count, sizeof *policy->keys.items, longer_first);
    return true;
}

/* Most people export their keys in a startup file, which would set the variable again inside. */
static List likely_files(const Policy *policy)
{
    const Scope *scope = &policy->scope;
    AUTO(loads_free)
    Loads loads = loads_find(shell_family(scope->shell), &policy->survey_environment, true);
    List paths = {0};
    list_extend(&paths, &loads.files);
    EACH(rule, &scope->rules)
        if (rule->file_id.kind == KIND_FILE && rule->purpose != PURPOSE_BINARY)
            list_add_new(&paths, rule->path);
    if (scope->workspace != NULL)
        secret_files_find(scope->workspace, 0, &paths);
    return paths;
}

/* A file that the sandbox only reads is shown with the placeholder. That takes a mount. */
static void cover_or_report(Policy *policy, const char *path)
{
    Scope *scope = &policy->scope;
    autoresolved file = resolve_path(path);
    const Zone zone = scope_decide(scope, file.real).zone;
    size_t length = 0;
    autofree char *text =
        zone_is_readable(zone) ? file_read(file.real, MAX_SEARCHED_BYTES, &length) : NULL;
    if (text == NULL || !policy_hide_keys(policy, text))
        return;
    if (zone != ZONE_READ_ONLY || policy->backend.by_name || strlen(text) != length)
        scope_notice(scope, NOTICE_KEY_IN_FILE, file.real);
    else
        scope_add_rule(scope, &(Rule){file.real, ZONE_BLOCKED, PURPOSE_SECRET,
                                      .file_id = file.file_id, .reads_as = intern(text)});
}

void keys_replace(Policy *policy)
{
    EACH(secret, &policy->scope.secrets) {
        autofree char *placeholder =
            secret_placeholder(secret->name, list_value(&policy->keys, secret->name));
        list_set(&policy->environment, secret->name, placeholder);
    }
    EACH(variable, &policy->environment)
        policy_hide_keys(policy, strchr(*variable, '=') + 1);
    EACH(argument, &policy->arguments)
        policy_hide_keys(policy, *argument);
    autolist paths = likely_files(policy);
    EACH(path, &paths)
        cover_or_report(policy, *path);
}
