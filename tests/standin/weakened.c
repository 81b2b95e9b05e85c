/*
 * Linked into a test build, with --wrap for each function here. A copy of that program that is
 * called without-NAME+NAME... lacks those protections. The real program has none of this.
 */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <spawn.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "pty/escape_filter.h"
#include "wrapper/check/trial.h"
#include "wrapper/gate/flow.h"
#include "wrapper/gate/rewriter.h"
#include "wrapper/gate/tls.h"
#include "wrapper/git/repository.h"
#include "wrapper/git/staged.h"
#include "wrapper/init/confine.h"
#include "wrapper/init/init.h"
#include "wrapper/init/linux_landlock.h"
#include "wrapper/ipc/message.h"
#include "wrapper/limits/enforcer.h"
#include "wrapper/mounts/guarded_paths.h"
#include "wrapper/mounts/linux_mounts.h"
#include "wrapper/policy/key_sources.h"
#include "wrapper/policy/state_folders.h"
#include "wrapper/sandbox/pump.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/scope/build.h"
#include "wrapper/scope/environment.h"
#include "wrapper/store/taint_log.h"
#include "wrapper/watch/arrivals.h"
#include "wrapper/watch/grants.h"
#include "wrapper/watch/watched.h"

static char *program;
static bool is_init;

__attribute__((constructor)) static void note_program(void)
{
    program = file_real_path("/proc/self/exe");
}

static bool without(const char *name)
{
    const char *own = path_name(program);
    autolist names = list_split(text_starts(own, "without-") ? own + strlen("without-") : "", "+");
    return list_has(&names, name);
}

static void leave_out(Mount *mount)
{
    free(mount->path);
    *mount = (Mount){MOUNT_WRITABLE, .source = "/none", .optional = true};
    mount->path = xstrdup("/none");
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses) */
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

/* Makes `check` a quick list of this system's attempts. */
WRAP(TrialResult, trial_run, Trials *trials, const Attempt *attempt, Error *reason)
{
    return without("trying") && !(attempt->traits & ONLY_MACOS)
               ? RESULT_HELD
               : __real_trial_run(trials, attempt, reason);
}

WRAP(bool, scope_build, Scope *scope, const Facts *facts, Error *error)
{
    const bool built = __real_scope_build(scope, facts, error);
    /* Other programs' sockets in /tmp come and go, and a start fails if one that it masks is gone.
     */
    const bool unmasked = without("socket-masks") || without("hiding");
    autopositions removed = {0};
    EACH(rule, &scope->rules) {
        const bool hides = rule->zone == ZONE_INVISIBLE || rule->zone == ZONE_PRIVATE;
        if (without("hiding") && hides && rule->file_id.kind == KIND_FOLDER &&
            text_starts(rule->path, "/tmp"))
            rule->zone = ZONE_READ_ONLY;
        if (without("hiding-homes") && text_equal(rule->path, "/home"))
            rule->zone = ZONE_READ_ONLY;
        if (((rule->purpose == PURPOSE_SOCKET ? unmasked : without("blocks")) &&
             rule->zone == ZONE_BLOCKED) ||
            (without("hiding") && rule->purpose == PURPOSE_PRIVATE_DATA) ||
            (without("private-scratch") && rule->purpose == PURPOSE_SCRATCH) ||
            (without("own-transcripts") && rule->purpose == PURPOSE_TRANSCRIPTS) ||
            (without("protecting-unknown-state") && rule->purpose == PURPOSE_STATE) ||
            (without("protection") && rule->zone == ZONE_PROTECTED)) {
            PUSH(&removed, (size_t)(rule - scope->rules.items));
            continue;
        }
        if (without("read-only-grants") && rule->zone == ZONE_READ_ONLY &&
            text_starts(rule->path, "/tmp")) {
            rule->zone = ZONE_WRITABLE;
            rule->kept_in = NULL;
        }
    }
    scope_remove_rules(scope, &removed);
    return built;
}

WRAP(Plan, plan_make, const Scope *scope, const Session *session)
{
    Plan plan = __real_plan_make(scope, session);
    EACH(pin, &plan) {
        if (!without("pins") || pin->kind != MOUNT_WRITABLE || pin->file_id.kind != KIND_MISSING)
            continue;
        EACH(mount, &plan)
            if (&plan.items[mount->parent] == pin)
                mount->parent = pin->parent;
        leave_out(pin);
    }
    EACH(mount, &plan) {
        if (without("own-devices") && text_equal(mount->path, "/dev"))
            mount->kind = MOUNT_DEVICE;
        if ((without("own-devices") && path_below(mount->path, "/dev")) ||
            (without("session-mark") &&
             text_equal(mount->path, PLAN_SESSION_FOLDER "/" SESSION_SCOPE)))
            leave_out(mount);
    }
    return plan;
}

