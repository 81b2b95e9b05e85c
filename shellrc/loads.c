#include "shellrc/loads.h"

#include <glob.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "shellrc/words.h"

/* A sandbox may have written what is read here, so all work is bounded. */
enum {
    MAX_FILES = 256,
    MAX_LOOKUPS = 1024,
    MAX_VARIABLES = 512,
    MAX_BYTES = 1 << 20,
    MAX_DEPTH = 8,
    MAX_WILDCARDS = 2,
    WILDCARD_COST = 8,
    MAX_BRACES = 2,
};

#define ZSH_ENV ". /etc/zshenv; . /etc/zsh/zshenv; . ${ZDOTDIR:-$HOME}/.zshenv;"
#define FISH_FILES ". ${XDG_CONFIG_HOME:-$HOME/.config}/fish/{conf.d/*,config}.fish"

/* The files that each shell reads at its start, as a script: without and with login. */
static const char *const startup_scripts[][2] = {
    [SHELL_OTHER] = {". $ENV", ". ~/.profile; . $ENV"},
    [SHELL_ZSH] = {ZSH_ENV ". ${ZDOTDIR:-$HOME}/.zshrc",
                   ZSH_ENV ". ${ZDOTDIR:-$HOME}/.{zprofile,zshrc,zlogin}"},
    [SHELL_BASH] = {". ~/.bashrc", ". ~/.{bash_profile,bash_login,profile}"},
    [SHELL_FISH] = {FISH_FILES, FISH_FILES},
};

static const char *const command_prefixes[] = {
    "if",     "then",  "else",    "elif",    "do",       "while",     "!",
    "{",      "and",   "or",      "not",     "begin",    "builtin",   "command",
    "export", "local", "typeset", "declare", "readonly", "zsh-defer",
};

typedef struct {
    Loads *loads;
    const char *home;
    const char *home_pattern;
    List variables;
    size_t lookups;
    size_t bytes;
    int depth;
} Scan;

static void scan_text(Scan *scan, const char *text, const char *file);

static size_t occurrences(const char *text, const char *characters)
{
    size_t count = 0;
    for (; *text != '\0'; text++)
        count += strchr(characters, *text) != NULL;
    return count;
}

static void scan_file(Scan *scan, const char *path)
{
    struct stat status;
    if (scan->loads->files.count >= MAX_FILES || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode) || !list_add_new(&scan->loads->files, path))
        return;
    if (scan->depth >= MAX_DEPTH || (scan->depth > 0 && !path_within(path, scan->home)))
        return;
    size_t length = 0;
    autofree char *text = file_read(path, MAX_BYTES - scan->bytes, &length);
    if (text == NULL)
        return;
    scan->bytes += length;
    scan->depth++;
    scan_text(scan, text, path);
    scan->depth--;
}

static void scan_matches(Scan *scan, const char *pattern)
{
    const size_t braces = occurrences(pattern, "{");
    const size_t wildcards = occurrences(pattern, "*?[");
    if (strstr(pattern, WORD_UNKNOWN) != NULL || wildcards > MAX_WILDCARDS || braces > MAX_BRACES ||
        (wildcards > 0 && strstr(pattern, scan->home_pattern) == NULL))
        return;
    const size_t alternatives = 1 + occurrences(pattern, ",");
    scan->lookups +=
        (1 + wildcards * WILDCARD_COST) * alternatives * (braces > 1 ? alternatives : 1);
    if (scan->lookups > MAX_LOOKUPS)
        return;
    glob_t matches = {0};
    if (glob(pattern, GLOB_BRACE, NULL, &matches) == 0)
        for (size_t i = 0; i < matches.gl_pathc; i++)
            if (matches.gl_pathv[i][0] == '/')
                scan_file(scan, matches.gl_pathv[i]);
    globfree(&matches);
}

