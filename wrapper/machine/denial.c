#include "wrapper/machine/denial.h"

#include <fnmatch.h>

#include "base/path.h"
#include "base/text.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/scope/private_data.h"

/* Many programs try these files, and work well without them. */
static const char *const routine_reads[] = {
    "*/.npmrc",        "*/.yarnrc*",   "*/.netrc",   "*/.curlrc",  "*/.wgetrc",
    "*/.editorconfig", "*/.*_history", "*/.viminfo", "*/.lesshst", "*.zwc"};
static const char *const routine_writes[] = {"*/__pycache__*", "*.pyc*",       "*/.zcompdump*",
                                             "*/.*_history*",  "*/.viminf*",   "*/.lesshs*",
                                             "*/.pyenv-shim",  "*/.wget-hsts", "*/.git/config"};

/* Tools look for these in each folder above the project. All dot files count too. */
static const char *const searched_upwards[] = {".*",
                                               "node_modules",
                                               "package*.json",
                                               "*.lock*",
                                               "*-lock.*",
                                               "pnpm-workspace.yaml",
                                               "[tj]sconfig*.json",
                                               "*.config.*",
                                               "*.toml",
                                               "go.mod",
                                               "go.work",
                                               "setup.cfg",
                                               "tox.ini",
                                               "pytest.ini",
                                               "conftest.py",
                                               "Gemfile",
                                               "pom.xml",
                                               "settings.gradle*",
                                               "compile_*",
                                               "[Mm]akefile",
                                               "[Jj]ustfile",
                                               "CLAUDE*.md",
                                               "AGENTS*.md",
                                               "GEMINI.md",
                                               "HEAD",
                                               "objects",
                                               "refs",
                                               "tags",
                                               "browserslist",
                                               "deno.json*",
                                               "lerna.json",
                                               "rust-toolchain",
                                               "Directory.*"};

static bool matches_any(const char *path, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], path, 0) == 0)
            return true;
    return false;
}

bool denial_judge(const Scope *scope, const char *path, bool writes, Denial *denial)
{
    autoresolved resolved = resolve_path(path);
    const Zone zone = scope_decide(scope, resolved.real).zone;
    autofree char *kept =
        scope->restricts_missing ? NULL : private_data_locate(scope, resolved.real);
    if (kept != NULL ? writes || access(kept, F_OK) == 0 : zone == ZONE_PRIVATE)
        return false;
    if (writes ? zone_is_writable(zone) : zone_is_readable(zone))
        return false;

    /* `mkdir -p` tries to create each existing folder above the new one. */
    if (writes && resolved.file_id.kind == KIND_FOLDER)
        return false;
    /* Many programs look into every folder above their own. */
    const bool is_above = !writes && path_within(scope->folder, resolved.real);
    if (is_above || (writes ? matches_any(resolved.real, routine_writes, COUNT(routine_writes))
                            : matches_any(resolved.real, routine_reads, COUNT(routine_reads))))
        return false;
    autofree char *existing = writes && resolved.file_id.kind == KIND_MISSING
                                  ? path_parent(resolved.real)
                                  : xstrdup(resolved.real);
    const bool is_absent =
        resolved.file_id.kind == KIND_SPECIAL || access(existing, writes ? W_OK : R_OK) != 0;
    if (is_absent && zone != ZONE_BLOCKED)
        return false;

    const bool grantable = !zone_restricts(zone) && !path_within(scope->home, existing);
    *denial = (Denial){steal(&resolved.real), grantable ? steal(&existing) : NULL, xstrdup(path),
                       writes, .is_absent = is_absent};
    return true;
}

bool denial_of_stat_matters(const Scope *scope, const char *path)
{
    autoresolved resolved = resolve_path(path);
    autofree char *parent = path_parent(resolved.real);
    if (scope_decide(scope, resolved.real).zone == ZONE_BLOCKED)
        return !zone_is_readable(scope_decide(scope, parent).zone);
    EACH(rule, &scope->rules)
        if (!zone_restricts(rule->zone) && path_within(rule->path, resolved.real))
            return false;
    const char *rest =
        resolved.real + (path_below(resolved.real, scope->home) ? strlen(scope->home) : 0);
    return strstr(rest, "/.") == NULL;
}

bool denial_is_probe(const Scope *scope, const char *path)
{
    autofree char *first = xstrdup(path);
    autofree char *folder = path_parent(path);
    for (; !path_within(scope->folder, folder); path_ascend(folder))
        path_ascend(first);
    /* A dot file in home is some tool's own, and is missed if that tool needs it. */
    const bool is_tools = text_equal(folder, scope->home) && *path_name(first) == '.' &&
                          !text_equal(path_name(first), ".git");
    return !is_tools && matches_any(path_name(first), searched_upwards, COUNT(searched_upwards));
}

bool denial_deserves_card(const Scope *scope, const Denial *denial)
{
    return denial->grant != NULL && !denial->is_probe && path_below(denial->path, scope->home) &&
           strstr(denial->path + strlen(scope->home), "/.") == NULL &&
           verdict_hides(scope_decide(scope, denial->path));
}

void denial_free(Denial *denial)
{
    free(denial->path);
    free(denial->grant);
    free(denial->asked);
}
