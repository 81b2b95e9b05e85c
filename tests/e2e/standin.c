/* The macOS code, run on Linux against mocks of Apple's programs; see tests/standin. */
#include "tests/support/screen.h"

#include "tests/support/mocks.h"

LINUX_TEST(sandbox_exec_gets_the_profile_its_parameters_and_no_variable)
{
    furnish();
    fails("scopeshelf run . -e TOKEN=s3cret -- sh -c 'echo $TOKEN; exit 7'", 7, "s3cret");
    prints(ARGUMENT("sandbox-exec", 0), "-p\n");
    assert_contains(ok(ARGUMENT("sandbox-exec", 1)), "(version 1)\n(deny default)\n");
    prints(ARGUMENT("sandbox-exec", -1), "--init-stage\n");
    ok("grep -qzx -- \"-DPATH_[0-9]*=$HOME/project\" $ROOT/sandbox-exec && ! grep -q s3cret $ROOT/sandbox-exec");
    ok("! " ARGUMENT("sandbox-exec", 1) " | grep $ROOT");
}

LINUX_TEST(the_temp_and_session_folders_are_made_and_removed)
{
    furnish();
    ok("mkdir $ROOT/C $ROOT/0");
    allowed(". -e ROOT",
            "cd $ROOT && touch C/$DIRHELPER_USER_DIR_SUFFIX/mds 0/$DIRHELPER_USER_DIR_SUFFIX/a");
    prints("find $ROOT/C $ROOT/0 -mindepth 1", "");
    prints(
        "scopeshelf run . -e ROOT -- sh -c 'test $TMPDIR = $ROOT/T/$DIRHELPER_USER_DIR_SUFFIX && "
        "test $TMUX_TMPDIR = $TMPDIR && mkdir -m 500 $TMPDIR/x && stat -c %a $TMPDIR && "
        "$SCOPESHELF_SESSION/bin/scopeshelf scope --json | grep -c guardsMissingPaths.*true'",
        "700\n1\n");
    prints("ls $ROOT/T", "");
}

LINUX_TEST(gpg_finds_its_restricted_socket_and_public_keys_in_the_temp_folder)
{
    furnish();
    put(".gnupg/pubring.kbx", "public");
    ok("python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).bind(sys.argv[1])' ~/.gnupg/S.gpg-agent.extra");
    prints(
        "scopeshelf run . --enable gpg -- sh -c 'cat $GNUPGHOME/pubring.kbx; basename $(readlink $GNUPGHOME/S.gpg-agent)'",
        "publicS.gpg-agent.extra\n");
}

LINUX_TEST(pipes_and_files_pass_and_a_detached_process_holds_nothing_up)
{
    furnish();
    prints("echo in | scopeshelf run . -- cat; scopeshelf run . -- cat <file", "in\ncontent\n");
    at_end("kill $(cat pid)");
    prints("scopeshelf run . -- sh -c 'setsid sh -c \"echo \\$\\$ >pid; exec sleep 600\" & "
           "until [ -s pid ]; do sleep 0.01; done; echo done' >out; cat out; kill -0 $(cat pid)",
           "done\n");
}

LINUX_TEST(closing_the_window_hangs_up_on_every_job_and_kills_the_deaf)
{
    furnish();
    Window *window = window_open("exec scopeshelf shell . --shell zsh");
    see_prompt(window, " ");
    enter(window, "[[ -o login ]] && echo is-$?");
    see(window, "is-0");
    enter(window, "sh -c 'trap \"touch hung-up; exit\" HUP; echo $$ >polite; sleep 600 & wait' &! "
                  "sh -c 'trap \"\" HUP; echo $$ >deaf; exec sleep 600' &! true");
    eventually("test -s polite && test -s deaf");
    assert_int_equal(window_close(window), 129);
    eventually("test -e hung-up && ! grep -qs '^State:.[^Z]' /proc/$(cat deaf)/status");
    prints("ls $ROOT/T", "");
}

