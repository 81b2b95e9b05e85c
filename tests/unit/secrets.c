/* Where a key is put in, and that no split of a reply lets a part of it through. */
#include "tests/support/test.h"
#include "wrapper/gate/rewriter.h"

#define KEY "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"
#define FAKE "0123456789012345678901234567890123456789"

static const Credentials *credentials(void)
{
    static Credentials all;
    assert_true(all.count > 0 || credentials_add(&all, "a.test " FAKE " " KEY));
    return &all;
}

TEST(only_a_placeholder_that_is_the_whole_credential_becomes_the_key)
{
    assert_made(credentials_put_in(credentials(), "authorization: bearer " FAKE),
                "authorization: bearer " KEY);
    assert_made(credentials_put_in(credentials(), "PRIVATE-TOKEN: " FAKE), "PRIVATE-TOKEN: " KEY);
    const char *const unchanged[] = {"User-Agent: " FAKE,
                                     "Authorization: Bearer a-fresh-login",
                                     "Authorization: Bearer  " FAKE,
                                     "X-Api-Key: AAAA " FAKE,
                                     "X-Api-Key: " FAKE "x",
                                     "Authorization: Basic " FAKE};
    for (size_t i = 0; i < COUNT(unchanged); i++)
        assert_null(credentials_put_in(credentials(), unchanged[i]));
}

TEST(an_echo_that_is_split_anywhere_comes_back_as_the_placeholder)
{
    const char *reply = "HTTP/1.1 200 OK\r\n\r\n<" KEY "><" KEY;
    for (size_t split = 0; split <= strlen(reply); split++) {
        autorewriter rewriter = {credentials(), .target = credentials()->items[0].host};
        buffer_add(&rewriter.request.in, "GET / HTTP/1.1\r\nHost: a.test\r\n\r\n");
        rewriter_run(&rewriter);
        buffer_append(&rewriter.response.in, reply, split);
        rewriter_run(&rewriter);
        buffer_add(&rewriter.response.in, reply + split);
        rewriter_run(&rewriter);
        rewriter_end(&rewriter);
        assert_string_equal(rewriter.response.out.data, "HTTP/1.1 200 OK\r\n\r\n<" FAKE "><" FAKE);
    }
}

TEST(a_placeholder_keeps_the_length_and_only_the_public_prefix)
{
    const char *const keys[][2] = {{"sk-ant-api03-Zq81mVb0Xw7Lk2Pd9Rt4", "sk-ant-api03-"},
                                   {"github_pat_Zq81mVb0Xw7Lk2Pd9Rt4", "github_pat_"},
                                   {"Zq81mVb0Xw7Lk2Pd9Rt4", ""}};
    for (size_t i = 0; i < COUNT(keys); i++) {
        autofree char *placeholder = secret_placeholder("KEY", keys[i][0]);
        assert_int_equal(strlen(placeholder), strlen(keys[i][0]));
        assert_int_equal(strncmp(placeholder, keys[i][1], strlen(keys[i][1])), 0);
        assert_lacks(placeholder, "Zq8");
    }
}
