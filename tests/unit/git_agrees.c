/* Generated configurations, read and changed by us, and read by `git config` itself. */
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "tests/support/test.h"
#include "wrapper/git/allowlist.h"
#include "wrapper/machine/machine.h"

static const char *const headers[] = {"[core]",
                                      "[user]",
                                      "[User]",
                                      "[remote \"origin\"]",
                                      "[remote \"b\"]",
                                      "[remote.B]",
                                      "[branch \"a\\\"b\\\\\"]",
                                      "[branch  \"main\"] ",
                                      "[submodule \"a.b\"]"};
static const char *const names[] = {"name",   "NAME",  "email",       "pager",  "url",  "fetch",
                                    "remote", "merge", "description", "update", "prune"};
static const char *const values[] = {"a",
                                     "origin",
                                     "https://h.example/a",
                                     "refs/heads/a",
                                     "true",
                                     "\"a ; b\"",
                                     " # c",
                                     "\\\n",
                                     "\\n[core]pager=x",
                                     "\\\"",
                                     "\\\\",
                                     "\" \"",
                                     "\xc3\xbc",
                                     "+refs/heads/*:refs/remotes/b/*",
                                     "[core]",
                                     "\\t",
                                     "\"\\\r\nx\""};
static const char *const noise[] = {"\"", "\\", "]", "[", "\\q", "=", ";", "."};

#define PICK(array) (array)[test_random(COUNT(array))]

static char *generate(void)
{
    Buffer text = {0};
    buffer_add(&text, test_random(10) == 0 ? "\xef\xbb\xbf" : "");
    for (size_t line = 0, count = 1 + test_random(12); line < count; line++) {
        if (line == 0 || test_random(3) == 0)
            buffer_printf(&text, "%s%s", PICK(headers), test_random(4) ? "\n\t" : "");
        buffer_printf(&text, "%s%s", PICK(names), test_random(12) ? " = " : "");
        for (size_t i = text_ends(text.data, " ") ? 1 + test_random(5) / 3 : 0; i > 0; i--)
            buffer_add(&text, test_random(60) ? PICK(values) : PICK(noise));
        buffer_add(&text, test_random(6) ? "\n" : "\r\n");
    }
    return buffer_finish(&text);
}

static bool read_with_git(const char *text, GitKeys *keys)
{
    autoclose int input = scratch_open();
    autoclose int output = scratch_open();
    autolist command = {0};
    list_take(&command, find_program("git", getenv("PATH"), "/"));
    LIST_ADD(&command, "config", "--file", "-", "--list", "--null");
    assert_true(file_write_all(input, text, strlen(text)) && lseek(input, 0, SEEK_SET) == 0);
    const int status =
        process_wait(process_start(&(Process){&command, .descriptors = {input, output}}));
    size_t length = 0;
    lseek(output, 0, SEEK_SET);
    autofree char *bytes = file_read_descriptor(output, 1 << 20, &length);
    for (char *entry = bytes; entry < bytes + length; entry += strlen(entry) + 1) {
        autofree char *name = xstrndup(entry, strcspn(entry, "\n"));
        autofree char *value =
            strchr(entry, '\n') ? xasprintf("=%s", strchr(entry, '\n') + 1) : xstrdup("");
        git_keys_add_value(keys, name, value);
    }
    git_keys_sort(keys);
    return status == 0;
}

static bool assert_agreement(const char *text)
{
    autokeys ours = {0};
    autokeys gits = {0};
    const bool is_valid = git_keys_read(text, &ours);
    if (is_valid != read_with_git(text, &gits) || (is_valid && !git_keys_equal(&ours, &gits)))
        fail_msg("git reads this differently:\n%s", text);
    return is_valid;
}

TEST(git_reads_what_we_read_and_what_we_carry_over)
{
    size_t carried = 0;
    for (int round = 0; round < 300; round++) {
        autofree char *real = generate();
        autofree char *inside = generate();
        autokeys wanted = {0};
        autokeys redirecting = {0};
        autoedit edit = git_edit_begin(real);
        if (!assert_agreement(real) || !assert_agreement(inside))
            continue;
        assert_true(git_keys_read(inside, &wanted));
        assert_true(git_allowlist_apply(&(GitPlace){.git_folder = "/p/.git"}, &wanted, &edit,
                                        &redirecting));
        autofree char *tidy = git_edit_tidy(edit.text.data);
        assert_true(assert_agreement(edit.text.data) && assert_agreement(tidy));
        carried += edit.writes.count > 0;
    }
    assert_true(carried > 50);
}