LINUX_TEST(a_command_that_stops_or_kills_init_cannot_keep_scopeshelf)
{
    furnish();
    fails("scopeshelf run . -- sh -c 'echo $$ >pid; kill -KILL $PPID; exec sleep 600'", 125,
          "ended unexpectedly");
    eventually("! grep -qs '^State:.[^Z]' /proc/$(cat pid)/status");
    Window *window = window_open("exec scopeshelf shell .");
    see(window, MARK);
    enter(window, "kill -STOP $PPID");
    assert_int_equal(window_close(window), 129);
}

LINUX_TEST(the_gate_needs_its_password_and_ssh_goes_through_it)
{
    furnish();
    background(
        "exec python3 -c 'import http.server as h; s = h.HTTPServer((\"127.0.0.1\", 0), h.SimpleHTTPRequestHandler)\n"
        "print(s.server_port, flush=True); s.serve_forever()' >port 2>/dev/null");
    eventually("test -s port");
    put("../../bin/ssh",
        "#!/bin/sh\nprintf 'GET /file HTTP/1.0\\r\\n\\r\\n' | sh -c \"$(echo \"${2#*=}\" | sed \"s/%h/$3/; s/%p/$4/\")\" | tail -n 1\n");
    const char *start = ". --allow-host 127.0.0.1:$(cat port)";
    assert_string_equal(
        allowed(
            start,
            "own=${HTTP_PROXY#http://}; for proxy in $own socks5h://$own ${own#*@} scopeshelf:wrong@${own#*@} socks5h://${own#*@} socks5h://a:b@${own#*@}; do "
            "curl -fs --noproxy '' -x $proxy http://127.0.0.1:$(cat port)/file || echo no; done"),
        "content\ncontent\nno\nno\nno\nno\n");
    assert_string_equal(
        allowed(
            start,
            "ssh 127.0.0.1 $(cat port); echo $NODE_USE_ENV_PROXY $GODEBUG ${JAVA_TOOL_OPTIONS%% *}"),
        "content\n1 x509sslcertoverrideplatform=1 -Djava.net.preferIPv4Stack=true\n");
    allowed(
        start,
        "echo $JAVA_TOOL_OPTIONS | grep -- \"-Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=${HTTP_PROXY##*:} \"");
    assert_contains(allowed(start, "ssh other.test 22"), "start with --allow-host other.test:22");
}

LINUX_TEST(sandbox_execs_failures_are_explained)
{
    furnish();
    fails("CONFINED=1 scopeshelf run . -- true", 125, "inside another sandbox");
    fails("CONFINED=1 scopeshelf scope", 1, "SCOPESHELF_SESSION");
    put("../../mocks/sandbox-exec",
        "#!/bin/sh\necho 'sandbox-exec: sandbox_apply: Operation not permitted' >&2; exit 71");
    fails("scopeshelf run . -- touch ran", 125, "inside another sandbox");
    put("../../mocks/sandbox-exec", "#!/bin/sh\necho 'dyld: no libSystem' >&2; exit 134");
    fails("scopeshelf run . -- touch ran", 125, "ended with status 134\n  dyld: no libSystem");
    prints("ls $ROOT/T; ls", "file\n");
}

LINUX_TEST(a_refused_convenience_is_left_out_and_named)
{
    furnish();
    put("../../refused", "system-sched\nENOTSUP\ncom.apple.networkd\n");
    const char *said = ok("scopeshelf run . -- echo ran");
    assert_contains(said, "left out: (allow system-sched (target self) (target same-sandbox))\n");
    assert_contains(said, "left out: (with errno ENOTSUP)\n");
    assert_contains(said, "ran\n");
    assert_contains(ok(ARGUMENT("sandbox-exec", 1)), "(deny file-clone )");
    assert_contains(ok("scopeshelf run . --allow-host a.test -- echo ran"), "ran\n");
}

