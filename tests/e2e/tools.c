/* Ordinary work with ordinary programs. */
#include "tests/support/screen.h"

TEST(git_commits)
{
    allowed(
        ".",
        "git init -q && git add . && git -c user.name=t -c user.email=t@example.test commit -qm first &&"
        "git checkout -qb topic && git gc -q");
    prints("git log --format=%s topic; git status --short", "first\n");
}

TEST(make_and_gcc_build)
{
    put("project/hello.c", "#include <stdio.h>\nint main(void) { puts(\"built\"); }\n");
    assert_string_equal(allowed(".", "make -s -j2 hello CC=gcc && ./hello"), "built\n");
}

TEST(python_uses_threads_processes_and_temp_files)
{
    put("project/work.py",
        "import concurrent.futures as f, multiprocessing, pty, tempfile\n"
        "if __name__ == '__main__':\n"
        "    tempfile.TemporaryFile().write(b'x'); pty.openpty()\n"
        "    print(multiprocessing.Pool(2).map(abs, [-1, -2]), list(f.ThreadPoolExecutor().map(abs, [-3])))\n");
    assert_string_equal(allowed(".", "python3 work.py"), "[1, 2] [3]\n");
}

TEST(node_serves_and_spawns)
{
    put("project/work.js",
        "const http = require('http');\n"
        "const s = http.createServer((q, r) => r.end(require('child_process').execSync('cat file')));\n"
        "s.listen(0, '127.0.0.1', () => http.get({host: '127.0.0.1', port: s.address().port, agent: false},\n"
        "  r => { r.pipe(process.stdout); s.close(); }));\n");
    assert_string_equal(allowed(".", "node work.js"), "content\n");
}

TEST(vim_edits_and_leaves_without_complaint)
{
    put(".vimrc", "set number\n");
    Window *window = window_open("exec scopeshelf run . -- vim file");
    see(window, "1 content");
    type(window, "Aed\033:wq\r");
    assert_int_equal(window_wait(window), 0);
    assert_lacks(transcript(window), "viminfo");
    prints("cat file", "contented\n");
}

TEST(less_pages_and_searches)
{
    ok("seq 500 >numbers");
    Window *window = window_open("exec scopeshelf run . -- less numbers");
    see(window, "\n39\nnumbers");
    type(window, "/^400\r");
    see(window, "\n400\n401\n");
    type(window, "q");
    assert_int_equal(window_wait(window), 0);
}

TEST(tmux_runs_its_own_server)
{
    put(".tmux.conf", "set -g status-left 'configured'\n");
    Window *window = window_open("exec scopeshelf run . --no-ask -- tmux");
    see(window, "configured");
    enter(window, "cat file ~/secret");
    see(window, "content\n");
    see(window, SAYS_HIDDEN);
    type(window, "exit 0\r");
    assert_int_equal(window_wait(window), 0);
}
