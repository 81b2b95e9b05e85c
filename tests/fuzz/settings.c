#include "base/text.h"
#include "tests/support/fuzz.h"
#include "wrapper/settings/clean.h"
#include "wrapper/settings/includes.h"

#define PASSWORD "hunter2"

const char *const fuzz_pieces[] = {"\n",
                                   "\n",
                                   "\n  ",
                                   "\r\n",
                                   " ",
                                   "=",
                                   " = ",
                                   ": ",
                                   "- ",
                                   "[",
                                   "]",
                                   "{",
                                   "}",
                                   ",",
                                   ".",
                                   "\"",
                                   "'",
                                   "\"\"\"",
                                   "\\",
                                   "\\u0041",
                                   "#",
                                   "|",
                                   "a",
                                   "url",
                                   "true",
                                   "1",
                                   "[a]\n",
                                   "url = ",
                                   "url: ",
                                   "registry=",
                                   "\"https://h.example/\"",
                                   "https://",
                                   "@",
                                   "/t/",
                                   "${A}",
                                   "<a>",
                                   "</a>",
                                   "<url>",
                                   "</url>",
                                   "<a b='c'/>",
                                   "&#65;",
                                   "source ",
                                   "\377",
                                   NULL};

static const char *without_header(const char *text)
{
    while (text_starts(text, "# "))
        text = strchr(text, '\n') + 1;
    return text;
}

static Cleaned clean(const char *syntax, const char *text, size_t length)
{
    return settings_clean(syntax, text, length, &(Audience){&(List){0}, true});
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const char *const syntaxes[] = {"npmrc", "ini",  "yarnrc", "env",  "properties",
                                           "toml",  "mise", "yaml",   "json", "xml"};
    autofree char *text = xstrndup((const char *)bytes, length);
    for (size_t i = 0; i < COUNT(syntaxes); i++) {
        autocleaned once = clean(syntaxes[i], (const char *)bytes, length);
        if (once.text == NULL)
            continue;
        /* A copy is valid in its own syntax, and has nothing more to take out. */
        autocleaned twice = clean(syntaxes[i], once.text, strlen(once.text));
        REQUIRE(twice.text != NULL);
        REQUIRE(text_equal(without_header(once.text), without_header(twice.text)));
    }
    /* Whatever stands around a URL, its password does not come through. */
    autofree char *value = xasprintf("%.*s https://u:" PASSWORD "@h.example%s",
                                     (int)strlen(text) / 2, text, text + strlen(text) / 2);
    autocleaned variable = settings_clean_variable("url", value, &(Audience){&(List){0}, true});
    REQUIRE(variable.text == NULL || strstr(text, PASSWORD) || !strstr(variable.text, PASSWORD));

    autolist loaded = includes_find(includes_syntax(".vimrc"), text);
    autolist imported = includes_find(includes_syntax("CLAUDE.md"), text);
    return 0;
}
