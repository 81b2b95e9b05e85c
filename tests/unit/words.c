#include "shellrc/words.h"

#include <string.h>

#include "base/buffer.h"
#include "tests/support/test.h"

static char *read_all(const char *text)
{
    AUTO(expander_free) Expander expander = {.family = SHELL_ZSH, .file = "/h/lib/init.zsh"};
    LIST_ADD(&expander.variables, "HOME=/h", "EMPTY=", "DIR=/d");
    autolist commands = {0};
    while (*text != '\0') {
        autolist words = words_read_command(&text, &expander);
        if (words.count > 0)
            list_take(&commands, list_join(&words, "|"));
    }
    return list_join(&commands, " ; ");
}

TEST(commands_come_out_as_expanded_patterns)
{
    const char *const cases[][2] = {
        {"[ -s \"$DIR/x\" ] && \\. \"$DIR/x\" # load", "[|-s|/d/x|] ; .|/d/x"},
        {"source ~/a\\ b '~/$c'\r\n", "source|/h/a b|~/$c"},
        {". ${NONE:-${EMPTY:-$HOME}/.config}/f ${DIR:-no}", ".|/h/.config/f|/d"},
        {"X=~/y; . \"$DIR/*\"/*.sh", "X=/h/y ; .|/d/\\*/*.sh"},
        {". $(brew --prefix)/x `y`/z $NONE ${#DIR}", ".|\001/x|\001/z|\001|\001"},
        {"${DIR?} ${DIR:?not set}/x ${DIR:+yes}${NONE+no} ${EMPTY-no}.", "/d|/d/x|yes|."},
        {": ${NEW:=~/n}; $NEW", ":|/h/n ; /h/n"},
        {"${0%/*} ${0##*/} ${0#$HOME} ${0%%i*} ${0/init/x}",
         "/h/lib|init.zsh|/lib/init.zsh|/h/l|/h/lib/x.zsh"},
        {"${0:A:h} $0:h:h ${0:t:r} ${${(%):-%x}:a:h} ${BASH_SOURCE[0]:e}",
         "/h/lib|/h|init|/h/lib|zsh"},
        {"\"$(cd -- \"$(dirname \"$0\")\" >/dev/null 2>&1 && pwd)\" `basename $0`",
         "/h/lib|init.zsh"},
        {"a=(one # comment\n 'two,2') b=() *.zsh(N-.) x.(sh|zsh)",
         "a={one,two\\,2}|b=|*.zsh|x.{sh,zsh}"},
        {"$(find ~/d -name '*.sh' | sort) <(ls ~/*)", "/h/d/**/*.sh|</h/*"},
        {"cat <<E\nit's\nE\n. a\\\nb", "cat|<<E ; its ; E ; .|ab"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_made(read_all(cases[i][0]), cases[i][1]);
}

TEST(any_text_is_read_to_its_end_and_escaping_is_reversible)
{
    static const char *const pieces[] = {"$",  "${", "${A:-", "}",  "$(", ")", "\"",  "'",
                                         "\\", "\n", "`",     "~",  " ",  "*", "DIR", "#",
                                         ";",  "=(", "0",     ":h", "%",  "/"};
    for (int round = 0; round < 20000; round++) {
        autobuffer text = {0};
        for (int i = 0; i < 16; i++)
            buffer_add(&text, pieces[test_random(COUNT(pieces))]);
        autofree char *exact = xstrdup(text.data);
        autofree char *words = read_all(exact);
        assert_true(strlen(words) <= 16 * text.length);
        autofree char *escaped = words_escape(exact);
        assert_made(words_unescape(escaped), exact);
    }
}
