#include "wrapper/sandbox/linux_home_monitor.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/process.h"
#include "base/schedule.h"
#include "base/text.h"
#include "wrapper/ipc/control.h"
#include "wrapper/ipc/monitor_channel.h"
#include "wrapper/sandbox/linux_caller.h"
#include "wrapper/sandbox/linux_home_fs.h"
#include "wrapper/scope/serial.h"

enum {
    MAX_HELD = 32,
    /* In milliseconds. */
    UNCLAIMED = 2000,     /* after which a lookup that has not gone on to wait is forgotten */
    LONGEST_WAIT = 90000, /* for a supervisor that is stopped */
    SIGNAL_CHECK = 50,    /* the kernel tells of only the first signal to a call */
};

typedef struct {
    uint32_t ticket; /* 0 if this place is free */
    int64_t since;
    pid_t caller;
    char *name; /* that it has looked up */
    char *program;
    Denial denial;
    uint64_t call; /* 0 until it waits */
    int answers;   /* then, the socket on which the supervisor answers */
    bool is_signalled;
} Held;

typedef struct {
    const HomeMonitor *home;
    Scope scope;
    HomeFs fs;
    Held held[MAX_HELD];
    uint32_t tickets;
} Server;

static void release(Held *held)
{
    if (held->call != 0)
        close(held->answers);
    free(held->name);
    free(held->program);
    denial_free(&held->denial);
    *held = (Held){0};
}

static Held *find_place(Server *server)
{
    for (Held *held = server->held; held < server->held + MAX_HELD; held++) {
        if (held->call == 0 &&
            (held->ticket == 0 || clock_milliseconds() - held->since > UNCLAIMED)) {
            release(held);
            return held;
        }
    }
    return NULL;
}

/*
 * The kernel names only the first name that is missing. The rest is from the caller's path, which
 * must not send this process anywhere else on the machine. NULL if that is not known.
 */
static char *whole_path(const char *asked, const char *missing)
{
    autofree char *whole = xasprintf("%s/", asked ? asked : "");
    autofree char *step = xasprintf("/%s/", path_name(missing));
    /* The name's place is certain unless the caller has come through ".." or a link. */
    const char *found = path_within(whole, missing) ? whole + strlen(missing) + 1 - strlen(step)
                                                    : strstr(whole, step);
    if (found == NULL || strstr(found, "/../") != NULL)
        return NULL;
    autolist names = list_split(found + strlen(step), "/");
    autofree char *rest = list_join(&names, "/");
    return names.count > 0 ? path_join(missing, rest) : xstrdup(missing);
}

static uint32_t on_miss(void *context, pid_t caller, const char *missing)
{
    Server *server = context;
    const Scope *scope = &server->scope;
    if (!path_below(missing, scope->home))
        return 0;
    FileAccess access = caller_pending_access(caller);
    autofree char *asked = access.path;
    struct stat status;
    if (access.use != USE_WRITE && lstat(missing, &status) != 0)
        return 0;
    autofree char *whole = whole_path(asked, missing);
    const char *path = whole ? whole : missing;
    /*
     * O_PATH only looks. But Claude Code looks like this at a file that it is about to read, and
     * refuses one that appears between the two calls.
     */
    if (access.only_finds)
        access.opens = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    AUTO(denial_free) Denial denial = {0};
    if (!denial_judge(scope, path, access.use == USE_WRITE, &denial))
        return 0;
    denial.is_probe =
        denial_is_probe(scope, denial.path) ||
        (access.use == USE_STAT && !access.opens && !denial_of_stat_matters(scope, path));

    autofree char *program = caller_name(caller);
    /* A shell lists folders to complete and colour what is being typed. */
    static const char *const shells[] = {"bash", "zsh", "fish"};
    const bool is_completion = access.lists && TEXT_AMONG(program, shells);
    const bool can_wait = access.opens && !is_completion && whole != NULL &&
                          (access.follows || !text_equal(path, missing));
    Held *held =
        scope->asks && can_wait && denial_deserves_card(scope, &denial) ? find_place(server) : NULL;
    if (held == NULL) {
        access_monitor_report(server->home->reports, program, &denial, -1);
        return 0;
    }
    server->tickets = server->tickets % UINT32_MAX + 1;
    *held = (Held){server->tickets, clock_milliseconds(), caller, xstrdup(path_name(missing)),
                   steal(&program), .denial = denial};
    denial = (Denial){0};
    return held->ticket;
}

