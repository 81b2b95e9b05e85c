#include "wrapper/control/git_run.h"

#include <sys/wait.h>

#include "banner/catalogue.h"
#include "banner/page.h"

static volatile sig_atomic_t running_git;

void git_become(const GitCall *call)
{
    execv(call->words.items[0], call->words.items);
    say(_("cannot run %s: %s"), call->words.items[0], translate_errno(errno));
    _exit(STATUS_CANNOT_RUN);
}

static void pass_on(int number)
{
    if (running_git > 0)
        kill(running_git, number);
}

pid_t git_fork(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    const pid_t child = fork();
    running_git = child;
    for (size_t i = 0; child > 0 && i < COUNT(numbers); i++)
        if (signal(numbers[i], pass_on) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
    return child;
}

int git_wait(pid_t child)
{
    int status = W_EXITCODE(STATUS_FAILURE, 0);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    running_git = 0;
    return status;
}
