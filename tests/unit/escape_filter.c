#include "pty/escape_filter.h"

#include <stdlib.h>
#include <string.h>

#include "tests/support/test.h"

static char *sift(EscapeFilter *filter, const char *text)
{
    filter->options.hostname = "here";
    filter->options.mark = "[m] ";
    filter->options.folder = "/a";
    Buffer output = {0};
    escape_filter_run(filter, text, strlen(text), &output);
    return buffer_finish(&output);
}

static char *undo_of(const EscapeFilter *filter)
{
    Buffer undo = {0};
    modes_undo(&filter->modes, &undo);
    return buffer_finish(&undo);
}

TEST(ordinary_output_passes_byte_for_byte)
{
    const char *const passing[] = {
        "text\t\b\a\r\n Büro ✜ 🙂 \xe9t\xe9 ",
        "\033[1;38:2::1:2:3m\033[m\033[2J\033[5;5H\0337\0338\033(0\033M",
        "\033[?1000;1006h\033[?2004h\033[?2026h",
        "\033[>1u\033[?u\033[<u\033[>4;2m\033[6n\033[c\033[>0q\033[?2026$p\033[2 q\033[18t\033[8;20;21t",
        "\033]8;;https://a.test/ü\033\\a\033]8;;\033\\",
        "\033]133;A\a\033]633;D;0\a\033]9;done\a\033]9;4;1;50\a\033]777;notify;a;b\a\033]99;;hi\033\\",
        "\033]11;?\a\033]4;1;rgb:1/2/3\033\\\033]104\a\033]112\a",
        "\033]7;file://here/a\a\033]7;file:///a\a\033]7;file:///%61/\a\033]7;kitty-shell-cwd://here/a\a",
        "\033P0;1q#0;2;0;0;0~~\n-\033\\",
        "\033_Ga=T,f=100,t=d;AAAA\033\\\033_Ga=d\033\\",
        "\033]1337;File=name=YQ==;inline=1:AAAA\a",
        "\033P$qm\033\\\033P+q544e\033\\",
        "\033[22;0t\033[23;0t",
        "\033]2;[m] a\a"};
    for (size_t i = 0; i < COUNT(passing); i++)
        assert_made(sift(&(EscapeFilter){0}, passing[i]), passing[i]);
}

static void note(void *context, Hazard hazard)
{
    *(unsigned *)context |= 1U << hazard;
}

TEST(each_hazard_is_dropped_whole_and_named)
{
    const char *const dropped[HAZARD_COUNT][12] = {
        [HAZARD_CLIPBOARD] = {"\033]52;c;YQ==\a", "\033]52;c;?\033\\",
                              "\033]5522;type=read;Lg==\033\\", "\033]1337;Copy=:YQ==\a",
                              "\033[?1;5522h"},
        [HAZARD_REMOTE_CONTROL] = {"\033P@kitty-cmd{}\033\\", "\033]1337;OpenURL=:YQ==\a",
                                   "\033]9;7;calc\a", "\033]7;file://leak.test/a\a",
                                   "\033]7;file:///a/deep\a", "\033]7;file:///a%2fdeep\a",
                                   "\033]7;file:///a%00/b\a", "\033]7;file:///a/link/..\a",
                                   "\033]7;kitty-shell-cwd:///%61\a", "\033]7;file:///b\a",
                                   "\033]633;E;ls\a"},
        [HAZARD_FILE] = {"\033]5113;ac=send\033\\", "\033_Ga=T,t=f;L2E=\033\\",
                         "\033_Gt=d,t=t;L2E=\033\\", "\033]1337;File=name=YQ==:AAAA\a",
                         "\033]1337;File=inline=1;inline=0:AA\a"},
        [HAZARD_PASSTHROUGH] = {"\033Ptmux;\033\033]52;c;YQ==\a\033\\", "\033P1000p%begin\n\033\\"},
        [HAZARD_REPORT] = {"\005", "\033[21t", "\033[020t", "\033[22;21t", "\033[1;1;1;1;1;1*y",
                           "\033P$q;ls\033\\", "\033GQ\b"},
        [HAZARD_PRINTING] = {"\033[5i", "\033[?5i", "\033[i"},
        [HAZARD_GRAMMAR] = {"\xc2\x9b", "\x9d", "\033%@", "\033[?2l", "\033[4294967317t",
                            "\033[2?1t"},
        [HAZARD_UNKNOWN] = {"\033]50;?\a", "\033]052;c;YQ==\a", "\033]21;a=?\a", "\033]4;1;$(a)\a",
                            "\033^a\033\\", "\033P0;1|17/6c73\033\\"},
    };
    for (Hazard hazard = 0; hazard < HAZARD_COUNT; hazard++) {
        for (const char *const *text = dropped[hazard]; *text != NULL; text++) {
            unsigned seen = 0;
            autofree char *framed = xasprintf("a%sb", *text);
            assert_made(sift(&(EscapeFilter){.on_drop = note, .context = &seen}, framed),
                        strchr(*text, '\b') ? "aQ\bb" : "ab");
            assert_true(seen & 1U << hazard);
        }
    }
}