LINUX_TEST(a_rule_that_only_the_kernel_refuses_is_found_too)
{
    furnish();
    put("../../refused", "ENOTSUP\n");
    ok("sed -i 's/unbound variable/sandbox_apply: Invalid argument/; s/exit 65/exit 71/' $ROOT/mocks/sandbox-exec");
    assert_contains(ok("scopeshelf run . -- echo ran"), "left out: (with errno ENOTSUP)\nran\n");
}

LINUX_TEST(a_refused_protection_or_path_or_appended_rule_refuses_the_start)
{
    furnish();
    put("../../refused", "fcntl-command\n");
    fails(
        "scopeshelf run . -- touch ran", 125,
        "cannot be left out: (deny system-fcntl (fcntl-command 6 80 110))\n  sandbox-exec: unbound variable");
    put("../../refused", "; grant\n");
    fails("scopeshelf run . -- touch ran", 125, "/users/me/project\n");
    put("../../refused", "nonsense\n");
    put("extra.sb", "(allow nonsense)");
    fails("scopeshelf run . --append-profile ~/extra.sb -- touch ran", 125,
          "refuses the rules of --append-profile");
    prints("ls $ROOT/T; ls", "file\n");
}

LINUX_TEST(the_bridges_get_constant_scripts_and_the_command_as_data)
{
    furnish();
    ok("scopeshelf open work && grep -q 'do script' $ROOT/osascript");
    ok("TERM_PROGRAM=iTerm.app scopeshelf open work && grep -q 'write text' $ROOT/osascript");
    ok("head -z -n -1 $ROOT/osascript >$ROOT/script");
    prints(ARGUMENT("osascript", -2), "--\n");

    ok("mkdir \"$ROOT/a 'b' \\\"c\\\" \\\\ \\$(touch pwned) \\`d\\`\" && cp $ROOT/bin/scopeshelf $ROOT/a*/ &&"
       "$ROOT/a*/scopeshelf open work --app /Applications/iTerm.app && head -z -n -1 $ROOT/osascript | cmp - $ROOT/script");
    ok("printf '#!/bin/sh\\necho \"$@\"' >$ROOT/echo && cp $ROOT/echo $ROOT/a*/scopeshelf && " ARGUMENT(
        "osascript", -1) " >$ROOT/typed");
    prints("for shell in bash zsh fish; do $shell $ROOT/typed; done; ls",
           "open work --here\nopen work --here\nopen work --here\nfile\n");
    fails(
        "mkdir \"$ROOT/new\nline\" && cp $ROOT/bin/scopeshelf $ROOT/new*/ && \"$ROOT/new\nline/scopeshelf\" open work",
        125, "control character");
}

LINUX_TEST(a_refused_automation_permission_is_explained_in_any_language)
{
    furnish();
    put("../../mocks/osascript",
        "#!/bin/sh\necho '0:9: execution error: Keine Berechtigung (x). (-1743)' >&2; exit 1");
    assert_contains(ok("scopeshelf open work"), "The shell opens in Terminal");
    prints(ARGUMENT("open", 1), "/System/Applications/Utilities/Terminal.app\n");
    Window *window = window_open("exec \"$(" ARGUMENT("open", 2) ")\"");
    see(window, "Sandboxed shell work");
    put("../../mocks/open", "#!/bin/sh\nexit 1");
    fails("scopeshelf open work", 125, "tccutil reset AppleEvents");
    put("../../mocks/osascript",
        "#!/bin/sh\necho 'execution error: (-1743) is no window (-1728)' >&2; exit 1");
    fails("scopeshelf open work", 125, "Terminal opened no window\n  execution error");
}

LINUX_TEST(other_terminals_get_their_own_flags_and_unknown_ones_terminal_app)
{
    furnish();
    prints(
        "for app in kitty WezTerm /Applications/Alacritty.app; do scopeshelf open work --app $app; "
        "head -z -n -1 $ROOT/open | tr '\\0' ' '; echo; done",
        "-n -a /Applications/kitty.app --args /bin/sh -c \n-n -a /Applications/WezTerm.app --args start -- /bin/sh -c \n"
        "-n -a /Applications/Alacritty.app --args -e /bin/sh -c \n");
    ok("scopeshelf open work --app ghostty && " ARGUMENT(
        "open", -1) " | sed s/^--initial-command=// >$ROOT/command");
    put(".bash_profile", "[ -n \"$SCOPESHELF\" ] || export PAGER=from-profile\n");
    Window *window = window_open("exec sh $ROOT/command");
    see(window, "Sandboxed shell work");
    see(window, MARK);
    enter(window, "echo is-$PAGER");
    see(window, "is-from-profile");
    assert_contains(ok("scopeshelf open work --app Warp && grep -q 'do script' $ROOT/osascript"),
                    "using Terminal");
}

