#include "tests/support/world.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tests/support/sanitizer.h"

/* A folder that the sandbox does not show. On macOS, /tmp is writable inside. */
#define WORLDS BY_SYSTEM("/tmp", "/private/var/tmp")

static const struct {
    const char *name;
    const char *reason;
} not_for_sanitizers[] = {
    {"an_endless_sequence_costs_the_supervisor_no_memory", "it measures memory"},
    {"a_thousand_connections_at_once_arrive_whole_in_little_memory", "it measures memory"},
};

static char *program; /* read before giving up root, which may be needed to reach the build */
static size_t program_length;
static char root[64];
static bool without_landlock;
static bool ipv6_hidden;
static struct {
    int *items;
    size_t count;
} adopted;
static struct {
    int **items;
    size_t count;
} descriptors;
static List last_scripts;
static int sanitizer_fifo = -1;

static void write_file(const char *path, const char *bytes, size_t length, mode_t mode)
{
    autofree char *folder = path_parent(path);
    assert_true(folder_create(folder));
    autoclose int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
    assert_true(fd >= 0 && file_write_all(fd, bytes, length));
}

void put(const char *path, const char *text)
{
    autofree char *absolute = xasprintf("%s/users/me/%s", root, path);
    write_file(absolute, text, strlen(text), strncmp(text, "#!", 2) == 0 ? 0755 : 0644);
}

void put_launcher(const char *name, const char *json)
{
    autofree char *path = xasprintf(".config/scopeshelf/launchers/%s.json", name);
    put(path, json);
}

void without_ipv6(void)
{
    ipv6_hidden = true;
}

void hide_landlock(void)
{
    without_landlock = true;
}

void become_script(const char *script)
{
    char *environment[] = {xasprintf("ROOT=%s", root),
                           xasprintf("HOME=%s/users/me", root),
                           xasprintf("PATH=%s/bin:" SYSTEM_PATH, root),
                           "SHELL=/bin/bash",
                           "TERM=xterm-256color",
                           BY_SYSTEM("LANG=C.UTF-8", "LANG=en_US.UTF-8"),
                           NULL};
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    system_close_from(STDERR_FILENO + 1);
    if (chdir(xasprintf("%s/users/me/project", root)) != 0 && chdir(root) != 0)
        _exit(99);
    if ((!without_landlock || system_hide_landlock()) && (!ipv6_hidden || system_hide_ipv6()))
        execle("/bin/sh", "sh", "-c", script, NULL, environment);
    _exit(99);
}

static pid_t spawn(const char *script, int output)
{
    const pid_t child = fork();
    if (child == 0) {
        setsid();
        dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
        become_script(script);
    }
    return child;
}

int timeout_seconds(void)
{
    const char *slowdown = getenv("SLOWDOWN");
    return 30 * (slowdown ? (int)strtol(slowdown, NULL, 10) : 1);
}

static void interrupt(int signal_number)
{
    (void)signal_number;
}

Result sh(const char *script)
{
    static char *output;
    FILE *capture = tmpfile();
    const pid_t child = spawn(script, fileno(capture));
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, NULL);
    alarm(2 * timeout_seconds());
    int status = 0;
    const bool ended = waitpid(child, &status, 0) == child;
    alarm(0);

    lseek(fileno(capture), 0, SEEK_SET);
    free(output);
    output = file_read_descriptor(fileno(capture), 1 << 24, NULL);
    fclose(capture);
    if (!ended) {
        adopt(child);
        fail_msg("this never ended: %s\n%s", script, output);
    }
    return (Result){WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), output};
}

const char *ok(const char *script)
{
    const Result result = sh(script);
    if (result.status != 0)
        fail_msg("status %d from: %s\n%s", result.status, script, result.output);
    return result.output;
}

void prints(const char *script, const char *expected)
{
    const char *output = ok(script);
    if (strcmp(output, expected) != 0)
        fail_msg("%s\nprinted:\n%s\ninstead of:\n%s", script, output, expected);
}

void fails(const char *script, int status, const char *part_of_output)
{
    const Result result = sh(script);
    if (result.status != status)
        fail_msg("status %d, not %d, from: %s\n%s", result.status, status, script, result.output);
    assert_contains(result.output, part_of_output);
}

void eventually(const char *script)
{
    const time_t deadline = time(NULL) + timeout_seconds();
    for (Result result; (result = sh(script)).status != 0; usleep(5000))
        if (time(NULL) > deadline)
            fail_msg("this never succeeded: %s\n%s", script, result.output);
}

static char *in_sandbox(const char *start, const char *act)
{
    Buffer script = {0};
    buffer_printf(&script, "scopeshelf run %s -e ROOT -- sh -c '", start);
    for (const char *c = act; *c != '\0'; c++) {
        if (*c == '\'')
            buffer_add(&script, "'\\''");
        else
            buffer_append(&script, c, 1);
    }
    buffer_add(&script, "'");
    return buffer_finish(&script);
}

