/* Nothing that is stored is lost when the disk is full. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/screen.h"

#define SMALL_DISK ON_MACHINE("--size 2000000 --tmpfs ~/disk")
#define STORES "export XDG_CONFIG_HOME=~/disk/config XDG_STATE_HOME=~/disk/state;"
#define FILL "! cat /dev/zero >>~/disk/filler 2>&-"
#define NO_SPACE "no space left on the device"

/* `script` has `refused COMMAND...`, which must fail for the lack of space. */
static void on_small_disk(const char *script)
{
    put("script", script);
    put("disk/.keep", "");
    ok(STORES SMALL_DISK "sh -ec 'refused() { \"$@\" 2>~/said && exit 1; grep \"" NO_SPACE
                         "\" ~/said >/dev/null; }; . ~/script'");
}

LINUX_TEST(a_launcher_and_an_approval_stay_as_they_were)
{
    on_small_disk(
        "scopeshelf new work . --allow-host a.test; echo {} >.scopeshelf; scopeshelf trust\n"
        "cp -R ~/disk ~/before; " FILL "\n"
        "refused scopeshelf new other .\n"
        "refused env EDITOR='sed -i s/a.test/b.test/' scopeshelf edit work\n"
        "echo '{\"watch\": true}' >.scopeshelf; refused scopeshelf trust\n"
        "diff -r -x filler ~/before ~/disk\n"
        "rm ~/disk/filler; EDITOR='sed -i s/a.test/b.test/' scopeshelf edit work\n");
}

LINUX_TEST(an_edit_that_cannot_be_saved_is_kept)
{
    on_small_disk("scopeshelf new work . --allow-host a.test\n"
                  "echo 'sed -i s/a.test/b.test/ \"$1\"; " FILL "' >~/editor\n"
                  "refused env EDITOR='sh ~/editor' scopeshelf edit work\n"
                  "grep 'Your version is kept' ~/said; grep b.test ~/disk/state/scopeshelf/draft*\n"
                  "grep a.test ~/disk/config/scopeshelf/launchers/work.json\n");
}

LINUX_TEST(a_known_sandbox_starts_and_its_log_keeps_whole_lines)
{
    on_small_disk(
        "scopeshelf run . -- true; scopeshelf log --json >~/before; " FILL "\n"
        "for i in $(seq 20); do scopeshelf run . -- true; done\n"
        "test $(scopeshelf log | wc -l) -lt 42\n"
        "rm ~/disk/filler; scopeshelf run . -- false || :\n"
        "scopeshelf log --json | head -2 | cmp - ~/before; scopeshelf log | tail -1 | grep 'status 1'\n"
        "python3 -m json.tool --json-lines ~/disk/state/scopeshelf/log/*/* >/dev/null\n");
}

LINUX_TEST(a_grant_that_cannot_be_remembered_is_not_made)
{
    on_small_disk("scopeshelf run . -- true; mkdir ~/many; (cd ~/many; mkdir $(seq 100)); " FILL
                  "\n"
                  "refused scopeshelf run . ~/many/* -- touch ran; test ! -e ran\n"
                  "rm ~/disk/filler; scopeshelf run . ~/many/* -- ln -s ~/many out\n"
                  "scopeshelf run ./out -- true 2>&1 | grep 'which a sandbox can write'\n");
}

LINUX_TEST(each_shell_keeps_its_history)
{
    put("disk/.keep", "");
    put(".zshrc", "HISTSIZE=400 SAVEHIST=400\n");
    put(".bashrc", "HISTSIZE=400 HISTFILESIZE=400\n");
    static const char *const shells[][2] = {
        {"bash", "echo old%g"}, {"zsh", "echo old%g"}, {"fish", "- cmd: echo old%g\n  when: 1"}};
    for (size_t i = 0; i < COUNT(shells); i++) {
        autofree char *script = xasprintf(
            "scopeshelf new work . --shell %s </dev/null; scopeshelf shell work;"
            "file=$(find ~/disk/state -name %s_history); seq -f '%s' 399 >$file; " FILL ";"
            "echo again; scopeshelf shell work; echo kept $(grep -c 'old[0-9]*$' $file).",
            shells[i][0], shells[i][0], shells[i][1]);
        put("script", script);
        Window *window = window_open(STORES SMALL_DISK "sh ~/script");
        see(window, MARK);
        enter(window, "true");
        type(window, "exit\r");
        see(window, "again\n");
        see_raw(window, true);
        for (int line = 0; line < 5; line++)
            enter(window, "echo new");
        type(window, "exit\r");
        window_wait(window);
        autofree char *kept = xstrdup(strstr(screen(window), "kept "));
        assert_in_range(strtol(kept + strlen("kept "), NULL, 10), 390, 399);
    }
}

LINUX_TEST(undo_touches_nothing_that_it_cannot_save_first)
{
    on_small_disk(
        "mkdir -p ~/disk/config/scopeshelf; echo '{\"undo\": {\"minFree\": \"1K\"}}' >~/disk/config/scopeshelf/settings.json\n"
        "scopeshelf run . --checkpoints -- sh -c 'echo bad >file'\n"
        "echo mine >later; " FILL "\n"
        "scopeshelf undo --yes 2>~/said && exit 1; grep 'Nothing was changed' ~/said; grep bad file\n"
        "rm ~/disk/filler; scopeshelf undo --yes; grep content file; grep mine later\n");
}
