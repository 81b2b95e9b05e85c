#include "wrapper/policy/secret_files.h"

#include <dirent.h>
#include <fnmatch.h>
#include <regex.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

/* A sandbox may have filled the project, so the search is bounded. */
enum {
    MAX_ENTRIES = 20000,
    MAX_FOUND = 500,
    MAX_BYTES = 256 << 10,
    MAX_LINE_BYTES = 400
};

static const char *const secret_words[] = {
    "*secret*", "*token*",     "*credential*",       "*passw*",       "*private*", "*api[-_]key*",
    "*apikey*", "*[/._-]keys", "*[/._-]keys[/._-]*", "*[/._-]creds*", "*/.env",    "*/.env.*"};

#define SECRET_NAME                                                                                \
    "(token|secret|passw(or)?d|passphrase|_pass|_pat|api_?key|_key|_auth|credentials?)"
#define LITERAL "[\"']?[^][[:space:]\"'$`(){}~/<%][^[:space:]\"'$`]{5}"

static const char secret_line[] = SECRET_NAME
    "[0-9]*(_[a-z0-9]+)?\"? ?[=:] ?" LITERAL
    "|(^|[ \t])(set( +-[a-z-]+)+|setenv) +[a-z0-9_]*" SECRET_NAME " +" LITERAL
    "|(^|[^a-z0-9])(gh[pousr]_|github_pat_|glpat-|sk-|sk_live_|xox[abps]-|npm_|hf_|AKIA|AIza)"
    "[a-z0-9_-]{6,}[0-9][a-z0-9_-]{6}"
    "|PRIVATE KEY-----|://[^/:@ $]+:[^/@ $]+@|Bearer [a-z0-9._-]{12}";

/* The first match decides. */
static const struct {
    const char *pattern;
    enum {
        NEVER,
        ALWAYS,
        BY_TEXT
    } verdict;
} project_names[] = {
    {"*example*", NEVER},
    {"*sample*", NEVER},
    {"*template*", NEVER},
    {"*.dist", NEVER},
    {"*.defaults", NEVER},
    {"*.schema", NEVER},
    {"*.tpl", NEVER},
    {"*.tmpl", NEVER},
    {"*.d.ts", NEVER},
    {".env", ALWAYS},
    {".env.*", ALWAYS},
    {".dev.vars", ALWAYS},
    {".secrets", ALWAYS},
    {"secrets.json", ALWAYS},
    {"secrets.toml", ALWAYS},
    {"secrets.y*ml", ALWAYS},
    {"credentials.json", ALWAYS},
    {"master.key", ALWAYS},
    {".netrc", ALWAYS},
    {".git-credentials", ALWAYS},
    {"id_rsa", ALWAYS},
    {"id_ecdsa", ALWAYS},
    {"id_ed25519", ALWAYS},
    {"*.p12", ALWAYS},
    {"*.pfx", ALWAYS},
    {"*.env", BY_TEXT},
    {".envrc*", BY_TEXT},
    {".npmrc", BY_TEXT},
    {".pypirc", BY_TEXT},
    {"*.pem", BY_TEXT},
    {"*.key", BY_TEXT},
    {"*.tfvars", BY_TEXT},
    {"*service*account*.json", BY_TEXT},
};

/* Other people's code and what is built from it. Hidden folders are passed over too. */
static const char *const pruned[] = {"node_modules", "vendor",     "target",   "build",
                                     "dist",         "venv",       "testdata", "fixtures",
                                     "__pycache__",  "third_party"};

bool text_looks_secret(const char *text)
{
    static regex_t pattern;
    static bool compiled;
    if (!compiled && regcomp(&pattern, secret_line, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return true;
    compiled = true;
    autolist lines = list_split(text, "\r\n");
    EACH(line, &lines) {
        autofree char *start = xstrndup(*line, MIN(strlen(*line), MAX_LINE_BYTES));
        if (regexec(&pattern, start, 0, NULL, 0) == 0)
            return true;
    }
    return false;
}

static bool file_looks_secret(const char *path)
{
    autofree char *text = file_read(path, MAX_BYTES, NULL);
    return text ? text_looks_secret(text) : errno == EFBIG;
}

bool script_looks_secret(const char *path, const char *name)
{
    for (size_t i = 0; i < COUNT(secret_words); i++)
        if (fnmatch(secret_words[i], name, FNM_CASEFOLD) == 0)
            return true;
    return file_looks_secret(path);
}

static void add_if_secret(const char *folder, const char *name, List *paths)
{
    size_t row = 0;
    while (row < COUNT(project_names) && fnmatch(project_names[row].pattern, name, 0) != 0)
        row++;
    if (row == COUNT(project_names) || project_names[row].verdict == NEVER)
        return;
    /* A link is left out: a sandbox could aim it at something that must stay readable. */
    autofree char *path = path_join(folder, name);
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        (project_names[row].verdict == ALWAYS || file_looks_secret(path)))
        list_add_new(paths, path);
}

static void search(const char *folder, size_t *entries, List *subfolders, List *paths)
{
    const int fd = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *stream = fd >= 0 ? fdopendir(fd) : NULL;
    if (stream == NULL)
        return;
    for (const struct dirent *entry; ++*entries < MAX_ENTRIES && paths->count < MAX_FOUND &&
                                     (entry = readdir(stream)) != NULL;) {
        if (entry->d_type != DT_DIR)
            add_if_secret(folder, entry->d_name, paths);
        if ((entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) && *entry->d_name != '.' &&
            !TEXT_AMONG(entry->d_name, pruned))
            list_take(subfolders, path_join(folder, entry->d_name));
    }
    closedir(stream);
}

/* Level by level, so that the limits cut off the deepest files. */
void secret_files_find(const char *folder, int depth, List *paths)
{
    autolist level = {0};
    size_t entries = 0;
    for (list_add(&level, folder); depth >= 0; depth--) {
        List next = {0};
        for (size_t i = 0; i < level.count && entries < MAX_ENTRIES; i++)
            search(level.items[i], &entries, &next, paths);
        list_free(&level);
        level = next;
    }
}
