#include "banner/checklist.h"

#include "banner/page.h"
#include "base/text.h"
#include "tests/support/test.h"
#include "wrapper/policy/secret_files.h"

/* Each row is drawn as ESC [ ROW H ESC [ 2K and its text. */
static size_t check_rows(const char *bytes, CardSize size)
{
    autolist pieces = list_split(bytes, "\033");
    size_t rows = 0;
    size_t cursors = 0;
    EACH(piece, &pieces) {
        if (!text_starts(*piece, "[2K")) {
            assert_int_equal(strspn(*piece, "[0123456789HJm"), strlen(*piece));
            continue;
        }
        assert_in_range(++rows, 1, size.rows);
        assert_in_range(page_cells(*piece + strlen("[2K")), 0, size.columns);
        cursors += text_starts(*piece, "[2K> ");
    }
    return cursors;
}

TEST(the_cursor_is_in_view_and_nothing_leaves_the_window)
{
    static const char *const headings[] = {"Short:", "A heading that is long enough to be wrapped "
                                                     "several times in a narrow window:"};
    static const char *const parts[] = {"a", "日本語", "\033[2J", "\xff", "\u202e", "long/path/"};
    size_t fitting = 0;
    for (int round = 0; round < 300; round++) {
        autochecklist list = {.listening = true};
        for (size_t count = 1 + test_random(60); list.count < count;) {
            Buffer label = {0};
            for (size_t length = 1 + test_random(1 + test_random(60)); length > 0; length--)
                buffer_add(&label, parts[test_random(COUNT(parts))]);
            const char *heading = headings[list.count / 7 % 2];
            PUSH(&list,
                 (CheckItem){heading, buffer_finish(&label),
                             .note = test_random(4) ? NULL : "a sandbox could have chosen it"});
        }
        for (int move = 0; move < 5; move++) {
            const CardSize size = {1 + test_random(30), 1 + test_random(100)};
            checklist_move(&list, (long)test_random(41) - 20);
            bool fits;
            autofree char *bytes = checklist_render(&list, size, false, &fits);
            assert_int_equal(check_rows(bytes, size), fits);
            fitting += fits;
        }
    }
    assert_in_range(fitting, 700, 1499);
}

TEST(literal_keys_look_secret_and_lookups_do_not)
{
    const char *const secret[] = {"export OPENAI_API_KEY=\"abcdef123456\"",
                                  "a\r\nDB_PASSWORD='hunter22'\r\n",
                                  "set -gx GH_TOKEN abcdef123456",
                                  "X=ghp_abcdefgh1234567890",
                                  "export DATABASE_URL=postgres://me:pw@db/x",
                                  "//registry.test/:_authToken=abcdef123456",
                                  "-----BEGIN OPENSSH PRIVATE KEY-----"};
    const char *const plain[] = {"alias ll='ls -l'",
                                 "export GH_TOKEN=$(gh auth token)",
                                 "export SSH_KEY=~/.ssh/id_ed25519",
                                 "export SSH_AUTH_SOCK=\"$XDG_RUNTIME_DIR/agent\"",
                                 "export KEYTIMEOUT=1; local token=\"\"",
                                 "alias t=task-runner-for-the-team",
                                 "git clone https://example.test:8443/a@b"};
    for (size_t i = 0; i < COUNT(secret); i++)
        if (!text_looks_secret(secret[i]))
            fail_msg("missed: %s", secret[i]);
    for (size_t i = 0; i < COUNT(plain); i++)
        if (text_looks_secret(plain[i]))
            fail_msg("mistaken: %s", plain[i]);
}
