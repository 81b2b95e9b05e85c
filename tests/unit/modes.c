#include "pty/modes.h"

#include <string.h>

#include "tests/support/test.h"

static char *undo_of(const Modes *modes)
{
    Buffer undo = {0};
    modes_undo(modes, &undo);
    return buffer_finish(&undo);
}

TEST(only_what_is_left_on_is_undone)
{
    const char *const cases[][2] = {
        {"plain \033[1;31mtext\033[m\033]0;title\a\033[?25l\033[?25h", ""},
        {"\033[?1049h\033[?1002;1006h", "\033[?1049l\033[?1002l\033[?1006l"},
        {"\033[?1047h\033[?1049l", ""},
        {"\033[31m\033=\033(0", "\033[0m\033>\033(B"},
        {"\033[>1u\033[?1049h\033[>3u\033[>3u", "\033[<2u\033[?1049l\033[<1u"},
        {"\033[>1u\033[<9u\033[>4;2m", "\033[>4m"},
        {"\033[?2004h\033c", ""},
        {"\033]0;unfinished", "\030\033\\"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        Modes modes = {0};
        modes_scan(&modes, cases[i][0], strlen(cases[i][0]));
        assert_made(undo_of(&modes), cases[i][1]);
    }
}

TEST(splitting_changes_nothing_and_undoing_leaves_nothing)
{
    static const char *const pieces[] = {
        "\033",        "\033[", "\033[?",    "\033[>", "1049", "1000", "25", "4",
        "99999999999", ";",     ";;;;;;;;;", "h",      "l",    "m",    "u",  "r",
        " q",          "]",     "\a",        "(",      "=",    "x"};
    for (int round = 0; round < 20000; round++) {
        autobuffer stream = {0};
        for (int i = 0; i < 24; i++)
            buffer_add(&stream, pieces[test_random(COUNT(pieces))]);
        Modes whole = {0};
        Modes split = {0};
        modes_scan(&whole, stream.data, stream.length);
        for (size_t i = 0; i < stream.length; i++)
            modes_scan(&split, stream.data + i, 1);
        autofree char *undo = undo_of(&whole);
        assert_made(undo_of(&split), undo);
        modes_scan(&whole, undo, strlen(undo));
        assert_made(undo_of(&whole), "");
    }
}