LINUX_TEST(the_folder_dialog_refuses_home_and_blocks_and_saves_the_answer)
{
    furnish();
    put_launcher("bare", "{\"name\": \"A \\\"b\\\" \\\\ $(c)\\nd\", \"presets\": [\"node\"]}");
    put("../../mocks/osascript",
        "#!/bin/sh\ncase $* in *'choose folder'*) ;; *) exit ;; esac\n"
        "for last; do :; done; printf '%s\\n' \"$last\" >>$ROOT/prompts\n"
        "answer=$(head -n 1 $ROOT/answers); sed -i 1d $ROOT/answers\n"
        "[ -n \"$answer\" ] && echo \"$HOME$answer\" || { echo 'User canceled. (-128)' >&2; exit 1; }\n");
    const Result cancelled = sh(": >$ROOT/answers; scopeshelf open bare");
    assert_int_equal(cancelled.status, 1);
    assert_string_equal(cancelled.output, "");

    ok("printf '/\\n/.ssh/\\n/project/\\n' >$ROOT/answers; scopeshelf open bare");
    const char *prompts = ok("cat $ROOT/prompts");
    assert_contains(prompts, "Which folder should A \"b\" \\ $(c)\nd work in?");
    assert_contains(prompts, "that would show your whole home");
    assert_contains(prompts, "it is blocked");
    assert_contains(ok("scopeshelf open bare && scopeshelf list"), "~/project, node");
}

#define WITH_TEMP ON_MACHINE("--tmpfs /var --dir /var/folders/a --setenv TMPDIR /var/folders/a")

LINUX_TEST(watch_reads_the_denials_of_the_systems_log)
{
    furnish();
    put("../../mocks/log",
        "#!/bin/sh\necho \"kernel: (Sandbox) Sandbox: cat(12) deny(1) file-read-data ${0%/*}/../users/me/secret\"\n"
        "echo \"kernel: (Sandbox) Sandbox: go(13) deny(1) file-test-existence ${0%/*}/../users/me/docs/a\"\n"
        "echo 'kernel: (Sandbox) Sandbox: uv (x)(14) deny(1) mach-lookup com.apple.x'; exec sleep 600\n");
    put("docs/a", "");
    background("exec scopeshelf run . --watch -- sleep 600 2>$ROOT/said");
    eventually("grep 'cat may not read ~/secret' $ROOT/said");
    eventually("grep 'go may not read ~/docs/a' $ROOT/said");
    eventually("grep 'Seatbelt has refused uv (x): mach-lookup com.apple.x' $ROOT/said");
    assert_contains(ok(WITH_TEMP "scopeshelf doctor"),
                    "bash runs in a sandbox\n        cat may not read ~/secret\n");
    assert_contains(ok(WITH_TEMP "scopeshelf doctor --report"),
                    "Seatbelt has refused uv (x): mach-lookup com.apple.x");
}

LINUX_TEST(hogs_are_ended_also_when_they_leave_the_session)
{
    furnish();
    put("project/hogs.py", embedded_text(support_files, "hogs.py"));
    const char *said =
        allowed(". --memory 128M", "python3 hogs.py memory-orphan 200 | cat; echo lives");
    assert_contains(said, "memory cap of 128M: python3 was ended");
    assert_contains(said, "lives\n");
    assert_contains(allowed(". --processes 40", "! python3 hogs.py processes-loop 200"),
                    "40 processes and threads: python3 and ");
}
