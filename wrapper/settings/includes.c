#include "wrapper/settings/includes.h"

#include "base/text.h"
#include "wrapper/settings/names.h"
#include "wrapper/settings/scan.h"

#define SEPARATORS " \t\r(),=+^;"
#define IMPORTS "@" /* Markdown for agents: @PATH, anywhere but in code */

/* A syntax is the marks that start a comment, a space, and the words that a path follows. */
static const struct {
    const char *names;
    const char *syntax;
} files[] = {
    {"*vimrc .exrc init.vim init.lua",
     "\"- source so luafile dofile loadfile rtp runtimepath *.rtp:prepend *.rtp:append"},
    {"*tmux.conf", "# source source-file"},
    {"*screenrc *tigrc", "# source"},
    {"*nanorc *inputrc", "# include $include"},
    {".emacs .emacs.el init.el early-init.el", "; load load-file load-path org-babel-load-file"},
    {"CLAUDE.md AGENTS.md GEMINI.md", IMPORTS},
};

const char *includes_syntax(const char *name)
{
    for (size_t i = 0; i < COUNT(files); i++)
        if (name_matches(name, files[i].names))
            return files[i].syntax;
    return NULL;
}

/* Reads a word, in which a backslash keeps a space. Options and wrapping calls are passed over. */
static char *read_path(const char *at)
{
    for (;;) {
        at += strspn(at, SEPARATORS);
        const bool is_quoted = is_one_of(*at, "\"'");
        const char *ends = !is_quoted ? SEPARATORS "\"'" : *at++ == '"' ? "\"" : "'";
        autobuffer word = {0};
        for (; *at != '\0' && !is_one_of(*at, ends); at++) {
            at += text_starts(at, "\\ ");
            buffer_append(&word, at, 1);
        }
        if (word.length == 0 || is_quoted ||
            !name_matches(word.data, "-* *expand expand-file-name"))
            return buffer_finish(&word);
    }
}

static void find_directives(const char *syntax, const char *line, List *paths)
{
    const size_t marks = strcspn(syntax, " ");
    line += strspn(line, BLANKS);
    if (memchr(syntax, *line, marks) != NULL)
        return;
    while (*(line += strspn(line, SEPARATORS "\"'")) != '\0') {
        autofree char *word = xstrndup(line, strcspn(line, SEPARATORS "\"'"));
        line += strlen(word);
        autofree char *path = name_matches(word, syntax + marks + 1) ? read_path(line) : NULL;
        if (path != NULL && *path != '\0')
            list_add_new(paths, path);
    }
}

static void find_imports(const char *line, List *paths)
{
    bool in_code = false;
    for (const char *at = line; *at != '\0'; at++) {
        in_code ^= *at == '`';
        if (in_code || *at != '@' || (at > line && !is_one_of(at[-1], BLANKS)))
            continue;
        autofree char *path = read_path(at + 1);
        if (*path != '\0')
            list_take(paths, text_before(path, "."));
    }
}

List includes_find(const char *syntax, const char *text)
{
    List paths = {0};
    autolist lines = list_split(text_without_bom(text), "\n");
    bool in_code = false;
    EACH(line, &lines) {
        if (!text_equal(syntax, IMPORTS))
            find_directives(syntax, *line, &paths);
        else if (text_starts(*line + strspn(*line, BLANKS), "```"))
            in_code = !in_code;
        else if (!in_code)
            find_imports(*line, &paths);
    }
    return paths;
}
