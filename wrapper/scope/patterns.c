#include "wrapper/scope/patterns.h"

#include <fnmatch.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/set.h"
#include "base/text.h"

#define WILDCARDS "*?[\\"

/* A sandbox cannot move a match into one of these, because the folders above it are pinned. */
const char *const pruned_folders[] = {".git", "node_modules", "site-packages", NULL};

/* The longest run of plain characters that comes before any bracket or backslash. */
static const char *find_literal(const char *glob)
{
    const char *best = glob;
    size_t longest = 0;
    for (const char *at = glob; *at != '\0' && *at != '[' && *at != '\\';) {
        const size_t length = strcspn(at, WILDCARDS);
        best = length > longest ? at : best;
        longest = MAX(longest, length);
        at += MAX(length, 1);
    }
    autofree char *literal = xstrndup(best, longest);
    return intern(literal);
}

void patterns_add(Patterns *patterns, const char *text, const char *root, Origin origin)
{
    Pattern pattern = {intern(text), intern(root), origin, .is_exception = *text == '!',
                       .only_folders = text_ends(text, "/")};
    autofree char *body = text_before(text + pattern.is_exception, "/");
    pattern.is_anchored = strchr(body, '/') != NULL;
    pattern.glob = intern(body + (text_starts(body, "./") ? 2 : *body == '/'));
    const char *slash = strrchr(pattern.glob, '/');
    pattern.literal = find_literal(slash ? slash + 1 : pattern.glob);
    PUSH(patterns, pattern);
}

static const char *after_slash(const char *text)
{
    const char *slash = strchr(text, '/');
    return slash ? slash + 1 : NULL;
}

static bool first_names_match(const char *glob, const char *path)
{
    autofree char *wanted = xstrndup(glob, strcspn(glob, "/"));
    autofree char *name = xstrndup(path, strcspn(path, "/"));
    return fnmatch(wanted, name, 0) == 0;
}

/* Only the latest "**" is ever retried, so hostile paths cannot make this slow. */
static bool path_matches(const char *glob, const char *path)
{
    const char *retry_glob = NULL;
    const char *retry_path = NULL;
    while (path != NULL) {
        if (text_equal(glob, "**"))
            return true;
        if (glob != NULL && text_starts(glob, "**/")) {
            retry_glob = glob = after_slash(glob);
            retry_path = path;
        } else if (glob != NULL && first_names_match(glob, path)) {
            glob = after_slash(glob);
            path = after_slash(path);
        } else if (retry_glob != NULL && (retry_path = after_slash(retry_path)) != NULL) {
            glob = retry_glob;
            path = retry_path;
        } else {
            return false;
        }
    }
    return glob == NULL;
}

static bool matches(const Pattern *pattern, const char *path, const char *name, bool is_folder)
{
    if (strstr(name, pattern->literal) == NULL || (pattern->only_folders && !is_folder) ||
        !path_below(path, pattern->root))
        return false;
    return pattern->is_anchored ? path_matches(pattern->glob, path_rest(path, pattern->root))
                                : fnmatch(pattern->glob, name, 0) == 0;
}

bool pattern_yields_to(const Pattern *pattern, const Pattern *later)
{
    const Layer layer = pattern->origin.layer;
    const Layer other = later->origin.layer;
    return later > pattern && later->is_exception &&
           (layer == other || !(layer_only_tightens(layer) || layer_only_tightens(other)));
}

const Pattern *patterns_match(const Patterns *patterns, const char *path, bool is_folder)
{
    const char *name = path_name(path);
    EACH(pattern, patterns) {
        bool blocks = !pattern->is_exception && matches(pattern, path, name, is_folder);
        for (const Pattern *later = pattern; blocks && later < patterns->items + patterns->count;
             later++)
            blocks = !pattern_yields_to(pattern, later) || !matches(later, path, name, is_folder);
        if (blocks)
            return pattern;
    }
    return NULL;
}

bool patterns_prune(const Patterns *patterns, const char *name)
{
    const char *const *pruned = pruned_folders;
    while (*pruned != NULL && !text_equal(*pruned, name))
        pruned++;
    EACH(pattern, patterns)
        if (*pruned != NULL && !pattern->is_exception && pattern->is_anchored &&
            strstr(pattern->glob, name) != NULL)
            return false;
    return *pruned != NULL;
}

const Pattern *patterns_cover(const Patterns *patterns, const char *path, bool is_folder)
{
    const Pattern *found = NULL;
    autofree char *at = xstrdup(path);
    for (; !text_equal(at, "/"); path_ascend(at), is_folder = true) {
        if (found != NULL && path_below(at, found->root) && patterns_prune(patterns, path_name(at)))
            found = NULL;
        const Pattern *here = patterns_match(patterns, at, is_folder);
        found = here ? here : found;
    }
    return found;
}

static void add_plain(Buffer *regex, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        buffer_printf(regex, strchr(".^$*+?()[]{}|\\", text[i]) ? "\\%c" : "%c", text[i]);
}

/* The length of the bracket expression at the start of `glob`, or 0 if it is never closed. */
static size_t bracket_length(const char *glob)
{
    const char *at = glob + 1 + (glob[1] == '!' || glob[1] == '^');
    for (at += *at == ']'; *at != '\0' && *at != ']'; at++)
        if (text_starts(at, "[:") && strstr(at, ":]") != NULL)
            at = strstr(at, ":]") + 1;
    return *at == ']' ? (size_t)(at + 1 - glob) : 0;
}

char *pattern_to_regex(const Pattern *pattern)
{
    Buffer regex = {0};
    buffer_add(&regex, "^");
    add_plain(&regex, pattern->root, strlen(pattern->root));
    buffer_add(&regex, pattern->is_anchored ? "/" : "/(.*/)?");
    for (const char *at = pattern->glob; *at != '\0'; at++) {
        const bool starts_name = at == pattern->glob || at[-1] == '/';
        const size_t bracket = *at == '[' ? bracket_length(at) : 0;
        if (starts_name && text_starts(at, "**/")) {
            buffer_add(&regex, "(.*/)?");
            at += 2;
        } else if (*at == '*' || *at == '?') {
            buffer_add(&regex, *at == '*' ? "[^/]*" : "[^/]");
        } else if (bracket > 0) {
            buffer_printf(&regex, "[%c%.*s", at[1] == '!' ? '^' : at[1], (int)bracket - 2, at + 2);
            at += bracket - 1;
        } else {
            at += *at == '\\' && at[1] != '\0';
            add_plain(&regex, at, 1);
        }
    }
    buffer_add(&regex, pattern->only_folders ? "/" : "(/|$)");
    return buffer_finish(&regex);
}
