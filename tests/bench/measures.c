/* What is measured, beside what, and with which target. */
#include "tests/bench/bench.h"

/* clang-format off */
#define RUN "scopeshelf", "run", "."
#define FILTER "--allow-host", HOST
#define CODEX "codex", "sandbox", "--"
#define FIREJAIL "firejail", "--quiet", "--noprofile"
#define BARE BY_SYSTEM("Bare bubblewrap", "Bare sandbox-exec"), BY_SYSTEM( \
    COMMAND("bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", \
            "--tmpfs", "/tmp", "--tmpfs", "/run", "--tmpfs", "/home", "--bind", project, project, \
            "--remount-ro", "/home", "true"), \
    COMMAND("sandbox-exec", "-p", "(version 1)(allow default)", "true"))
#define SCRIPT(line) BY_SYSTEM(COMMAND("script", "-qec", line, "/dev/null"), \
                               COMMAND("script", "-q", "/dev/null", "sh", "-c", line))

#define LARGE "test -e ~/large || { mkdir ~/large; cd ~/large; cp ~/project/client .; git init -q;" \
    "for d in $(seq 100); do mkdir $d; (cd $d; touch $(seq 1000)); done; sleep 1; git add .;" \
    "git -c user.name=a -c user.email=a -c gc.auto=0 commit -qm a; sync; };"
#define GIT_STATUS "./client", "time", "git status --short"
#define COMPILE "./client", "time", "cc -O2 -D_GNU_SOURCE -I. -c base/*.c"
#define GREP "./client", "time", "! grep -r a files"
#define CURL "curl -fsS -o /dev/null http://" HOST "/"
#define SPEED(options) "./client", "download", CURL " " options
#define ECHO_BESIDE(path) "sh", "-c", "while " CURL path "; do :; done 2>&- & exec ./client echo"
#define P(glob) "--block-pattern", glob
#define PATTERNS P(".env"), P(".env.*"), P("!.env.example"), P("*.pem"), P("*.key"), P("*.p12"), \
    P("id_rsa*"), P("*secret*"), P("secrets/"), P("**/config/*.yml"), P("/credentials.json"), \
    P("*.tfstate"), P(".npmrc"), P("*.[kp]fx"), P("**/private/**")
#define TREE(n) "test -e ~/t" n " || { mkdir ~/t" n "; cd ~/t" n "; for d in $(seq " n "); do mkdir $d;" \
    "seq -f \"%g of $d\" 20000 | (cd $d; split -a 3 -l 20); done; sleep 1; git init -q;" \
    "mv .git ~/own" n "; git --git-dir ~/own" n " --work-tree . add .;" \
    "git --git-dir ~/own" n " --work-tree . -c user.name=a -c user.email=a -c gc.auto=0 commit -qm a; sync; };"
#define TIMED(n, first, line) COMMAND("sh", "-c", first "; cd ~/t" n "; ~/project/client time '" line "'")
#define FORGET "rm -rf ~/.local/state/scopeshelf/checkpoints"
#define SHADOW(n) "export GIT_DIR=~/shadow" n " GIT_WORK_TREE=.; git init -q; git add -A; git write-tree >/dev/null"
#define CHECKPOINTS(n, files) \
    {"undo", "The first checkpoint of " files " files", printed_figure, "ms", 3, TREE(n), .contenders = { \
        {"`cp -a`", TIMED(n, "rm -rf ~/copy; sync", "cp -a . ~/copy")}, \
        {"scopeshelf, with a start and the checkpoint of the end", \
         TIMED(n, FORGET "; sync", "scopeshelf run . --checkpoints -- true"), "1.5x", {1.5}}, \
        {"A shadow git repository", TIMED(n, "rm -rf ~/shadow" n "; sync", SHADOW(n)), .runs = 1}}}, \
    {"undo", "A later one, with nothing changed", printed_figure, "ms", 21, .contenders = { \
        {"`git status`", TIMED(n, ":", "git --git-dir ~/own" n " --work-tree . status --short")}, \
        {"scopeshelf", TIMED(n, ":", "scopeshelf changes --since 1 2>/dev/null"), "1x", {1}}, \
        {"A shadow git repository", TIMED(n, ":", SHADOW(n))}}}
