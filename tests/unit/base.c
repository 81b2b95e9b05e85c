#include <stdlib.h>
#include <string.h>

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "tests/support/test.h"

TEST(containment_respects_name_boundaries)
{
    assert_true(path_within("/a/b", "/a") && path_within("/a", "/a") && path_within("/a", "/"));
    assert_false(path_within("/ab", "/a") || path_below("/a", "/a") || path_within("/", "/a"));
    assert_made(path_abbreviate("/home/me/x", "/home/me"), "~/x");
    assert_made(path_abbreviate("/home/meg", "/home/me"), "/home/meg");
}

TEST(paths_are_cleaned)
{
    assert_made(path_clean("//a/./b/../c/"), "/a/c");
    assert_made(path_clean("/../.."), "/");
    assert_made(path_parent("/a"), "/");
    assert_made(path_join("/", "a"), "/a");
}

TEST(escaped_text_keeps_letters_and_spells_out_controls)
{
    assert_made(text_escape("Büro 日本"), "Büro 日本");
    assert_made(text_escape("\033[2J\n\xc2\x9b\xff\xc0\xaf"),
                "\\x1b[2J\\x0a\\u009b\\xff\\xc0\\xaf");
    assert_made(text_escape("\xed\xa0\x80"), "\\xed\\xa0\\x80");
}

TEST(any_bytes_become_valid_text_without_controls)
{
    for (int round = 0; round < 20000; round++) {
        char bytes[8] = "";
        for (size_t i = 0; i + 1 < sizeof bytes; i++)
            bytes[i] = (char)(1 + test_random(255));
        autofree char *shown = text_escape(bytes);
        uint32_t character = 0;
        for (const char *next = shown; *next != '\0';) {
            const size_t length = text_decode(next, &character);
            assert_true(length > 0 && character >= 0x20 && (character < 0x7f || character > 0x9f));
            next += length;
        }
    }
}

TEST(shell_words_are_quoted_when_they_must_be)
{
    assert_made(text_shell_word("~/a-b/c.d"), "~/a-b/c.d");
    assert_made(text_shell_word("~/it's $x"), "~/'it'\\''s $x'");
    assert_made(text_shell_word(""), "''");
}

TEST(a_growing_list_stays_terminated)
{
    autolist list = {0};
    for (size_t i = 1; i < 100; i++) {
        list_add(&list, "item");
        assert_null(list.items[i]);
    }
}

TEST(the_language_follows_gettexts_rules)
{
    const char *const cases[][2] = {
        {"", "en"},
        {"LANG=de_CH.UTF-8", "de"},
        {"LANG=de_DE LC_MESSAGES=en_GB", "en"},
        {"LANG=en_US LC_MESSAGES=en_US LC_ALL=de", "de"},
        {"LANG=de_DE LC_ALL=", "de"},
        {"LANG=fr_FR LANGUAGE=fr:de:en", "de"},
        {"LANG=C LANGUAGE=de", "en"},
        {"LANG=den_CA", "en"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        autolist environment = list_split(cases[i][0], " ");
        assert_string_equal(catalogue_language(&environment), cases[i][1]);
    }
}
