#include "wrapper/store/trusted_program.h"

#include "banner/catalogue.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define SHELL_SEPARATORS " \t\r\n=;|&()<>`'\"!"

bool trusted_program_find(const Machine *machine, const TaintLog *taint_log, const List *words,
                          TrustedProgram *program, Error *error)
{
    const char *path = list_value(&machine->environment, "PATH");
    autolist folders = list_split(path ? path : "/usr/bin:/bin", ":");
    autolist safe = {0};
    EACH(folder, &folders)
        if (**folder == '/' && !taint_is_on_path(taint_log, *folder))
            list_add(&safe, *folder);
    autofree char *search = list_join(&safe, ":");
    autofree char *found = find_program(words->items[0], search, "/");
    if (found == NULL || taint_is_on_path(taint_log, found))
        return fail(error, _("found no %s that is out of the reach of sandboxes"), words->items[0]);
    list_extend(&program->environment, &machine->environment);
    list_set(&program->environment, "PATH", search);
    list_add(&program->arguments, found);
    list_add_all(&program->arguments, (const char *const *)words->items + 1);
    return true;
}

static char *interpreter_line(const char *program)
{
    char start[PATH_MAX] = "";
    autoclose int fd = file_open_regular(program, SIZE_MAX);
    const bool is_script =
        fd >= 0 && read(fd, start, sizeof start - 1) > 0 && text_starts(start, "#!");
    return xstrndup(start, is_script ? strcspn(start, "\n") : 0);
}

/* Roughly what a shell would make of it: without quotes, and with its variables' values. */
static char *expanded(const char *text, const List *variables)
{
    Buffer result = {0};
    while (*text != '\0') {
        const char *name = text + 1 + (text[1] == '{');
        const size_t length = *text == '$' ? strspn(name, NAME_CHARACTERS) : 0;
        autofree char *variable = xstrndup(name, length);
        const char *value = length > 0 ? list_value(variables, variable) : NULL;
        if (value != NULL)
            buffer_add(&result, value);
        else if (strchr("'\"\\", *text) == NULL)
            buffer_append(&result, text, 1);
        text = value ? name + length + (name[-1] == '{' && name[length] == '}') : text + 1;
    }
    return buffer_finish(&result);
}

/* The text may be a path, a list of them, or a script for a shell. */
static List words_in(const char *text, const List *variables)
{
    static const char *const separators[] = {"", ":", "'\"", SHELL_SEPARATORS};
    List words = {0};
    autofree char *whole = expanded(text, variables);
    for (size_t i = 0; i < COUNT(separators); i++) {
        autolist written = list_split(text, separators[i]);
        autolist meant = list_split(whole, separators[i]);
        list_extend(&written, &meant);
        EACH(word, &written)
            list_add_new(&words, *word);
    }
    return words;
}

/* A path counts even if it is missing, since a running sandbox can bring it back at any moment. */
static char *tainted_path_in(const char *text, const char *search, const Machine *machine,
                             const TaintLog *taint_log)
{
    autolist words = words_in(text, &machine->path_variables);
    EACH(word, &words) {
        autofree char *path = text_starts(*word, "~/") ? path_join(machine->home, *word + 2)
                              : **word == '/'          ? xstrdup(*word)
                              : search == NULL         ? NULL
                              : strchr(*word, '/')     ? path_join("/", *word)
                                                       : find_program(*word, search, "/");
        if (path != NULL && taint_is_on_path(taint_log, path))
            return steal(&path);
    }
    return NULL;
}

bool trusted_program_restrict(const Machine *machine, const TaintLog *taint_log,
                              TrustedProgram *program, Error *error)
{
    autolist texts = {0};
    list_extend(&texts, &program->arguments);
    list_take(&texts, interpreter_line(program->arguments.items[0]));
    EACH(text, &texts) {
        autofree char *path =
            tainted_path_in(*text, list_value(&program->environment, "PATH"), machine, taint_log);
        if (path != NULL)
            return fail(error, _("a sandbox could have written %s"), path);
    }
    List kept = {0};
    EACH(variable, &program->environment) {
        const char *value = strchr(*variable, '=');
        autofree char *path = value ? tainted_path_in(value + 1, NULL, machine, taint_log) : NULL;
        if (path == NULL)
            list_add(&kept, *variable);
    }
    list_free(&program->environment);
    program->environment = kept;
    return true;
}

void trusted_program_free(TrustedProgram *program)
{
    list_free(&program->arguments);
    list_free(&program->environment);
}