WRAP(List, plan_bwrap_options, Network network)
{
    static const struct {
        const char *protection;
        const char *option;
        const char *instead;
    } changes[] = {
        {"user-namespace", "--unshare-user", NULL},
        {"network-namespace", "--unshare-net", NULL},
        {"ipc-namespace", "--unshare-ipc", NULL},
        {"pid-namespace", "--unshare-pid", NULL},
        {"pid-namespace", "--as-pid-1", NULL},
        {"dropping-capabilities", "--cap-drop", "--cap-add"},
        {"read-only-system", "--ro-bind", "--bind"},
    };
    autolist options = __real_plan_bwrap_options(network);
    List changed = {0};
    EACH(option, &options) {
        const char *word = *option;
        for (size_t i = 0; i < COUNT(changes); i++)
            if (without(changes[i].protection) && text_equal(*option, changes[i].option))
                word = changes[i].instead;
        if (word != NULL)
            list_add(&changed, word);
    }
    return changed;
}

/* Joining a user namespace is also what keeps the guard's mounts from reaching the machine. */
WRAP(void, guard_main, void)
{
    if (without("user-namespace") &&
        (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) != 0))
        _exit(STATUS_FAILURE);
    __real_guard_main();
}

WRAP(int, setns, int fd, int kind)
{
    return kind == CLONE_NEWUSER && without("user-namespace") ? 0 : __real_setns(fd, kind);
}

WRAP(int, fcntl, int fd, int command, long argument)
{
    return command == F_SETOWN && without("ending-with-the-supervisor")
               ? 0
               : __real_fcntl(fd, command, argument);
}

/* Init takes no notice that its channel has ended, and stays until the command has. */
WRAP(bool, message_receive, int channel, Message *message)
{
    const bool received = __real_message_receive(channel, message);
    while (!received && is_init && without("ending-with-the-supervisor") &&
           (wait(NULL) > 0 || errno == EINTR))
        continue;
    return received;
}

WRAP(bool, mounts_seal_next, const Plan *plan, Namespaces *namespaces)
{
    return !without("read-only-system") && __real_mounts_seal_next(plan, namespaces);
}

