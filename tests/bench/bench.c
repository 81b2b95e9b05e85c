/* Sets up a home and a network, takes the measures, and prints them as one table. */
#include <err.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tests/bench/bench.h"
#include "wrapper/machine/machine.h"

#ifdef __APPLE__
extern char **environ;
#endif

char project[PATH_MAX];

static const char *const peers[] = {"srt", "codex", "firejail"};

static const char home_script[] =
    "git init -q; cp \"$BENCH\" client; cd; touch .profile .bashrc .bash_logout .gitconfig .vimrc;"
    "echo \"PS1='" READY "'\" >.zshrc; echo '{\"network\": {\"allowedDomains\": [\"" HOST
    "\", \"198.51.100.1\"],"
    "\"deniedDomains\": []}, \"filesystem\": {\"denyRead\": [], \"allowWrite\": [],"
    "\"denyWrite\": []}}' >.srt-settings.json";

static char *find_peer(const char *name)
{
    return find_program(name, getenv("PATH"), ".");
}

static void link_into(const char *folder, const char *name, const char *program)
{
    autofree char *real = program ? file_real_path(program) : NULL;
    autofree char *link = path_join(folder, name);
    if (real != NULL && (!folder_create(folder) || symlink(real, link) != 0))
        err(1, "%s", link);
}

static void make_home(const char *bench, const char *scopeshelf, const char *scratch)
{
    autofree char *self = file_real_path(bench);
    autofree char *programs = path_join(scratch, "bin");
    autofree char *home = path_join(scratch, "users/me");
    snprintf(project, sizeof project, "%s/project", home);
    autofree char *search_path = xasprintf("%s:" SYSTEM_PATH, programs);
    link_into(programs, "scopeshelf", scopeshelf);
    for (size_t i = 0; i < COUNT(peers); i++) {
        autofree char *found = find_peer(peers[i]);
        link_into(programs, peers[i], found);
    }

    static char *no_variables[] = {NULL};
    environ = no_variables;
    setenv("HOME", home, 1);
    setenv("PATH", search_path, 1);
    setenv("SHELL", "/bin/bash", 1);
    setenv("TERM", "xterm-256color", 1);
    setenv("BENCH", self, 1);
    setenv("SOURCE", SOURCE, 1);
    if (!folder_create(project) || chdir(project) != 0)
        err(1, "%s", project);
    until_exit(COMMAND("sh", "-ec", home_script));
}

static void print_row(const Measure *measure, size_t index, const double *medians)
{
    const Contender *contender = &measure->contenders[index];
    const double figure = medians[index];
    const double limit = contender->weights[0] * medians[0] + contender->weights[1] * medians[1] +
                         contender->allowance;
    printf("| %s | %.*f %s | ", contender->name, figure < 5 ? 2 * (figure > 0) : figure < 100,
           figure, measure->unit);
    if (!measure->has_no_floor)
        printf("%.2f ", figure / medians[0]);
    printf("| ");
    if (contender->target != NULL)
        printf("%s: %s ", contender->target,
               (measure->more_is_better ? figure >= limit : figure <= limit) ? "met"
                                                                             : "**missed**");
    puts("|");
}

/* The contenders take turns, so that a busy machine slows all alike. */
static void take(const Measure *measure)
{
    static double figures[MAX_CONTENDERS][MAX_RUNS];
    size_t runs[MAX_CONTENDERS] = {0};
    double medians[MAX_CONTENDERS] = {0};
    if (measure->prepare != NULL)
        until_exit(COMMAND("sh", "-ec", measure->prepare));

    for (size_t i = 0; i < MAX_CONTENDERS && measure->contenders[i].name != NULL; i++) {
        const Contender *contender = &measure->contenders[i];
        autofree char *program =
            find_peer(contender->needs ? contender->needs : contender->command[0]);
        if (program != NULL)
            runs[i] = contender->runs > 0 ? contender->runs : measure->runs;
    }
    for (size_t run = 0; run < measure->runs; run++)
        for (size_t i = 0; i < MAX_CONTENDERS; i++)
            if (runs[i] > 0 && run * runs[i] % measure->runs < runs[i])
                figures[i][run * runs[i] / measure->runs] =
                    measure->gauge(measure->contenders[i].command);

    for (size_t i = 0; i < MAX_CONTENDERS; i++)
        medians[i] = runs[i] > 0 ? quantile(figures[i], runs[i], 0.5) : 0;
    printf("| **%s** (%zu run%s) | | | |\n", measure->title, measure->runs,
           measure->runs == 1 ? "" : "s");
    for (size_t i = 0; i < MAX_CONTENDERS; i++)
        if (runs[i] > 0)
            print_row(measure, i, medians);
    fflush(stdout);
}

int main(int count, char **words)
{
    if (text_equal(path_name(words[0]), "client"))
        return client_main(words + 1);
    if (count != 3)
        errx(2, "usage: bench SCOPESHELF EMPTY-FOLDER");

    /* No peer gets to reach anything but the benchmark's own server. */
    if (!ON_MACOS && !system_enter_test_network())
        err(1, "cannot make a network");
    autofree char *only = xstrdup(getenv("ONLY"));
    make_home(words[0], words[1], words[2]);
    const pid_t server = ON_MACOS ? 0 : server_start();
    const pid_t tls_server = ON_MACOS ? 0 : tls_server_start();

    puts("| Measure | Median | Ratio | Target |\n|---|---|---|---|");
    for (const Measure *measure = measures; measure->title != NULL; measure++)
        if (only == NULL || text_equal(only, measure->part))
            take(measure);
    if (server > 0)
        kill(server, SIGKILL);
    if (tls_server > 0)
        kill(tls_server, SIGKILL);
    return 0;
}
