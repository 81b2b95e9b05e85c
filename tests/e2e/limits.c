/*
 * Memory, processes and the folders in memory. The caps are held by whichever method this machine
 * has; tests/cgroup has what concerns a cgroup alone.
 */
#include "base/text.h"
#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

#define HOG "python3 hogs.py "
#define NO_HOG_LEFT "! pgrep -f '^[^ ]*[Pp]ython[^ ]* hogs.py'"
#define WITHOUT_CGROUP BY_SYSTEM(ON_MACHINE("--tmpfs /sys/fs"), "")
#define OVER_MEMORY "scopeshelf: the sandbox reached its memory cap of 128M: "
#define OVER_PROCESSES "scopeshelf: the sandbox reached its cap of 40 processes and threads: "

static void put_hogs(void)
{
    put("project/hogs.py", embedded_text(support_files, "hogs.py"));
}

/* An agent, larger than any one of the forks, runs the hog and waits until all of it is gone. */
static const char *run_under_agent(const char *options, const char *hog)
{
    put_hogs();
    put("project/agent.py",
        "import subprocess, sys\n"
        "own = b'x' * (20 << 20)\n"
        "subprocess.run([sys.executable, 'hogs.py'] + sys.argv[1:], stdout=subprocess.PIPE)\n"
        "print('the agent lives', flush=True)\n");
    autofree char *control = xasprintf(HOG "%s then-exit", hog);
    assert_string_equal(allowed(".", control), strstr(hog, "memory-orphan") ? "" : "held\n");
    autofree char *script = xasprintf(
        "timeout 50 scopeshelf run . %s -- sh -c 'python3 agent.py %s; echo the shell lives'",
        options, hog);
    const char *said = ok(script);
    assert_contains(said, "the agent lives\n");
    assert_contains(said, "the shell lives\n");
    return said;
}

static Window *open_shell(const char *options)
{
    put_hogs();
    autofree char *script = xasprintf("exec scopeshelf shell . %s", options);
    Window *window = window_open(script);
    resize(window, WINDOW_ROWS, 2 * WINDOW_COLUMNS, 0, 0);
    see(window, MARK);
    return window;
}

TEST(a_memory_hog_is_ended_and_the_shell_stays_usable)
{
    Window *window = open_shell("--memory 128M");
    enter(window, HOG "memory-plain 50 then-exit");
    see(window, "held\n");
    enter(window, "sleep 600 & " HOG "memory-plain 250; echo status $?");
    see(window, OVER_MEMORY BY_SYSTEM(
                    "python3", "Python") " was ended. For more, start with a higher --memory.\n");
    see(window, "status 137\n");
    enter(window, "kill -0 $! && cat file");
    see(window, "content\n");
    eventually("scopeshelf log | grep -i 'reached its memory cap of 128M (python'");
}

LINUX_TEST(a_memory_hog_cannot_hide)
{
    static const char *const ways[] = {"undumpable", "forks", "orphan",  "headless",
                                       "shared",     "memfd", "segments"};
    for (size_t i = 0; i < COUNT(ways); i++) {
        /* Segments outlive the hog, and with no room left the agent would be the next to go. */
        autofree char *hog =
            xasprintf("memory-%s %d", ways[i], text_equal(ways[i], "segments") ? 108 : 200);
        const char *said = run_under_agent("--memory 128M", hog);
        assert_contains(said, OVER_MEMORY "python3 ");
        assert_lacks(strstr(said, OVER_MEMORY) + 1, OVER_MEMORY);
    }
}

/* The second hog is ended only after the first has been weighed, and has been found to fit. */
LINUX_TEST(shared_pages_count_once)
{
    put_hogs();
    const char *said =
        allowed(". --memory 160M", HOG
                "memory-once 20 & until [ $(pgrep -cf '^python3') = 8 ]; do sleep 0.01; done;" HOG
                "memory-plain 300; pgrep -cf '^python3'");
    assert_contains(said, ": python3 was ended.");
    assert_contains(said, "\n8\n");
}

LINUX_TEST(files_in_memory_count)
{
    put_hogs();
    assert_string_equal(allowed(". --memory 128M", HOG "memory-plain 85 then-exit"), "held\n");
    assert_contains(allowed(". --memory 128M",
                            "head -c 25M /dev/zero | tee /tmp/a >/dev/shm/a; ! " HOG
                            "memory-plain 85"),
                    OVER_MEMORY "python3 was ended");
}

TEST(a_command_that_is_the_hog_ends_the_sandbox)
{
    put_hogs();
    fails("scopeshelf run . --memory 128M -- " HOG "memory-plain 250", 137, OVER_MEMORY);
}

TEST(a_fork_loop_is_ended_and_the_shell_stays_usable)
{
    Window *window = open_shell("--processes 40");
    enter(window, "sleep 600 & " HOG "processes-loop 20 then-exit");
    see(window, "held\n");
    enter(window, HOG "processes-loop 200; echo status $?");
    see(window, OVER_PROCESSES);
    see(window, " more were ended. For more, start with a higher --processes.\n");
    see(window, "status 137\n");
    enter(window, "until " NO_HOG_LEFT "; do :; done >/dev/null; kill -0 $! && cat file");
    see(window, "content\n");
    eventually("scopeshelf log | grep -i 'reached its process cap of 40 (python'");
}

TEST(a_fork_loop_cannot_hide)
{
    static const char *const ways[] = {"processes-tree 128", "processes-orphans 300",
                                       "processes-threads 200"};
    for (size_t i = 0; i < COUNT(ways); i++)
        assert_contains(run_under_agent("--processes 40", ways[i]), OVER_PROCESSES);
}

