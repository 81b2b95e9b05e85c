#include "base/text.h"
#include "tests/support/test.h"
#include "wrapper/settings/clean.h"
#include "wrapper/settings/includes.h"
#include "wrapper/settings/value.h"

static Cleaned clean(const char *syntax, const char *text, bool online)
{
    const Audience audience = {&(List){(char *[]){"PASSED=1"}, 1}, online};
    return settings_clean(syntax, text, strlen(text), &audience);
}

static const char *without_header(const char *text)
{
    while (*text == '#')
        text = strchr(text, '\n') + 1;
    return text;
}

/* Syntax, original and copy. */
static const char *const cases[][3] = {
    {"npmrc", "\xef\xbb\xbfignore-scripts = true ; X\r\n\"_auth\\u0054oken\"=X\r'_password'=X\n",
     "ignore-scripts=true\n"},
    {"npmrc", "//h.example/:_authToken=X\n//h.example/:always-auth=true\n//u:X@h.example/:a=true\n",
     "//h.example/:always-auth=true\n"},
    {"npmrc", "@auth0:registry=\"https:\\/\\/u:X\\u0040h.example/\"\nmin-release-age=7\nX\nfund\n",
     "@auth0:registry=https://h.example/\nmin-release-age=7\n"},
    {"npmrc",
     "key=\"-----BEGIN PRIVATE KEY-----\\nX\"\nmine=X\nnew-switch=false\nomit[]=dev\notp=123\n",
     "new-switch=false\nomit[]=dev\n"},
    {"npmrc", "//h.example/:_authToken=${PASSED}\n_auth=${OTHER}\n_password=${PASSED:-X}\n",
     "//h.example/:_authToken=${PASSED}\n"},
    {"npmrc", "registry=k3J9x0Qm7Zp2Lw8V/t/a\nfund=false\n", "fund=false\n"},
    {"npmrc", "cache=/home/me/c\nignore-scripts\nhttps-proxy=http://u:X@p.example:8080\n",
     "ignore-scripts=true\nhttps-proxy=http://p.example:8080\n"},
    {"ini",
     "[global]\nExtra_Index_URL:\n  https://X@a.example\n# X\n\n\thttps://u:X@b.example/s\nproxy = u:X@p:1\n",
     "[global]\nExtra_Index_URL = \n    https://a.example\n    https://b.example/s\nproxy = p:1\n"},
    {"ini", "[global]\nproxy = X@\nindex-url = a\n  X@;b\npre = true\n", "[global]\npre = true\n"},
    {"ini", "[global]\nmine = a\n  timeout = X\ntimeout = 60\n", "[global]\ntimeout = 60\n"},
    {"yarnrc",
     "\"//h.example/:_authToken\" \"X\"\n--install.ignore-scripts true # X\nemail: \"a@b.example\"\n",
     "--install.ignore-scripts true\nemail \"a@b.example\"\n"},
    {"env",
     "GOPROXY=https://u:X,X@a.example|https://X@b.example,direct\nGOAUTH=X\nGOFLAGS=-mod=mod\n",
     "GOPROXY=https://a.example|https://b.example,direct\nGOFLAGS=-mod=mod\n"},
    {"env", "GOFLAGS=-ldflags=-X=main.token=X\n", ""},
    {"properties",
     "a\\\n  Password : X\\\n X=true\norg.gradle.jvmargs -Xmx2g -XX:+HeapDumpOnOutOfMemoryError\n",
     "org.gradle.jvmargs=-Xmx2g -XX:+HeapDumpOnOutOfMemoryError\n"},
    {"toml",
     "registries.auth = {index = \"sparse+https://X@a.example/\", \"\\u0074oken\" = '''\nX'''}\n",
     "[registries]\n[registries.auth]\nindex = \"sparse+https://a.example/\"\n"},
    {"toml",
     "[alias]\nb = ['build', # X\n]\np = ['publish', '--token', 'X']\n[env]\nMODE = {value = 'X', force = true}\n",
     "[alias]\nb = [\"build\"]\n"},
    {"toml",
     "[[index]]\nurl = \"\"\"https://u:\\\n  X@a.example\"\"\"\ndefault = true\n[pypi-token]\nmirror = 'X'\n",
     "index = [{url = \"https://a.example\", default = true}]\n"},
    {"toml",
     "exclude-newer = 2026-01-01T00:00:00Z\n[install.scopes]\na = 'https://u:X@a.example'\n",
     "exclude-newer = 2026-01-01T00:00:00Z\n[install]\n[install.scopes]\na = \"https://a.example\"\n"},
    {"mise",
     "[tools]\nvault-token = '1'\n[env]\nA = 'b'\nAPI_KEY = {value = 'X'}\nDB = 'pg://u:X@h/d'\n",
     "[tools]\nvault-token = \"1\"\n[env]\nA = \"b\"\nDB = \"pg://h/d\"\n"},
    {"yaml",
     "---\nnpmScopes: {a: {\"npmAuthToken\":X, npmRegistryServer: 'https://a.example'}}\nenableScripts: false\n",
     "npmScopes:\n  a:\n    npmRegistryServer: \"https://a.example\"\nenableScripts: false\n"},
    {"yaml",
     "npmAuthIdent: >-\n  X\n  X\nchannels:\n- https://a.example/t/X/b # X\n- defaults\nproxy_servers:\n  https: u:X@p:1\n",
     "channels:\n  - https://a.example/b\n  - defaults\nproxy_servers:\n  https: p:1\n"},
    {"yaml",
     "BUNDLE_A__REGISTRY: X\nBUNDLE_MIRROR__HTTPS://RUBYGEMS__ORG/: \"https://X@a.example\"\n",
     "BUNDLE_MIRROR__HTTPS://RUBYGEMS__ORG/: \"https://a.example\"\n"},
    {"xml", "<?xml?><settings><servers><server><id>X</id></server></servers></settings>",
     "<settings></settings>\n"},
    {"xml",
     "<s><mirror><url>https://u:X&#64;a.example</url></mirror><profile><properties><a>X</a></properties></profile></s>",
     "<s>\n  <mirror>\n    <url>https://a.example</url>\n  </mirror>\n</s>\n"},
    {"xml",
     "<c><packageSources><add key='a' value='https://X@a.example'/></packageSources><config><add key='http_proxy.password' value='X'/></config></c>",
     "<c>\n  <packageSources>\n    <add key=\"a\" value=\"https://a.example\"></add>\n  </packageSources>\n</c>\n"},
    {"json", "{\"config\": {\"github-oauth\": {\"github.com\": \"X\"}}}", "{\n}\n"},
};

