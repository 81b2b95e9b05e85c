/* Whatever a sandbox writes into its copy, the real file stays valid and gains no command. */
#include "base/text.h"
#include "tests/support/fuzz.h"
#include "wrapper/git/allowlist.h"
#include "wrapper/git/judge.h"

const char *const fuzz_pieces[] = {"\n",
                                   "\n",
                                   "\n",
                                   "\r\n",
                                   "\r",
                                   " ",
                                   "=",
                                   "\"",
                                   "\\",
                                   "\\\n",
                                   "\\n",
                                   "#",
                                   ";",
                                   "[",
                                   "]",
                                   "[core]\n",
                                   "[user]\n",
                                   "[remote \"origin\"]\n",
                                   "[remote \"b\"]\n",
                                   "[branch \"main\"]\n",
                                   "[branch \"a\\\"]\"]\n",
                                   "[Remote.B]\n",
                                   "[submodule \"s\"]\n",
                                   "name=",
                                   "pager=",
                                   "url=",
                                   "fetch=",
                                   "remote=",
                                   "merge=",
                                   "description=",
                                   "update=",
                                   "refs/heads/a",
                                   "https://h.example/a",
                                   "ext::a",
                                   "./a",
                                   "origin",
                                   "b",
                                   "!a",
                                   "+refs/heads/*:refs/remotes/b/*",
                                   "\377",
                                   NULL};

static const char real[] =
    "[core]\n\trepositoryformatversion = 0\n\tpager = mine ; why\n"
    "[remote \"origin\"]\n\turl = https://h.example/o\n[user]\n\tname = a\\\n b";

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    autofree char *text = xstrndup((const char *)bytes, length);
    autokeys wanted = {0};
    autokeys before = {0};
    autokeys after = {0};
    autokeys redirecting = {0};
    autoedit edit = git_edit_begin(real);
    if (!git_keys_read(text, &wanted) ||
        !git_allowlist_apply(&(GitPlace){.git_folder = "/p/.git"}, &wanted, &edit, &redirecting))
        return 0;
    REQUIRE(git_keys_read(real, &before) && git_keys_read(edit.text.data, &after));
    autokeys changes = git_keys_changes(&before, &after);
    EACH(key, &changes)
        REQUIRE(git_keys_have(&wanted, key) && !text_equal(key->name, "remote.origin.url"));
    autolist settings = git_config_parse(edit.text.data);
    EACH(setting, &settings)
        REQUIRE(git_setting_is_harmless(*setting) || text_equal(*setting, "core.pager=mine"));
    return 0;
}
