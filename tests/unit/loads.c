/* Finding what startup files load, in the layouts that frameworks and dotfiles folders have. */
#include "shellrc/loads.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tests/support/test.h"

typedef struct {
    const char *needed;   /* besides the first file, which is the startup file */
    const char *files[8]; /* "PATH", "PATH:TEXT", or "PATH:->TARGET" */
} Case;

static void create(const char *home, const char *file)
{
    autofree char *name = xstrndup(file, strcspn(file, ":"));
    autofree char *path = path_join(home, name);
    const char *text = file + strlen(name) + (file[strlen(name)] == ':');
    if (text_starts(text, "->"))
        assert_int_equal(symlink(text + strlen("->"), path), 0);
    else
        assert_true(file_save(path, text, true));
}

static char *needed_by(ShellFamily family, const char *const *files)
{
    char made[] = "/tmp/a [home].XXXXXX";
    autofree char *home = file_real_path(mkdtemp(made));
    for (const char *const *file = files; *file != NULL; file++)
        create(home, *file);
    autolist environment = {0};
    list_set(&environment, "HOME", home);
    list_take(&environment, xasprintf("XDG_CACHE_HOME=%s/.cache/own", home));
    AUTO(loads_free) Loads loads = loads_find(family, &environment, false);
    assert_true(file_remove_tree(home));
    assert_int_equal(loads.named_by.count, loads.needed.count);

    autolist names = {0};
    autofree char *first = xstrndup(files[0], strcspn(files[0], ":"));
    EACH(path, &loads.needed)
        if (path_below(*path, home) && !text_equal(path_rest(*path, home), first))
            list_add(&names, path_rest(*path, home));
    list_sort(&names);
    return list_join(&names, " ");
}

static void check(ShellFamily family, const Case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        autofree char *found = needed_by(family, cases[i].files);
        if (!text_equal(found, cases[i].needed))
            fail_msg("\"%s\" and not \"%s\" for %s", found, cases[i].needed, cases[i].files[0]);
    }
}

TEST(loads_that_can_be_followed_need_only_their_files)
{
    static const Case cases[] = {
        {"d/a",
         {".bashrc:\xef\xbb\xbf"
          "D=~/d\r\n. \"${D?}/a\"\r\n",
          "d/a", "d/other"}},
        {".a .b", {".bashrc:for f in ~/.{a,b,c}; do [ -r \"$f\" ] && . \"$f\"; done", ".a", ".b"}},
        {".a .b",
         {".bashrc:l=(\n ~/.a\n)\nl+=(~/.b)\nfor f in \"${l[@]}\"; do . $f; done", ".a", ".b"}},
        {"a/x b/x", {".bashrc:if t; then D=~/a; else D=~/b; fi; . $D/x", "a/x", "b/x"}},
        {"b/x", {".bashrc:D=~/a; D=~/b; . $D/x", "a/x", "b/x"}},
        {".a .b",
         {".bashrc:try() { [ -f $1 ] && . $1; }\nfunction all\n{\n for f; do try $f; done\n}\n"
          "all ~/.a ~/.b",
          ".a", ".b"}},
        {"d/a d/lib/b",
         {".bashrc:. ~/d/a", "d/a:. \"$(dirname \"${BASH_SOURCE[0]}\")/lib/b\"", "d/lib/b",
          "d/other"}},
        {"d/sys/a",
         {".bashrc:->d/run/rc", "d/sys/a",
          "d/run/rc:R=$(which readlink); S=$($R -f \"$BASH_SOURCE\")\n. $(dirname $(dirname $S))/sys/a"}},
        {"d/a", {".bashrc:cd ~/d; . ./a; cd -", "d/a"}},
        {"d/a.sh", {".bashrc:L=\"$HOME/d/*.sh\"; for f in $L; do . $f; done", "d/a.sh", "d/b"}},
        {"d/a.sh",
         {".bashrc:find ~/d -maxdepth 1 -name '*.sh' | while read -r f; do . $f; done", "d/a.sh"}},
        {".rc.host",
         {".bashrc:. ~/.rc.$(hostname); . ~/$NAME; . ~/.$NAME", ".rc.host", ".other", "other"}},
        {".colors .env",
         {".bashrc:eval \"$(dircolors -b ~/.colors)\"; . <(cat ~/.env); T=$(cat ~/.token)",
          ".colors", ".env", ".token"}},
        {".nvm/nvm.sh",
         {".bashrc:nvm() {\n  . ~/.nvm/nvm.sh\n}\ngo() { . ~/code/$1/env; }", ".nvm/nvm.sh",
          "code/a/env"}},
        {"", {".bashrc:. $XDG_CACHE_HOME/planted", ".cache/own/planted:. ~/private", "private"}},
    };
    check(SHELL_BASH, cases, COUNT(cases));
}