TEST(a_copy_has_the_settings_and_no_credential_in_any_spelling)
{
    for (size_t i = 0; i < COUNT(cases); i++) {
        autocleaned cleaned = clean(cases[i][0], cases[i][1], true);
        if (cleaned.text == NULL)
            fail_msg("line %zu of %s", cleaned.line, cases[i][1]);
        assert_string_equal(without_header(cleaned.text), cases[i][2]);
    }
}

TEST(what_is_in_doubt_is_withheld_with_its_line)
{
    const char *const doubts[][2] = {
        {"yaml", "a: 1\nb: &x c\n"},       {"yaml", "a: b\n  c\n"},
        {"yaml", "a: 1\n---\nb: 2\n"},     {"yaml", "a: 1\nb: \"c\n d\""},
        {"yaml", "a: 1\n? b\n: c\n"},      {"toml", "a = 1\na = 2\n"},
        {"toml", "a = 1\nb = c\n"},        {"ini", "[a]\nb\n"},
        {"npmrc", "a=1\nb\xe2\x80\xa8=2"}, {"yarnrc", "a:\"\"\n  b c\n"},
        {"xml", "\n<!DOCTYPE a><a/>"},     {"npmrc", "a=1\nb='[\"c\"]'"}};
    for (size_t i = 0; i < COUNT(doubts); i++) {
        autocleaned cleaned = clean(doubts[i][0], doubts[i][1], true);
        assert_null(cleaned.text);
        assert_int_equal(cleaned.line, 2);
    }
    autocleaned wide = settings_clean("npmrc",
                                      "\xff\xfe"
                                      "a\0=\0",
                                      6, &(Audience){0});
    assert_null(wide.text);
}

