#include "wrapper/cli/pager.h"

#include "base/process.h"
#include "wrapper/store/taint_log.h"

FILE *pager_open(void)
{
    FILE *stream = isatty(STDOUT_FILENO) ? fdopen(scratch_open(), "w+") : NULL;
    return stream ? stream : stdout;
}

/* PATH may lead into a project. */
static char *find_pager(const Machine *machine, const char *name)
{
    AUTO(error_free) Error ignored = {0};
    AUTO(taint_log_free) TaintLog taint_log = {0};
    autofree char *program = machine_find_program(machine, name);
    return program != NULL && taint_log_read(machine, &taint_log, &ignored) &&
                   !taint_is_on_path(&taint_log, program)
               ? steal(&program)
               : NULL;
}

static bool page(const Machine *machine, int text)
{
    const char *chosen = list_value(&machine->environment, "PAGER");
    autolist words = list_split(chosen ? chosen : "less", " ");
    char *program = words.count > 0 ? find_pager(machine, words.items[0]) : NULL;
    if (program == NULL)
        return false;
    free(words.items[0]);
    words.items[0] = program;
    autolist environment = {0};
    list_extend(&environment, &machine->environment);
    autofree char *options = xasprintf(
        "%s -FRX", list_value(&environment, "LESS") ? list_value(&environment, "LESS") : "");
    list_set(&environment, "LESS", options);
    autoclose int terminal = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, PROCESS_DESCRIPTORS);
    const pid_t child =
        process_start(&(Process){&words, &environment, .descriptors = {text, terminal, terminal}});
    if (child < 0)
        return false;
    signal(SIGINT, SIG_IGN);
    process_wait(child);
    return true;
}

void pager_close(const Machine *machine, FILE *stream)
{
    if (stream == stdout)
        return;
    char bytes[BUFSIZ];
    if (fseek(stream, 0, SEEK_SET) != 0 || lseek(fileno(stream), 0, SEEK_SET) != 0 ||
        !page(machine, fileno(stream)))
        for (size_t got; (got = fread(bytes, 1, sizeof bytes, stream)) > 0;)
            fwrite(bytes, 1, got, stdout);
    fclose(stream);
}