TEST(a_loop_at_the_prompt_is_interrupted)
{
    Window *window = open_shell("--processes 40");
    type(window, "for i in {1..200}; do sleep 617 & done; wait\r");
    eventually("scopeshelf log | grep 'process cap of 40 (sleep)'");
    eventually("! pgrep -xf 'sleep 617'");
    /* bash lists the killed jobs, which would push any other output off the screen. */
    type(window, "jobs >/dev/null\recho us''able\r");
    see(window, "usable\n");
    assert_contains(transcript(window), "40 processes and threads: sleep and ");
}

LINUX_TEST(the_line_names_the_file_or_policy_that_set_the_cap)
{
    put_hogs();
    put_launcher(
        "work",
        "{\"limits\": {\"memory\": \"128M\"}, \"shell\": {\"workingDirectory\": \"~/project\"}}");
    fails("scopeshelf run work -- " HOG "memory-plain 250", 137,
          "For more, raise limits.memory in ~/.config/scopeshelf/launchers/work.json.\n");
    put_policy("{\"limits\": {\"memory\": \"128M\"}}");
    fails(MANAGED("scopeshelf run . -- " HOG "memory-plain 250"), 137,
          "was ended. Only your administrator can change the managed policy.\n");
}

LINUX_TEST(a_filled_tmp_is_explained_and_leaves_each_shell_usable)
{
    put(".zshrc", "SAVEHIST=100 HISTSIZE=100\n");
    static const char *const shells[] = {"bash", "zsh"};
    for (size_t i = 0; i < COUNT(shells); i++) {
        autofree char *options = xasprintf("--memory 128M --shell %s", shells[i]);
        Window *window = open_shell(options);
        enter(window, "head -c 100M /dev/zero >/tmp/filler");
        see(window, "No space left on device\n");
        see(window,
            "scopeshelf: /tmp is full, so writes there fail. It is kept in memory. For more, start with a higher --memory.\n");
        type(window, "tr a-z A-Z <<END\rhere-document\rEND\r");
        see(window, "HERE-DOCUMENT\n");
        enter(window, "scopeshelf request ~/.ssh");
        see(window, "not allowed: ");
        assert_lacks(strstr(screen(window), "/tmp is full") + 1, "/tmp is full");
        enter(window, "rm /tmp/filler; echo room | tee /tmp/a | tr a-z A-Z");
        see(window, "ROOM\n");
        type(window, "exit\r");
        assert_int_equal(window_wait(window), 0);
        autofree char *history =
            xasprintf("grep -r --include=%s_history here-document ~/.local", shells[i]);
        ok(history);
    }
    ok("scopeshelf log | grep 'filled /tmp'");
}

LINUX_TEST(too_many_files_fill_a_folder_too)
{
    const char *const act =
        "mkdir -p ${TMPDIR:-/tmp}/many && cd ${TMPDIR:-/tmp}/many && seq 9000 | xargs touch 2>/dev/null";
    assert_string_equal(allowed(".", act), "");
    autofree char *failing = xasprintf("! (%s)", act);
    assert_contains(allowed(". --memory 128M", failing), "/tmp is full");
}

LINUX_TEST(dry_shows_the_size_that_a_folder_gets)
{
    assert_contains(ok("scopeshelf dry . --memory 128M --backend bubblewrap"),
                    "\n  --size 33554432 --perms 0700 --tmpfs /tmp\n");
    prints("scopeshelf run . --memory 128M -- df -B1 --output=size /tmp | tail -1", " 33554432\n");
}

LINUX_TEST(every_tmpfs_has_a_size_without_being_asked)
{
    prints(
        "scopeshelf run . -- stat -f -c '%b %S' /tmp /dev/shm /var/tmp /dev /run/user/$(id -u) ~ | "
        "awk -v machine=$(awk '/^MemTotal/ { print $2 }' /proc/meminfo) '$1 * $2 / 1024 > machine / 3.9'",
        "");
}

TEST(the_process_limit_is_always_set_and_cannot_be_raised)
{
    const char *const inside =
        "bash -c 'ulimit -Su 2000; scopeshelf run . -- bash -c \"ulimit -Su; ulimit -Hu\"' | uniq";
    assert_in_range(strtol(ok(inside), NULL, 10), 1500, 1999);
    assert_int_equal(strchr(ok(inside), '\n')[1], '\0');
    ok("bash -c 'ulimit -Su' >limit");
    refused(".", "bash -c 'ulimit -Su $(cat limit)'");
}

LINUX_TEST(the_kernel_ends_the_sandbox_first_and_our_own_processes_last)
{
    start_sandbox(". --allow-host example.test");
    within("grep -x 1000 /proc/self/oom_score_adj");
    eventually_within("grep -vx 1000 /proc/1/oom_score_adj");
    prints(
        "below() { echo $1; for p in $(pgrep -P $1); do below $p; done; };"
        "for p in $(below $(scopeshelf ps --json | sed -n 's/.*\"id\":[^0-9]*\\([0-9]*\\).*/\\1/p')); do "
        "cmp -s /proc/$p/oom_score_adj /proc/self/oom_score_adj || cat /proc/$p/comm; done 2>&- | uniq",
        "sh\n");
}

TEST(without_a_cgroup_the_banner_and_doctor_say_that_caps_are_polled)
{
    assert_contains(ok(WITHOUT_CGROUP "scopeshelf dry . --memory 1G"), "poll");
    assert_lacks(ok(WITHOUT_CGROUP "scopeshelf dry ."), "poll");
    assert_contains(ok(WITHOUT_CGROUP "scopeshelf doctor"), "held by polling");
}