TEST(a_url_loses_its_credentials_and_keeps_its_host)
{
    const char *const urls[][2] = {
        {"https://me@corp.example:p@ss@h.example/a", "https://h.example/a"},
        {"https://u:pa/s#s?@h.example/a", "https://h.example/a"},
        {"https://abc/def@h.example/a", "https://h.example/a"},
        {"https://h.example/a?token=X#X", "https://h.example/a"},
        {"https://h.example/1aB2cD3eF4gH/me/", "https://h.example/withheld/me/"},
        {"https://h.example/F/a/auth/X/npm", "https://h.example/F/a/auth/withheld/npm"},
        {"https://h.example/o/_packaging/feed@Local/npm/", NULL},
        {"https://h.example/api/v4/projects/1234567/packages/npm/@scope", NULL},
        {"https://john.doe:2024/X@h.example/a", "https://h.example/a"},
        {"https://h.example/o/0b5f1c2e-77aa-4f0e-9d55-3c1a2b4d6e8f/_packaging/design-tokens/",
         NULL},
        {"ssh://git@h.example/index.git", NULL},
        {"http://[::1]:4873/", NULL},
        {"file:///srv/wheels", NULL}};
    for (size_t i = 0; i < COUNT(urls); i++)
        assert_made(value_clean(urls[i][0], true), urls[i][1] ? urls[i][1] : urls[i][0]);
    assert_null(value_clean("https://u:pass word@h.example", true));
    assert_null(value_clean("https://u%3Apass%40h.example", true));
    assert_null(value_clean("user:password", true));
}

/* Now and then 16 random letters do read like words. */
TEST(a_generated_token_in_a_path_is_found)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    size_t missed = 0;
    for (int round = 0; round < 2000; round++) {
        char token[33] = "";
        for (size_t i = 0; i + 1 < sizeof token; i++)
            token[i] = letters[test_random(sizeof letters - 1)];
        assert_true(value_looks_random(token, strlen(token)));
        missed += !value_looks_random(token, 16);
    }
    assert_in_range(missed, 0, 10);
}

#define CERTIFICATE "-----BEGIN CERTIFICATE-----\nMIIk3J9x0Qm7+p2/w8V=\n-----END CERTIFICATE-----\n"

TEST(certificates_are_kept_but_nothing_passes_with_them)
{
    autofree char *kept = value_clean(CERTIFICATE CERTIFICATE, false);
    assert_string_equal(kept, CERTIFICATE CERTIFICATE);
    assert_null(value_clean(CERTIFICATE "https://u:X@h.example", false));
    assert_null(value_clean("-----BEGIN CERTIFICATE----- k3J9x0Qm7Zp2Lw8V", false));
}

TEST(a_proxy_applies_only_under_an_open_network)
{
    autocleaned cleaned = clean("npmrc", "proxy=http://p.example\nnoproxy=a\n", false);
    assert_string_equal(without_header(cleaned.text), "noproxy=a\n");
}

TEST(the_copy_names_the_unknown_settings_that_it_lacks)
{
    autocleaned cleaned = clean("npmrc", "mine=X\nnpm_1aB2cD3eF4gH5iJ==\n", true);
    assert_true(text_ends(cleaned.text, "might be secret: mine\n"));
}

TEST(what_a_configuration_loads_is_found)
{
    const char *const files[][3] = {
        {".vimrc", "\" so a\nif 1 | so b\\ c | endif\nset rtp+=~/d,e\n", "b c|~/d"},
        {"init.lua", "-- dofile('a')\ndofile(vim.fn.expand(\"~/b\"))\n", "~/b"},
        {".tmux.conf", "if-shell true 'source-file -q ~/a'\r\n", "~/a"},
        {"init.el", "(load (expand-file-name \"~/a.el\"))", "~/a.el"},
        {"CLAUDE.md", "@a.md me@b `@c`\n```\n@d\n```\n- see @~/e.md.\n", "a.md|~/e.md"}};
    for (size_t i = 0; i < COUNT(files); i++) {
        autolist paths = includes_find(includes_syntax(files[i][0]), files[i][1]);
        assert_made(list_join(&paths, "|"), files[i][2]);
    }
}
