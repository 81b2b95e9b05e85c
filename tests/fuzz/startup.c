/* The parsers of startup files, git's files and a shell's trace, which a sandbox can write. */
#include <stdlib.h>
#include <string.h>

#include "base/mountinfo.h"
#include "base/text.h"
#include "shellrc/function.h"
#include "shellrc/trace.h"
#include "shellrc/words.h"
#include "tests/support/fuzz.h"
#include "wrapper/git/config.h"

/* clang-format off */
const char *const fuzz_pieces[] = {
    "+ . ", "source ", "-f ", "/a", "~", "$HOME", "${A:-", "}", "$(", ")", "`", "'", "\"", "\\",
    "\n", "\r", " ", ";", "#", "*", "{", "[include]", "[a \"", "]", "path = ", "\\040", "> ",
    "${", "$0", ":h", "%", "=(", "(", ",", "f() {", "function f", "end", "dirname ", "find ", NULL};
/* clang-format on */

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    autofree char *text = xstrndup((const char *)bytes, length);
    AUTO(expander_free) Expander expander = {.family = length % (SHELL_FISH + 1), .file = "/f"};
    expander_set(&expander, "HOME", "/h");
    for (const char *cursor = text; *cursor != '\0';) {
        const char *before = cursor;
        AUTO(function_free) Function function = {0};
        autolist words = function_read(&cursor, expander.family, &function)
                             ? (List){0}
                             : words_read_command(&cursor, &expander);
        EACH(word, &words) {
            autolist choices = pattern_choices(*word);
            REQUIRE(choices.count > 0 && choices.count <= PATTERN_MAX_CHOICES);
        }
        REQUIRE(cursor > before && cursor <= text + length);
    }
    autofree char *pattern = words_escape(text);
    autofree char *back = words_unescape(pattern);
    REQUIRE(text_equal(back, text));

    autolist loaded = {0};
    autolist sought = {0};
    trace_read(text, &loaded, &sought);
    EACH(path, &loaded)
        REQUIRE(**path == '/' && list_has(&sought, *path));

    autolist settings = git_config_parse(text);
    EACH(setting, &settings)
        REQUIRE(strcspn(*setting, ".") < strcspn(*setting, "=") && strchr(*setting, '=') != NULL);

    AUTO(mountinfo_free) MountInfo mounts = mountinfo_parse(text);
    EACH(mount, &mounts)
        REQUIRE(mount->count > MOUNTINFO_OPTIONS);
    return 0;
}
