#include <stdarg.h>
#include <unistd.h>

#include "banner/page.h"
#include "wrapper/supervisor/state.h"

void tell(Supervisor *supervisor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    autofree char *text = xvasprintf(format, arguments);
    va_end(arguments);

    const Job *job = &supervisor->job;
    if (job->relay == NULL || !terminal_is_on(job->terminal, STDERR_FILENO)) {
        say("%s", text);
        return;
    }
    autofree char *line = say_format(&(Error){{&text, 1}});
    relay_announce(job->relay, line);
}