const char *allowed(const char *start, const char *act)
{
    autofree char *script = in_sandbox(start, act);
    return ok(script);
}

void refused(const char *start, const char *act)
{
    ok(act);
    autofree char *guarded = xasprintf("if (%s); then exit 0; else exit 42; fi", act);
    autofree char *script = in_sandbox(start, guarded);
    const Result result = sh(script);
    if (result.status != 42)
        fail_msg("not refused (status %d) under \"%s\": %s\n%s", result.status, start, act,
                 result.output);
}

void adopt(int pid)
{
    PUSH(&adopted, pid);
}

void adopt_descriptor(int *fd)
{
    PUSH(&descriptors, fd);
}

void at_end(const char *script)
{
    LIST_ADD(&last_scripts, script);
}

void background(const char *script)
{
    adopt(spawn(script, STDERR_FILENO));
}

bool program_is_sanitized(void)
{
    static const char symbol[] = "__asan_default_options";
    return memmem(program, program_length, symbol, strlen(symbol)) != NULL;
}

const char *take_sanitizer_reports(void)
{
    static char reports[1 << 16];
    const ssize_t length = read(sanitizer_fifo, reports, sizeof reports - 1);
    reports[length > 0 ? length : 0] = '\0';
    return reports;
}

static int create_world(void **state)
{
    (void)state;
    snprintf(root, sizeof root, WORLDS "/scopeshelf-test.XXXXXX");
    assert_non_null(mkdtemp(root));
    autofree char *copy = path_join(root, "bin/scopeshelf");
    write_file(copy, program, program_length, 0755);
    if (program_is_sanitized()) {
        autofree char *fifo = path_join(root, SANITIZER_FIFO);
        assert_int_equal(mkfifo(fifo, 0600), 0);
        sanitizer_fifo = open(fifo, O_RDWR | O_NONBLOCK);
        assert_true(sanitizer_fifo >= 0);
    }
    put("project/file", "content\n");
    put("secret", "classified\n");
    put(".ssh/id", "private key\n");
    put("../neighbour/diary", "dear diary\n");
    return 0;
}

static void end_processes(void)
{
    EACH(pid, &adopted) {
        if (waitpid(*pid, NULL, WNOHANG) == 0) {
            kill(-*pid, SIGKILL);
            kill(*pid, SIGKILL);
        }
    }
    /* On macOS, even a killed process waits until its terminal is read or closed. */
    EACH(fd, &descriptors)
        close_descriptor(*fd);
    EACH(pid, &adopted)
        waitpid(*pid, NULL, 0);
    adopted.count = 0;
    descriptors.count = 0;
}

static int destroy_world(void **state)
{
    (void)state;
    end_processes();
    without_landlock = ipv6_hidden = false;
    EACH(script, &last_scripts)
        sh(*script);
    list_free(&last_scripts);
    /* A shell that was hung up on may still be saving its history. */
    eventually("chmod -R u+rwX \"$ROOT\"; rm -rf \"$ROOT\"");
    const char *reports = take_sanitizer_reports();
    close_descriptor(&sanitizer_fifo);
    fputs(reports, stderr);
    return *reports == '\0' ? 0 : -1;
}

static bool become_ordinary(void)
{
    const struct passwd *account = getpwnam("daemon");
    return geteuid() != 0 || (account != NULL && setgroups(0, NULL) == 0 &&
                              setgid(account->pw_gid) == 0 && setuid(account->pw_uid) == 0);
}

int main(int count, char **words)
{
    if (count != 3 || (program = file_read(words[1], 1 << 28, &program_length)) == NULL) {
        fprintf(stderr, "usage: %s SCOPESHELF root|user\n", words[0]);
        return 2;
    }
    if (!(strcmp(words[2], "root") == 0 ? system_become_root()
                                        : system_share_fuse() && become_ordinary())) {
        perror(words[2]);
        return 2;
    }
    umask(022);
    for (size_t i = 0; i < COUNT(not_for_sanitizers) && program_is_sanitized(); i++)
        test_exclude(not_for_sanitizers[i].name, not_for_sanitizers[i].reason);
    return test_run_all(create_world, destroy_world);
}

void kept_inside(const char *start, const char *act, const char *look)
{
    autofree char *word = text_shell_word(act);
    autofree char *inside = xasprintf(
        "scopeshelf run %s -- sh -c 'echo began; eval \"$0\"' %s | grep began", start, word);
    autofree char *before = xstrdup(ok(look));
    ok(inside);
    prints(look, before);
    ok(act);
    assert_string_not_equal(ok(look), before);
}
