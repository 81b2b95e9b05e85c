#include "wrapper/store/trusted_program.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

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

/* It runs in /, so that is where a relative path starts. */
static char *as_path(const Machine *machine, const char *word)
{
    static const char *const homes[] = {"~/", "$HOME/", "${HOME}/"};
    for (size_t i = 0; i < COUNT(homes); i++)
        if (text_starts(word, homes[i]))
            return path_join(machine->home, word + strlen(homes[i]));
    return path_join("/", word + strspn(word, "/"));
}

/* An argument may be a path, or a script for a shell: whole, or with quotes around a path. */
static List possible_paths(const List *texts)
{
    static const char *const separators[] = {"", "'\"", SHELL_SEPARATORS};
    List words = {0};
    EACH(text, texts) {
        for (size_t i = 0; i < COUNT(separators); i++) {
            autolist pieces = list_split(*text, separators[i]);
            list_extend(&words, &pieces);
        }
    }
    return words;
}

bool trusted_program_check_files(const Machine *machine, const TaintLog *taint_log,
                                 const TrustedProgram *program, Error *error)
{
    autolist texts = {0};
    list_extend(&texts, &program->arguments);
    list_take(&texts, interpreter_line(program->arguments.items[0]));
    autolist words = possible_paths(&texts);
    EACH(word, &words) {
        autofree char *path = as_path(machine, *word);
        if (access(path, F_OK) == 0 && taint_is_on_path(taint_log, path))
            return fail(error, _("a sandbox could have written %s"), path);
    }
    return true;
}

void trusted_program_free(TrustedProgram *program)
{
    list_free(&program->arguments);
    list_free(&program->environment);
}