TEST(a_folder_whose_loads_cannot_be_followed_is_needed_whole)
{
    static const Case cases[] = {
        {".f",
         {".zshrc:F=~/.f; . $F/init", ".f/init:for p ($(list)) source $F/plugins/$p/init",
          ".f/plugins/a/init"}},
        {".f .frc",
         {".zshrc:. ~/.f/init", ".frc",
          ".f/init:load() {\n  zstyle -s a b c\n}\nROOT=${0:A:h}\nsource ~/.frc"}},
        {".f", {".zshrc:. ~/.f/init", ".f/init:fpath=(~/.f/functions $fpath)", ".f/functions/a"}},
        {".f", {".zshrc:. ~/.f/init", ".f/init:zsh ~/.f/tools/check"}},
        {".f", {".zshrc:. ~/.f/init", ".f/init:. \"$(pick)\""}},
        {".d",
         {".zshrc:typeset -U all; all=(~/.d/**/*.zsh)\nfor f in ${(M)all:#*/path.zsh}; do . $f; done",
          ".d/a/b.zsh"}},
        {".f .f/mine",
         {".zshrc:. ~/.f/init", ".f/init:. ~/.f/mine; . ~/.f/$x", "own", ".f/mine:->../own"}},
        {".config/init",
         {".zshrc:. ~/.config/init", ".config/init:. \"$(pick)\"; . ~/.config/$x/rc",
          ".config/a/rc"}},
        {".antigen", {".zshrc:antigen apply", ".antigen/init.zsh"}},
        {".zim .zimrc",
         {".zshrc:ZIM_HOME=~/.zim; . $ZIM_HOME/zimfw.zsh init", ".zimrc", ".zim/zimfw.zsh"}},
    };
    check(SHELL_ZSH, cases, COUNT(cases));
}

TEST(fish_has_forms_of_its_own)
{
#define FISH ".config/fish/config.fish:"
    static const Case cases[] = {
        {".a .b",
         {FISH "set -l all ~/.a\nset -a all ~/.b\nfor f in $all\n  test -f $f; and source $f\nend",
          ".a", ".b"}},
        {"d/a d/b", {FISH "source ~/d/a", "d/a:source (path dirname (status filename))/b", "d/b"}},
        {".a",
         {FISH "function try -a file\n  if test -f $file\n    source $file\n  end\nend\ntry ~/.a",
          ".a"}},
        {".a .b", {FISH "bass source ~/.a; cat ~/.b | source", ".a", ".b"}},
        {"d", {FISH "set -p fish_function_path ~/d", "d/a.fish"}},
    };
    check(SHELL_FISH, cases, COUNT(cases));
}

TEST(a_hostile_file_takes_bounded_time_and_hides_no_later_load)
{
    static const char *const lines[] = {
        "f() { . $1; f $1$1; f $1; }\nf ~/x\n", "A={a,b}$A$A; . ~/$A\n", ". ~/d/*/*/*\n",
        "A=$A$A/x; B=${A%%*a*a*a*a*a*b}\n",     "a=($a $a ~/x)\n",       "g() {\n",
        "A=${0:A}${0:A}$(realpath ~)\n",        "a() { . x; }; "};
    for (size_t i = 0; i < COUNT(lines); i++) {
        autobuffer file = {0};
        buffer_add(&file, "hostile:");
        while (file.length < 700000)
            buffer_add(&file, lines[i]);
        const int64_t start = clock_milliseconds();
        assert_made(needed_by(SHELL_ZSH, (const char *[]){".zshrc:. ~/hostile; . ~/later",
                                                          file.data, "later", NULL}),
                    "hostile later");
        assert_true(clock_milliseconds() - start < 10000);
    }
}