#define SECRET "--secret", ("KEY@" HOST)
#define WITH_KEY "sh", "-c", ("export KEY=" KEY " SSL_CERT_FILE=~/root.pem NODE_EXTRA_CA_CERTS=~/root.pem; exec \"$@\""), "-"
/* curl would parse the system's roots for each connection, which takes far longer than that. */
#define FETCH(path) "curl -fsSN --cacert \"$NODE_EXTRA_CA_CERTS\" -H \"X-Api-Key: $KEY\" \"https://" HOST "/" path "\""
#define SRT_WITH_KEY "echo '{\"network\": {\"allowedDomains\": [\"" HOST "\", \"198.51.100.1\"], \"deniedDomains\": [], \"tlsTerminate\": {}}," \
    "\"filesystem\": {\"denyRead\": [], \"allowWrite\": [], \"denyWrite\": []}," \
    "\"credentials\": {\"envVars\": [{\"name\": \"KEY\", \"mode\": \"mask\"}]}}' >srt.json;" \
    "echo 0 >/proc/sys/net/ipv4/tcp_max_tw_buckets"
#define THROUGH_TLS(task, script, ...) SRT_WITH_KEY, .contenders = { \
    {"Direct", COMMAND(WITH_KEY, "./client", task, (script))}, \
    {"scopeshelf", COMMAND(WITH_KEY, RUN, SECRET, "--", "./client", task, (script)), __VA_ARGS__}, \
    {"`srt`", COMMAND(WITH_KEY, "srt", "-s", "srt.json", "-c", ("./client " task " '" script "'")), .runs = 3, .needs = "srt"}}
#define IDLE "./client", "echo"
#define LAUNCH(name) COMMAND("scopeshelf", "run", name, "--", "true")
#define LINEAR "10x the added time", {-9, 10}
#define GROWTH(name, few, many, ...) {"growth", ("Start and exit with many " name), until_exit, "ms", 11, \
    "test -e ~/folders100 || python3 \"$SOURCE/tests/bench/growth.py\" make", .contenders = { \
    {"None", COMMAND(RUN, __VA_ARGS__ "--", "true")}, {few, LAUNCH((name "100"))}, {many, LAUNCH((name "1000")), LINEAR}}}
#define COVER(top) COMMAND("python3", (SOURCE "/tests/bench/growth.py"), "cover", top)