WRAP(void, mounts_seal_new, const Plan *plan, Namespaces *namespaces)
{
    if (!without("read-only-system"))
        __real_mounts_seal_new(plan, namespaces);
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

WRAP(int, pumps_add, Pumps *pumps, int fd)
{
    return without("pumps") ? dup(fd) : __real_pumps_add(pumps, fd);
}

WRAP(void, environment_apply, const Config *config, const List *outside, Network network,
     List *inside)
{
    __real_environment_apply(config, outside, network, inside);
    EACH(variable, outside)
        if (without("short-environment"))
            list_assign(inside, *variable);
}

WRAP(bool, taint_log_read, const Machine *machine, TaintLog *taint_log, Error *error)
{
    return without("record-of-grants") || __real_taint_log_read(machine, taint_log, error);
}

WRAP(List, journal_split, const char *bytes, size_t length)
{
    return __real_journal_split(
        bytes, bytes != NULL && without("reading-past-nul") ? strnlen(bytes, length) : length);
}

WRAP(TaintRecords, taint_file_search, const TaintLog *taint_log, const char *path,
     const char *birth)
{
    return __real_taint_file_search(taint_log, path, without("archived-births") ? "" : birth);
}

WRAP(List, hard_links_find, const char *project)
{
    return without("hard-link-warning") ? (List){0} : __real_hard_links_find(project);
}

WRAP(void, watched_scan, Watched *watched, ScanDepth depth, ScanResult *result)
{
    if (!without("watching"))
        __real_watched_scan(watched, depth, result);
}

WRAP(void, followed_scan, FollowedGrants *grants, const Scope *scope, List *notices)
{
    if (!without("following-renames"))
        __real_followed_scan(grants, scope, notices);
}

WRAP(bool, git_read_links, const char *git_folder, List *links)
{
    return without("gitlinks") || __real_git_read_links(git_folder, links);
}

WRAP(void, staged_scan, Staged *staged, const Scope *scope, const char *location, bool is_last,
     List *repositories)
{
    if (!without("finding-repositories"))
        __real_staged_scan(staged, scope, location, is_last, repositories);
}

WRAP(Arrivals *, arrivals_open, void)
{
    return without("later-matches") ? NULL : __real_arrivals_open();
}

WRAP(List, git_operation_commands, const char *folder)
{
    return without("reading-rebases") ? (List){0} : __real_git_operation_commands(folder);
}

WRAP(List, git_read_settings, const char *path)
{
    List settings = __real_git_read_settings(path);
    if (without("hooks-path"))
        list_set(&settings, "core.hookspath", "");
    return settings;
}

/* Only the survey for a live grant has `only_required`. */
WRAP(void, git_survey, const Survey *survey, Facts *facts, const List *roots)
{
    const bool skips = facts->only_required != NULL && without("live-repositories");
    __real_git_survey(survey, facts, skips ? &(List){0} : roots);
}

WRAP(StateFolders, state_folders_find, const Machine *machine, const Config *config,
     const char *workspace)
{
    autolist variables = {0};
    EACH(variable, &machine->path_variables)
        if (!without("agents-variables") || !text_starts(*variable, "CLAUDE_CONFIG_DIR="))
            list_add(&variables, *variable);
    Machine changed = *machine;
    changed.path_variables = variables;
    return __real_state_folders_find(&changed, config, workspace);
}

/* Every git folder seems to name the working folder as its work tree. */
WRAP(List, git_read_config, const char *git_folder)
{
    List settings = __real_git_read_config(git_folder);
    autofree char *here = file_real_path(".");
    if (without("pointing-back"))
        list_set(&settings, "core.worktree", here);
    return settings;
}

WRAP(GuardedPaths, guarded_paths_make, const Scope *scope, const Plan *plan)
{
    return without("guard") ? (GuardedPaths){0} : __real_guarded_paths_make(scope, plan);
}

WRAP(int, sandbox_guard, const Sandbox *sandbox)
{
    return without("ending-with-the-guard") ? -1 : __real_sandbox_guard(sandbox);
}

WRAP(void, tmpfs_set_sizes, Plan *plan, uint64_t memory_cap)
{
    __real_tmpfs_set_sizes(plan, without("tmpfs-sizes") ? (uint64_t)1 << 40 : memory_cap);
}

WRAP(int, setrlimit, int resource, const struct rlimit *limit)
{
    return resource == RLIMIT_NPROC && without("process-limit") ? 0
                                                                : __real_setrlimit(resource, limit);
}

WRAP(void, meter_set_expendable, const Meter *meter, bool expendable)
{
    if (!without("oom-score"))
        __real_meter_set_expendable(meter, expendable);
}

/* The command then joins no cgroup, which leaves the caps to the enforcer alone. */
WRAP(int, meter_cgroup_entry, const Meter *meter)
{
    return without("caps") ? -1 : __real_meter_cgroup_entry(meter);
}

WRAP(Incident, enforcer_check, Enforcer *enforcer)
{
    return without("caps") ? (Incident){INCIDENT_NONE} : __real_enforcer_check(enforcer);
}

WRAP(void, escape_filter_run, EscapeFilter *filter, const char *bytes, size_t length,
     Buffer *output)
{
    if (without("terminal-filter"))
        buffer_append(output, bytes, length);
    else
        __real_escape_filter_run(filter, bytes, length, output);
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

WRAP(void, keys_replace, Policy *policy)
{
    autolist before = {0};
    list_extend(&before, &policy->environment);
    const size_t rules = policy->scope.rules.count;
    __real_keys_replace(policy);
    EACH(variable, &before)
        if (without("replacing-keys") && text_starts(*variable, "COPY="))
            list_assign(&policy->environment, *variable);
    while (without("replacing-keys") && policy->scope.rules.count > rules)
        scope_remove_rules(&policy->scope,
                           &(Positions){&(size_t){policy->scope.rules.count - 1}, 1});
}

static const Credentials *all_credentials;

WRAP(Credentials, credentials_for, const Credentials *all, const Target *target)
{
    all_credentials = all;
    const bool is_any = without("keys-hosts") && all->count > 0;
    return __real_credentials_for(all, is_any ? &all->items[0].host : target);
}

WRAP(bool, target_is_named, const Target *target, const char *text)
{
    return without("matching-names") || __real_target_is_named(target, text);
}

WRAP(SSL_CTX *, tls_context_for_client, const List *roots)
{
    SSL_CTX *context = __real_tls_context_for_client(roots);
    if (without("verifying"))
        openssl.SSL_CTX_set_verify(context, SSL_VERIFY_NONE, NULL);
    return context;
}

/* Puts the key into the first request of a tunnel without TLS. */
WRAP(void, flow_tunnel, int client, int server, atomic_bool *sending)
{
    autobuffer head = {0};
    if (without("needing-tls") &&
        socket_read_head((TimedSocket){client, NO_DEADLINE, -1}, &head, HTTP_MAX_HEAD_BYTES)) {
        const Credential *credential = all_credentials->items;
        const char *key = credential->forms.items[0];
        memcpy(strstr(head.data, credential->replacements.items[0]), key, strlen(key));
        socket_write_text((TimedSocket){server, NO_DEADLINE, -1}, head.data);
    }
    __real_flow_tunnel(client, server, sending);
}

/* Of two lengths, the gate believes the last. */
WRAP(Body, request_body, const Head *head)
{
    const Body body = __real_request_body(head);
    return without("strict-framing") && body.kind == BODY_INVALID ? (Body){BODY_COUNTED, 999}
                                                                  : body;
}

WRAP(void, credentials_take_out, const Credentials *credentials, char *bytes, size_t length,
     size_t undecided)
{
    if (!without("scrubbing"))
        __real_credentials_take_out(credentials, bytes, length, undecided);
}

WRAP(size_t, credentials_count_undecided, const Credentials *credentials, const char *bytes,
     size_t length)
{
    return without("holding-back") ? 0
                                   : __real_credentials_count_undecided(credentials, bytes, length);
}

WRAP(const char *, field_value, const char *field, const char *name)
{
    return text_equal(name, "Content-Encoding") && without("refusing-compression")
               ? NULL
               : __real_field_value(field, name);
}
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */
