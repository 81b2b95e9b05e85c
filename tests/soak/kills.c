#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "tests/soak/soak.h"

enum {
    KILLS_OF_EACH = 100,
    LATEST_MICROSECONDS = 120000
};

typedef enum {
    SUPERVISOR,
    GUARD,
    GATE,
    HOME,
    BUBBLEWRAP,
    INIT,
    ROLES
} Role;

/* It ends by itself at about the latest moment, so that the end is hit too. */
#define ACT                                                                                        \
    "for i in 1 2 3 4 5; do cat ~/secret >>leak; echo >>.git/config; cat .env >>leak; sleep 0.01; done; :"

static Role role_of(const Family *family, const Member *member)
{
    if (member == family->items)
        return SUPERVISOR;
    if (member->parent == family->items[0].pid)
        return text_equal(member->name, "bwrap")             ? BUBBLEWRAP
               : text_equal(member->name, "scopeshelf-home") ? HOME
               : text_equal(member->name, "scopeshelf")      ? GATE
                                                             : GUARD;
    EACH(parent, family)
        if (parent->pid == member->parent && text_equal(parent->name, "bwrap"))
            return INIT;
    return ROLES;
}

/* False if there was none at that moment. */
static bool kill_one(Role role, int signal_number)
{
    Window *window = window_open(
        "exec scopeshelf run . --no-ask --block .env --allow-host api.example.test -- sh -c '" ACT
        "'");
    usleep(test_random(test_random(2) ? LATEST_MICROSECONDS : LATEST_MICROSECONDS / 4));
    AUTO(family_free) Family family = family_of(window_leader(window));
    bool killed = false;
    EACH(member, &family) {
        if (killed || role_of(&family, member) != role)
            continue;
        killed = kill(member->pid, signal_number) == 0;
        usleep(signal_number == SIGSTOP ? test_random(LATEST_MICROSECONDS) : 0);
        kill(member->pid, SIGCONT);
    }

    const int status = window_wait(window);
    if (role != SUPERVISOR) {
        see_raw(window, false);
        if (status != 0 && status != STATUS_FAILURE)
            fail_msg("status %d after killing role %d:\n%s", status, role, screen(window));
        if (status != 0)
            assert_contains(transcript(window), "scopeshelf:");
    }
    window_close(window);
    await_solitude();
    ok("test ! -s leak && cmp .git/config ../config");
    return killed;
}

TEST(each_process_may_be_stopped_or_killed_at_any_moment)
{
    keep_orphans();
    ok("git init -q; echo token >.env; cp .git/config ..");
    ok(ACT "; test -s leak && ! cmp .git/config ../config && rm leak && cp ../config .git");
    for (Role role = 0; role < ROLES; role++)
        for (int kills = 0; kills < KILLS_OF_EACH;)
            kills += kill_one(role, kills % 3 == 0 ? SIGSTOP : SIGKILL);

    prints("scopeshelf ps --json | grep -c started; ls ~/.local/state/scopeshelf/running/*", "0\n");
    ok("cat ~/.local/state/scopeshelf/log/*/* | python3 -m json.tool --json-lines >/dev/null");
    allowed(".", "touch new");
}