TEST(the_clipboard_can_be_enabled_and_a_title_keeps_its_mark)
{
    assert_made(sift(&(EscapeFilter){.options.clipboard = true}, "\033]52;c;YQ==\a\033[5i"),
                "\033]52;c;YQ==\a");
    assert_made(sift(&(EscapeFilter){0}, "\033]0;a\a\033]2;\033\\\033kb\033\\\033[23;0t"),
                "\033]0;[m] a\a\033]2;[m] \033\\\033k[m] b\033\\");
}

TEST(nothing_hides_in_a_string_that_passes)
{
    assert_made(
        sift(
            &(EscapeFilter){0},
            "\033P=1s\305\23552;c;aGk=\033\\\033[62;0\"p\033]1337;MultipartFile=inline=1;x=:;inline=0\a"),
        "");
    assert_made(sift(&(EscapeFilter){0}, "\033Pq\305\235\005~\033\\"), "\033Pq~\033\\");
    assert_made(sift(&(EscapeFilter){0}, "\033]1337;File=inline=1;x=:;inline=0:aGk=\a"),
                "\033]1337;File=inline=1;x=:inline=0aGk=\a");
}

TEST(an_endless_sequence_costs_no_memory)
{
    const char *const starts[] = {"\033]52;c;", "\033]0;", "\033[", "\033P", "\033 "};
    static char filler[1 << 16];
    for (size_t i = 0; i < COUNT(starts); i++) {
        memset(filler, i == 4 ? ' ' : '1', sizeof filler - 1);
        EscapeFilter filter = {0};
        assert_made(sift(&filter, starts[i]), "");
        for (int round = 0; round < 16; round++)
            assert_made(sift(&filter, filler), "");
        assert_made(sift(&filter, "\033[mok"), "\033[mok");
    }
}

TEST(only_what_is_left_on_is_undone)
{
    const char *const cases[][2] = {
        {"plain \033[1;31mtext\033[m\033]0;title\a\033[?25l\033[?25h", ""},
        {"\033[?1049h\033[?1002;1006h", "\033[?1049l\033[?1002l\033[?1006l"},
        {"\033[?1047h\033[?1049l", ""},
        {"\033[31m\033=\033(0\033[22;0t", "\033[0m\033[23;0t\033>\033(B"},
        {"\033[>1u\033[?1049h\033[>3u\033[>3u", "\033[<2u\033[?1049l\033[<1u"},
        {"\033[>1u\033[<9u\033[>4;2m", "\033[>4m"},
        {"\033[?2004h\033c", ""},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        EscapeFilter filter = {0};
        free(sift(&filter, cases[i][0]));
        assert_made(undo_of(&filter), cases[i][1]);
        free(sift(&filter, cases[i][1]));
        assert_made(undo_of(&filter), "");
    }
}
