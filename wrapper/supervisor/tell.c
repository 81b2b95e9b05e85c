#include <poll.h>
#include <stdarg.h>
#include <unistd.h>

#include "banner/page.h"
#include "base/text.h"
#include "wrapper/host/log.h"
#include "wrapper/supervisor/state.h"

/* So that no sandbox can push what it has done out of its log. */
enum {
    MOST_LOGGED = 1000
};

void supervisor_log(Supervisor *supervisor, const char *event, const char *subject,
                    const char *detail)
{
    const Launch *launch = supervisor->launch;
    const bool is_users =
        text_equal(event, "allowed") || text_equal(event, "denied") || text_equal(event, "revoked");
    if (is_users || text_equal(event, "exit") || supervisor->logged++ < MOST_LOGGED)
        log_append(launch->log, &(LogEntry){launch->scope->name, event, subject, detail});
}

void tell_the_rest(Supervisor *supervisor)
{
    EACH(text, &supervisor->refusals.untold)
        say("%s", *text);
    list_free(&supervisor->refusals.untold);
}

void tell(Supervisor *supervisor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    autofree char *text = xvasprintf(format, arguments);
    va_end(arguments);

    const Job *job = &supervisor->job;
    if (job->relay == NULL || !terminal_is_on(job->terminal, STDERR_FILENO)) {
        /* The command may have filled a pipe that nobody reads. */
        list_add(&supervisor->refusals.untold, text);
        if (poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, 0) > 0)
            tell_the_rest(supervisor);
        return;
    }
    autofree char *line = say_format(&(Error){{&text, 1}});
    relay_announce(job->relay, line);
}