/* zsh loads completions and other functions from the folders in fpath. */
static void add_function_folder(Scan *scan, const char *pattern)
{
    autofree char *path = words_unescape(pattern);
    struct stat status;
    if (path_below(path, scan->home) && scan->loads->files.count < MAX_FILES &&
        ++scan->lookups <= MAX_LOOKUPS && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        list_add_new(&scan->loads->files, path);
}

static void assign(Scan *scan, const char *name, const char *pattern, const char *file)
{
    if (scan->variables.count < MAX_VARIABLES || list_value(&scan->variables, name) != NULL)
        list_set(&scan->variables, name, pattern);
    if (*pattern != '/' || strstr(pattern, WORD_UNKNOWN) != NULL)
        return;

    autofree char *value = words_unescape(pattern);
    if (text_equal(name, "fpath+"))
        add_function_folder(scan, pattern);
    if (text_equal(name, "HISTFILE") && scan->loads->histories.count < MAX_FILES)
        list_add_new(&scan->loads->histories, value);
    if (text_equal(name, "ZDOTDIR") && text_ends(file, "zshenv")) {
        free(scan->loads->zdotdir);
        free(scan->loads->zdotdir_source);
        scan->loads->zdotdir = steal(&value);
        scan->loads->zdotdir_source = xstrdup(file);
    }
}

/* A loop's variable takes all of its values at once, as {one,two}. */
static void assign_loop(Scan *scan, const char *name, char *const *values, const char *file)
{
    autolist known = {0};
    for (; *values != NULL; values++)
        if (strstr(*values, WORD_UNKNOWN) == NULL)
            list_add(&known, *values);
    autofree char *joined = list_join(&known, ",");
    autofree char *pattern = xasprintf(known.count > 1 ? "{%s}" : "%s", joined);
    assign(scan, name, known.count > 0 ? pattern : WORD_UNKNOWN, file);
}

static bool is_prefix(const char *word)
{
    return *word == '-' || TEXT_AMONG(word, command_prefixes);
}

static void scan_command(Scan *scan, char *const *words, const char *file)
{
    for (; *words != NULL && (is_prefix(*words) || strchr(*words, '=') != NULL); words++) {
        const char *sign = strchr(*words, '=');
        if (sign != NULL) {
            autofree char *name = xstrndup(*words, (size_t)(sign - *words));
            assign(scan, name, sign + 1, file);
        }
    }
    if (words[0] == NULL || words[1] == NULL)
        return;

    if (text_equal(words[0], ".") || text_equal(words[0], "source")) {
        scan_matches(scan, words[1]);
    } else if (text_equal(words[0], "for") && text_equal(words[2], "in")) {
        assign_loop(scan, words[1], words + 3, file);
    } else if (text_equal(words[0], "set")) {
        for (words++; *words != NULL && **words == '-'; words++)
            continue;
        if (words[0] != NULL && words[1] != NULL)
            assign(scan, words[0], words[1], file);
    }
}

static void scan_text(Scan *scan, const char *text, const char *file)
{
    for (bool in_fpath = false; *text != '\0';) {
        autolist words = words_read_command(&text, &scan->variables);
        if (in_fpath) {
            EACH(word, &words)
                add_function_folder(scan, *word);
            in_fpath = text[-1] != ')';
        } else if (words.count > 0) {
            const char *last = words.items[words.count - 1];
            in_fpath =
                text[-1] == '(' && (text_equal(last, "fpath=") || text_equal(last, "fpath+="));
            scan_command(scan, words.items, file);
        }
    }
}

Loads loads_find(ShellFamily family, const List *environment, bool login)
{
    Loads loads = {0};
    autofree char *home_pattern = words_escape(list_value(environment, "HOME"));
    Scan scan = {
        .loads = &loads, .home = list_value(environment, "HOME"), .home_pattern = home_pattern};
    EACH(variable, environment)
        list_take(&scan.variables, words_escape(*variable));
    scan_text(&scan, startup_scripts[family][login], "");
    list_free(&scan.variables);
    return loads;
}

void loads_free(Loads *loads)
{
    list_free(&loads->files);
    list_free(&loads->histories);
    free(loads->zdotdir);
    free(loads->zdotdir_source);
}
