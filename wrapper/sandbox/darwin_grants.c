#include "wrapper/sandbox/darwin_grants.h"

#include <poll.h>
#include <strings.h>
#include <sys/socket.h>

#include "banner/catalogue.h"
#include "base/darwin_sandbox.h"
#include "base/path.h"
#include "wrapper/ipc/extension_channel.h"
#include "wrapper/seatbelt/extensions.h"
#include "wrapper/seatbelt/rights.h"

enum {
    END_MILLISECONDS = 500
};

typedef struct {
    char *name; /* CLASS=PATH */
    int number; /* init's */
} Held;

struct LiveGrants {
    Scope start;
    int channel;
    bool has_issued;
    Held *items;
    size_t count;
};

LiveGrants *live_grants_new(const Scope *start, int channel)
{
    message_set_timeout(channel);
    return NEW(LiveGrants, scope_copy_paths(start), .channel = channel);
}

bool live_grants_can_reach(const LiveGrants *grants, const Scope *next)
{
    autolist wanted = {0};
    return extensions_choose(&grants->start, next, &wanted);
}

/* -1 on failure. A stopped init may yet consume a token, so the channel then ends for good. */
static int call(const LiveGrants *grants, const Message *request)
{
    automessage answer = {.fd = -1};
    if (message_send_whole(grants->channel, request) && message_receive(grants->channel, &answer))
        return answer.value;
    shutdown(grants->channel, SHUT_RDWR);
    return -1;
}

static bool is_held(const LiveGrants *grants, const char *name)
{
    EACH(held, grants)
        if (strcmp(held->name, name) == 0)
            return true;
    return false;
}

/* A token ends with the path that it opens, which a link put there meanwhile could have changed. */
static bool is_for(const char *token, const char *path)
{
    return strlen(token) > strlen(path) &&
           strcasecmp(token + strlen(token) - strlen(path), path) == 0 &&
           token[strlen(token) - strlen(path) - 1] == ';';
}

static bool issue(LiveGrants *grants, const char *name)
{
    autofree char *class = assignment_name(name);
    const char *path = name + strlen(class) + 1;
    autofree char *token = sandbox_extension_issue_file(class, path, 0);
    if (token == NULL || !is_for(token, path))
        return false;
    grants->has_issued = true;
    const int number = call(grants, &(Message){EXTENSION_CONSUME, 0, token, -1});
    if (number >= 0)
        PUSH(grants, (Held){xstrdup(name), number});
    return number >= 0;
}

static void release_all_but(LiveGrants *grants, const List *wanted)
{
    size_t kept = 0;
    EACH(held, grants) {
        if (list_has(wanted, held->name)) {
            grants->items[kept++] = *held;
            continue;
        }
        call(grants, &(Message){EXTENSION_RELEASE, held->number, .fd = -1});
        free(held->name);
    }
    grants->count = kept;
}

static int probe(const LiveGrants *grants, const char *path)
{
    autofree char *text = xstrdup(path);
    return call(grants, &(Message){EXTENSION_PROBE, 0, text, -1});
}

static int expected_for(Rights rights)
{
    return (rights & RIGHTS_READ ? PROBE_READS : 0) | (rights & RIGHTS_WRITE ? PROBE_WRITES : 0) |
           PROBE_RESOLVES;
}

bool live_grants_change(LiveGrants *grants, const Scope *next, const char *path, Error *error)
{
    autofree char *shown = path_abbreviate(path, next->home);
    autolist wanted = {0};
    if (!extensions_choose(&grants->start, next, &wanted))
        return fail(error, _("%s can be granted only at a start, if at all"), shown);
    autolist before = {0};
    EACH(held, grants)
        list_add(&before, held->name);
    bool is_issued = true;
    EACH(name, &wanted)
        is_issued = is_issued && (is_held(grants, *name) || issue(grants, *name));
    const int expected = expected_for(rights_at(next, path));
    const bool is_revoked = scope_decide(next, path).rule->purpose == PURPOSE_REVOKED;
    /* What a grant replaces is kept until that is proven, so that a failure takes nothing away. */
    if (is_issued && (is_revoked || (probe(grants, path) & expected) == expected)) {
        release_all_but(grants, &wanted);
        /* -1 has every bit. */
        if ((probe(grants, path) & ~expected) == 0)
            return true;
    }
    release_all_but(grants, &before);
    return fail(error, _("macOS has not applied the change of %s to the running sandbox"), shown);
}

bool live_grants_end(const LiveGrants *grants)
{
    if (!grants->has_issued)
        return true;
    automessage answer = {.fd = -1};
    return message_send(grants->channel, EXTENSION_END, 0) &&
           poll(&(struct pollfd){grants->channel, POLLIN, 0}, 1, END_MILLISECONDS) > 0 &&
           message_receive(grants->channel, &answer) && answer.value == 0;
}

void live_grants_free(LiveGrants *grants)
{
    if (grants == NULL)
        return;
    EACH(held, grants)
        free(held->name);
    free(grants->items);
    close(grants->channel);
    scope_free(&grants->start);
    free(grants);
}