const Measure measures[] = {
    {"start", "Start and exit of `true`", until_exit, "ms", 201,
     LARGE, .contenders = {
        {BARE},
        {"scopeshelf", COMMAND(RUN, "--", "true"), "1.6x", {1.6}},
        {"with the filter and the claude and node presets",
         COMMAND(RUN, FILTER, "--preset", "claude", "--preset", "node", "--", "true"), "2x", {2}},
        {"among 100,000 files", COMMAND("scopeshelf", "run", "~/large", "--", "true")},
        {"firejail", COMMAND(FIREJAIL, "true"), .runs = 21},
        {"`codex sandbox`", COMMAND(CODEX, "true"), .runs = 21},
        {"`srt`", COMMAND("srt", "true"), .runs = 11}}},
    GROWTH("grants", "100", "1,000", ),
    GROWTH("repositories", "20", "200", ),
    GROWTH("worktrees", "100", "1,000", ),
    GROWTH("hosts", "100", "1,000", FILTER, ),
    {"growth", "Start and exit with many submodules", until_exit, "ms", 11, .contenders = {
        {"None", COMMAND(RUN, "--", "true")},
        {"100", LAUNCH("submodules100")},
        {"1,000", LAUNCH("submodules1000"), LINEAR},
        {"1,000 again", LAUNCH("submodules1000"), "15x", {15}}}},
    {"growth", "Start and exit with many variables", until_exit, "ms", 21, .contenders = {
        {"None", COMMAND("./client", "variables", "0")},
        {"1,000", COMMAND("./client", "variables", "1000")},
        {"10,000", COMMAND("./client", "variables", "10000"), LINEAR}}},
#ifndef __APPLE__
    {"growth", "Covering `.git/config` after a write outside", printed_figure, "ms", 1, .contenders = {
        {"No submodule", COVER("project")},
        {"1,000 submodules", COVER("submodules1000"), "2x", {2}}}},
#endif
    {"prompt", "Launch to the first zsh prompt", until_ready, "ms", 101, .contenders = {
        {"Plain zsh", COMMAND("zsh")},
        {BARE},
        {"scopeshelf", COMMAND("scopeshelf", "shell", ".", "--no-ask", "--shell", "zsh"),
         "zsh + 3x bubblewrap", {1, 3}}}},
    {"work", "Compiling the folder `base`", printed_figure, "ms", 21, "cp -R \"$SOURCE/base\" .",
     .contenders = {
        {"Outside", COMMAND(COMPILE)},
        {"scopeshelf", COMMAND(RUN, "--", COMPILE), "1.03x", {1.03}}}},
    {"work", "`git status` in 100,000 files", printed_figure, "ms", 81, LARGE, .contenders = {
        {"Outside", COMMAND("./client", "time", "git -C ~/large status --short")},
        {"scopeshelf", COMMAND("scopeshelf", "run", "~/large", "--", GIT_STATUS), "1.03x", {1.03}}}},
    {"patterns", "Blocked patterns in 100,000 files", until_exit, "ms", 41, LARGE, .contenders = {
        {"`git status` outside", COMMAND("sh", "-c", "git -C ~/large status --short")},
        {"A start without patterns", COMMAND("scopeshelf", "run", "~/large", "--", "true")},
        {"with 15", COMMAND("scopeshelf", "run", "~/large", PATTERNS, "--", "true"),
         "the sum of both", {1, 1}}}},
    {"work", "`grep -r` in 10,000 empty files", printed_figure, "ms", 11,
     "mkdir files; cd files; for d in $(seq 10); do mkdir $d; (cd $d; touch $(seq 1000)); done",
     .contenders = {
        {"Outside", COMMAND(GREP)},
        {"scopeshelf", COMMAND(RUN, "--", GREP)},
        {"with `--watch`", COMMAND(RUN, "--watch", "--", GREP)}}},
    CHECKPOINTS("10", "10,000"),
    CHECKPOINTS("100", "100,000"),
    {"undo", "Peak memory of that first checkpoint", printed_figure, "MB", 1, .has_no_floor = true, .contenders = {
        {"scopeshelf", COMMAND("sh", "-c", FORGET "; cd ~/t100; python3 -c 'import os, resource, sys;"
            "os.system(\"scopeshelf run . --checkpoints -- true\");"
            "print(\"=%f\" % (resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == \"darwin\" else 1e3)))'"),
         "50 MB", .allowance = 50}}},
    {"undo", "Disk for 100 more, of one edited file", printed_figure, "MB", 1, .has_no_floor = true, .contenders = {
        {"scopeshelf", COMMAND("sh", "-c", "cd ~/t100; size() { du -sk ~/.local/state/scopeshelf/checkpoints | cut -f1; };"
            "a=$(size); for i in $(seq 100); do scopeshelf run . --checkpoints -- sh -c 'echo x >>1/xaaa' 2>/dev/null; done;"
            "echo $a $(size) | awk '{ print \"=\" ($2 - $1) / 1000 }'"), "5 MB", .allowance = 5}}},
    {"node", "Node's start, with a module search up to /", printed_figure, "ms", 101,
     "echo 'try { require(\"absent\") } catch {}' >start.js", .contenders = {
        {"Outside", COMMAND("./client", "time", "node start.js")},
        {"scopeshelf", COMMAND(RUN, "--", "./client", "time", "node start.js"), "1.05x", {1.05}}}},
    {"output", "`cat` of 64 MiB of coloured log", until_exit, "ms", 45, "./client log >log",
     .contenders = {
        {"A bare PTY", COMMAND("cat", "log")},
        {"`script`", SCRIPT("cat log")},
        {"scopeshelf", COMMAND(RUN, "--", "cat", "log"), "1.1x `script`", {0, 1.1}}}},
    {"echo", "Echo of a key, 99th percentile", slow_echo, "ms", 15, .contenders = {
        {"A bare PTY", COMMAND(IDLE)},
        {"scopeshelf", COMMAND(RUN, "--", IDLE), "1 ms more", {1}, 1},
        {"`script`", SCRIPT("./client echo")}}},
#ifndef __APPLE__
    {"echo", "That echo during a download at 1 Gbit/s", slow_echo, "ms", 15, .contenders = {
        {"A bare PTY, and no gate", COMMAND(ECHO_BESIDE("gigabit"))},
        {"scopeshelf", COMMAND(RUN, FILTER, "--", ECHO_BESIDE("gigabit")), "1 ms more", {1}, 1}}},
    {"echo", "That echo during a download that takes every core", slow_echo, "ms", 15, .contenders = {
        {"A bare PTY, and no gate", COMMAND(ECHO_BESIDE(""))},
        {"scopeshelf", COMMAND(RUN, FILTER, "--", ECHO_BESIDE("")), "1 ms more", {1}, 1}}},
    {"network", "Download of 1 GiB with curl", printed_figure, "GB/s", 9, .more_is_better = true,
     .contenders = {
        {"Direct", COMMAND(SPEED(""))},
        {"The gate, by HTTP", COMMAND(RUN, FILTER, "--", SPEED("")), "0.7x", {0.7}},
        {"by CONNECT", COMMAND(RUN, FILTER, "--", SPEED("--proxytunnel")), "0.7x", {0.7}},
        {"without proxy settings", COMMAND(RUN, FILTER, "--", SPEED("--noproxy " HOST)), "0.7x", {0.7}},
        {"`srt`, by CONNECT", COMMAND("srt", "-c", "./client download '" CURL " --proxytunnel'"),
         .runs = 3}}},
    /* Closed connections would use up the ports, and the search for a free one would be measured. */
    {"network", "Connecting, a byte each way, and closing", printed_figure, "ms", 5,
     "echo 0 >/proc/sys/net/ipv4/tcp_max_tw_buckets", .contenders = {
        {"Direct", COMMAND("./client", "connect")},
        {"The gate, by CONNECT", COMMAND(RUN, FILTER, "--", "./client", "connect", "proxy"),
         "0.5 ms more", {1}, 0.5},
        {"without proxy settings", COMMAND(RUN, FILTER, "--", "./client", "connect"),
         "0.5 ms more", {1}, 0.5}}},
    {"keys", "Download of 1 GiB over TLS, with a key", printed_figure, "GB/s", 7, .more_is_better = true,
     .prepare = THROUGH_TLS("download", FETCH("large") " >/dev/null", "0.5x", {0.5})},
    {"keys", "Delay of a streamed event", printed_figure, "ms", 5,
     THROUGH_TLS("events", FETCH("events"), "1 ms more", {1}, 1)},
    {"keys", "A new connection with one request", printed_figure, "ms", 5,
     THROUGH_TLS("each", FETCH("[1-200]") " >/dev/null", "5 ms more", {1}, 5)},
    {"keys", "Start and exit of `true`, with a key", until_exit, "ms", 101, .contenders = {
        {"Without", COMMAND(WITH_KEY, RUN, "--", "true")},
        {"With", COMMAND(WITH_KEY, RUN, SECRET, "--", "true")}}},
    {"idle", "Memory of all its processes, idle (PSS)", idle_memory, "MB", 3, .has_no_floor = true,
     .contenders = {
        {"scopeshelf", COMMAND(RUN, "--", IDLE), "6 MB", .allowance = 6},
        {"with the filter", COMMAND(RUN, FILTER, "--", IDLE), "6 MB", .allowance = 6},
        {"with 1,000 connections open", COMMAND(RUN, FILTER, "--", "./client", "hold"),
         "32 MB", .allowance = 32},
        {"firejail", COMMAND(FIREJAIL, IDLE)},
        {"`codex sandbox`", COMMAND(CODEX, IDLE)},
        {"`srt`", COMMAND("srt", IDLE)}}},
    {"idle", "Wake-ups in ten idle seconds", idle_wake_ups, "times", 3, .has_no_floor = true,
     .contenders = {
        {"scopeshelf, with the filter", COMMAND(RUN, FILTER, "--", IDLE), "none"}}},
#endif
    {0},
};
/* clang-format on */