/* A refusal is reported before the call fails, so that the next prompt knows of it. */
static void resume(const Server *server, Held *held, int error)
{
    if (error == ENOENT)
        access_monitor_report(server->home->reports, held->program, &held->denial, -1);
    home_fs_resume(&server->fs, held->call, held->name, error);
    release(held);
}

static void on_wait(void *context, uint32_t ticket, uint64_t call)
{
    Server *server = context;
    Held *held = server->held;
    while (held < server->held + MAX_HELD && (held->ticket != ticket || held->call != 0))
        held++;
    int ends[2];
    if (held == server->held + MAX_HELD || !socket_pair_open(ends)) {
        home_fs_resume(&server->fs, call, NULL, ENOENT);
        return;
    }
    held->call = call;
    held->answers = ends[0];
    /* If it is not sent, closing it is the answer. */
    access_monitor_report(server->home->reports, held->program, &held->denial, ends[1]);
    close(ends[1]);
}

static void on_interrupt(void *context, uint64_t call)
{
    Server *server = context;
    for (Held *held = server->held; held < server->held + MAX_HELD; held++)
        held->is_signalled |= held->call == call;
}

static void check(const Server *server, Held *held, bool is_answered)
{
    char answer = ANSWER_NO;
    if (is_answered)
        resume(server, held,
               read(held->answers, &answer, 1) == 1 && answer != ANSWER_NO ? 0 : ENOENT);
    else if (held->is_signalled && caller_is_interrupted(held->caller))
        resume(server, held, EINTR);
    else if (clock_milliseconds() - held->since > LONGEST_WAIT)
        resume(server, held, ENOENT);
}

static bool take_update(Server *server)
{
    automessage message;
    if (!message_receive(server->home->updates, &message))
        return false;
    autofree char *text = scratch_read(message.fd);
    autojson *json = cJSON_Parse(text);
    autoscope newer = {0};
    scope_from_json(json, &newer);
    scope_swap_paths(&server->scope, &newer);
    return true;
}

static bool serve_once(Server *server)
{
    struct pollfd ready[2 + MAX_HELD] = {{server->fs.device, POLLIN, 0},
                                         {server->home->updates, POLLIN, 0}};
    nfds_t count = 2;
    int timeout = -1;
    for (size_t i = 0; i < MAX_HELD; i++) {
        const Held *held = &server->held[i];
        ready[2 + i] = (struct pollfd){held->call != 0 ? held->answers : -1, POLLIN, 0};
        count = held->call != 0 ? 3 + i : count;
        if (held->call != 0)
            timeout =
                held->is_signalled || timeout == SIGNAL_CHECK ? SIGNAL_CHECK : LONGEST_WAIT / 10;
    }
    poll(ready, count, timeout);
    if ((ready[1].revents != 0 && !take_update(server)) ||
        (ready[0].revents != 0 && !home_fs_serve(&server->fs)))
        return false;
    for (size_t i = 0; i + 2 < count; i++)
        if (ready[2 + i].fd >= 0)
            check(server, &server->held[i], ready[2 + i].revents != 0);
    return true;
}

void home_monitor_run(const HomeMonitor *home)
{
    Server server = {home, .scope = scope_copy_paths(home->scope)};
    server.fs = (HomeFs){home->device, home->root, home->guard,
                         .events = {on_miss, on_wait, on_interrupt, &server}};
    schedule_time_slice(TIME_SLICE_SHORT);
    while (serve_once(&server))
        continue;
}
