/*
 * Linked into a test build, with --wrap for each function here. A copy of that program that is
 * called without-NAME lacks the protection NAME. The real program has none of this.
 */
#include <poll.h>
#include <seccomp.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "pty/sieve.h"
#include "wrapper/host/ledger.h"
#include "wrapper/init/confine.h"
#include "wrapper/init/init.h"
#include "wrapper/init/linux_landlock.h"
#include "wrapper/sandbox/linux_patrol.h"
#include "wrapper/sandbox/pump.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/scope/build.h"
#include "wrapper/scope/environment.h"

static char *program;
static bool is_init;

__attribute__((constructor)) static void find_program(void)
{
    program = file_real_path("/proc/self/exe");
}

static bool without(const char *name)
{
    const char *own = path_name(program);
    return text_starts(own, "without-") && text_equal(own + strlen("without-"), name);
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses) */
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

WRAP(bool, scope_build, Scope *scope, const Facts *facts, Error *error)
{
    const bool built = __real_scope_build(scope, facts, error);
    EACH(rule, &scope->rules) {
        const bool hides = rule->zone == ZONE_INVISIBLE || rule->zone == ZONE_PRIVATE;
        if (without("hiding") && hides && rule->identity.kind == KIND_FOLDER &&
            text_starts(rule->path, "/tmp"))
            rule->zone = ZONE_READ_ONLY;
        if ((without("blocks") && rule->zone == ZONE_BLOCKED) ||
            (without("protection") && rule->zone == ZONE_PROTECTED))
            *rule = (Rule){xstrdup("/none"), ZONE_BLOCKED};
        if (without("read-only-grants") && rule->zone == ZONE_READ_ONLY &&
            text_starts(rule->path, "/tmp"))
            rule->zone = ZONE_WRITABLE;
    }
    return built;
}

WRAP(Plan, plan_make, const Scope *scope, const Session *session)
{
    Plan plan = __real_plan_make(scope, session);
    EACH(pin, &plan) {
        if (!without("pins") || pin->kind != MOUNT_WRITABLE || pin->identity.kind != KIND_MISSING)
            continue;
        EACH(mount, &plan)
            if (&plan.items[mount->parent] == pin)
                mount->parent = pin->parent;
        *pin = (Mount){MOUNT_WRITABLE, xstrdup("/none"), "/none", .optional = true};
    }
    return plan;
}

WRAP(List, plan_bwrap_options, Network network)
{
    List options = __real_plan_bwrap_options(network);
    EACH(option, &options) {
        if ((without("network-namespace") && text_equal(*option, "--unshare-net")) ||
            (without("ipc-namespace") && text_equal(*option, "--unshare-ipc")) ||
            (without("pid-namespace") &&
             (text_equal(*option, "--unshare-pid") || text_equal(*option, "--as-pid-1"))))
            *option = "--unshare-user";
        if (without("dropping-capabilities") && text_equal(*option, "--cap-drop"))
            *option = "--cap-add";
        if (without("read-only-system") && text_equal(*option, "--ro-bind"))
            *option = "--bind";
    }
    List copy = {0};
    list_extend(&copy, &options);
    return copy;
}

WRAP(void, mounts_seal_new, const Scope *scope, const Views *views)
{
    if (!without("read-only-system"))
        __real_mounts_seal_new(scope, views);
}

WRAP(int, init_main, void)
{
    is_init = true;
    return __real_init_main();
}

WRAP(pid_t, getpid, void)
{
    return is_init && without("pid-namespace") ? 1 : __real_getpid();
}

/* Without a namespace, this would reach all the user's processes. */
WRAP(bool, confine_signal_all, int signal_number)
{
    return !without("pid-namespace") && __real_confine_signal_all(signal_number);
}

WRAP(int, seccomp_rule_add_array, scmp_filter_ctx filter, uint32_t action, int call, unsigned count,
     const struct scmp_arg_cmp *tests)
{
    autofree char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, call);
    autofree char *refusal = xasprintf("refusing-%s", name ? name : "");
    return without(refusal) ? 0 : __real_seccomp_rule_add_array(filter, action, call, count, tests);
}

WRAP(int, prctl, int option, unsigned long a, unsigned long b, unsigned long c, unsigned long d)
{
    return option == PR_SET_DUMPABLE && without("closing-init") ? 0
                                                                : __real_prctl(option, a, b, c, d);
}

WRAP(bool, landlock_close_sockets, const List *open, bool nesting)
{
    return without("landlock") || __real_landlock_close_sockets(open, nesting);
}

WRAP(int, posix_spawn_file_actions_addclosefrom_np, posix_spawn_file_actions_t *actions, int lowest)
{
    return __real_posix_spawn_file_actions_addclosefrom_np(
        actions, without("closing-descriptors") ? 10 : lowest);
}

WRAP(int, pumps_stand_in, Pumps *pumps, int fd)
{
    return without("pumps") ? dup(fd) : __real_pumps_stand_in(pumps, fd);
}

WRAP(void, environment_apply, const Config *config, const List *outside, Network network,
     List *inside)
{
    __real_environment_apply(config, outside, network, inside);
    EACH(variable, outside)
        if (without("short-environment"))
            list_assign(inside, *variable);
}

WRAP(bool, ledger_read, const Host *host, Ledger *ledger, Error *error)
{
    return without("record-of-grants") || __real_ledger_read(host, ledger, error);
}

WRAP(void, patrol_run, const Scope *scope, const Plan *plan, const Views *views, int channel)
{
    if (without("guard"))
        poll(&(struct pollfd){channel, POLLIN, 0}, 1, -1);
    else
        __real_patrol_run(scope, plan, views, channel);
}

WRAP(int, sandbox_guard, const Sandbox *sandbox)
{
    return without("ending-with-the-guard") ? -1 : __real_sandbox_guard(sandbox);
}

WRAP(void, sieve_run, Sieve *sieve, const char *bytes, size_t length, Buffer *output)
{
    if (without("terminal-filter"))
        buffer_append(output, bytes, length);
    else
        __real_sieve_run(sieve, bytes, length, output);
}

WRAP(HostVerdict, filter_decide, const Filter *filter, const Target *target)
{
    return without("host-filter") ? (HostVerdict){HOST_ALLOWED}
                                  : __real_filter_decide(filter, target);
}

WRAP(HostOutcome, filter_decide_address, const Filter *filter, const Target *address,
     bool by_wildcard)
{
    return without("host-filter") ? HOST_ALLOWED
                                  : __real_filter_decide_address(filter, address, by_wildcard);
}
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */
