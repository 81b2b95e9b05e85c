#include "wrapper/sandbox/darwin_grants.h"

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

/* With no flags the path is taken as it is. Seatbelt would spell it /System/Volumes/Data/Users. */
static bool issue(LiveGrants *grants, const char *name)
{
    autofree char *class = assignment_name(name);
    autofree char *token = sandbox_extension_issue_file(class, name + strlen(class) + 1, 0);
    const int number = token ? call(grants, &(Message){EXTENSION_CONSUME, 0, token, -1}) : -1;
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

void live_grants_end(const LiveGrants *grants)
{
    shutdown(grants->channel, SHUT_WR);
    message_await_end(grants->channel, END_MILLISECONDS);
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
