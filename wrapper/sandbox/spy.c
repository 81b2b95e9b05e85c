#include "wrapper/sandbox/spy.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>

#include "base/process.h"
#include "wrapper/host/denial.h"
#include "wrapper/init/protocol.h"
#include "wrapper/scope/serial.h"

bool spy_start(Spy *spy, const Scope *scope, int source)
{
    autojson *json = scope_to_json(scope);
    spy->source = source;
    if (source >= 0 && scope_from_json(json, &spy->scope) && socket_pair_open(spy->ends) &&
        fcntl(spy->ends[1], F_SETFL, O_NONBLOCK) == 0 && thread_start(&spy->thread, spy_run, spy))
        return true;
    close_descriptor(&spy->source);
    return false;
}

bool spy_suspects(const Spy *spy, const char *path, bool writes)
{
    AUTO(denial_free) Denial denial = {0};
    return denial_judge(&spy->scope, path, writes, &denial);
}

void spy_report(const Spy *spy, const char *program, const char *path, bool writes)
{
    autofree char *text = xasprintf("%.*s%s", (int)strcspn(program, "/\n"), program, path);
    if (strlen(text) < SPY_LONGEST_REPORT &&
        poll(&(struct pollfd){spy->ends[1], POLLOUT, 0}, 1, 0) > 0)
        message_send_whole(spy->ends[1], &(Message){MESSAGE_DENIED, writes, text, -1});
}

void spy_finish(Spy *spy)
{
    if (spy->source >= 0)
        pthread_join(spy->thread, NULL);
    close_descriptor(&spy->source);
    close_descriptor(&spy->ends[0]);
    close_descriptor(&spy->ends[1]);
    scope_free(&spy->scope);
}
