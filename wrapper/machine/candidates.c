#include "wrapper/machine/candidates.h"

#include <dirent.h>
#include <glob.h>

#include "base/file.h"
#include "base/path.h"
#include "shellrc/words.h"
#include "wrapper/machine/resolve.h"

enum {
    MAX_LINKS_IN_A_FOLDER = 256
};

Candidate *candidates_add(Facts *facts, const char *path, Candidate pattern)
{
    pattern.path = resolve_path(path);
    pattern.derived_from = xstrdup(pattern.derived_from);
    PUSH(&facts->candidates, pattern);
    return &facts->candidates.items[facts->candidates.count - 1];
}

void candidate_mark_unexamined(Candidate *candidate, int error)
{
    candidate->path.file_id.kind = KIND_UNKNOWN;
    candidate->path.error = error;
}

void candidate_mark_to_create(Candidate *candidate)
{
    candidate->path.file_id = (FileId){KIND_FOLDER, .to_create = true};
}

void candidates_repeat_under(Facts *facts, const char *from, const char *to)
{
    const size_t count = facts->candidates.count;
    for (size_t i = 0; i < count; i++) {
        const Candidate candidate = facts->candidates.items[i];
        if (!zone_restricts(candidate.zone) || !path_below(candidate.path.real, from) ||
            (path_below(to, from) && path_within(candidate.path.real, to)))
            continue;
        autofree char *path = path_join(to, path_rest(candidate.path.real, from));
        if (access(path, F_OK) == 0)
            candidates_add(facts, path, candidate);
    }
}

bool candidates_block_on_request(const Facts *facts, const ResolvedPath *path)
{
    EACH(candidate, &facts->candidates)
        if (candidate->purpose == PURPOSE_BLOCK &&
            resolved_path_crosses(path, candidate->path.real))
            return true;
    return false;
}

void paths_add_matching(List *paths, const char *path, const char *wildcard)
{
    if (path == NULL)
        return;
    if (wildcard == NULL) {
        list_add_new(paths, path);
        return;
    }
    autofree char *head = xstrndup(path, strlen(path) - strlen(wildcard));
    autofree char *escaped = words_escape(head);
    autofree char *wanted = xasprintf("%s%s", escaped, wildcard);
    glob_t matches = {0};
    if (glob(wanted, 0, NULL, &matches) == 0)
        for (size_t i = 0; i < matches.gl_pathc; i++)
            list_add_new(paths, matches.gl_pathv[i]);
    globfree(&matches);
}

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

void candidates_add_link_targets(Facts *facts, const char *folder, Candidate pattern, int depth)
{
    autolist links = folder_list(folder, DT_LNK);
    for (size_t i = 0; i < links.count && i < MAX_LINKS_IN_A_FOLDER; i++) {
        autofree char *path = path_join(folder, links.items[i]);
        if (pattern.purpose != PURPOSE_PROGRAM || is_program(path))
            candidates_add(facts, path, pattern);
    }
    if (depth == 0)
        return;
    autolist folders = folder_list(folder, DT_DIR);
    EACH(name, &folders) {
        autofree char *path = path_join(folder, *name);
        candidates_add_link_targets(facts, path, pattern, depth - 1);
    }
}

void candidates_add_program_folder(const Machine *machine, Facts *facts, const char *path,
                                   Candidate pattern)
{
    const ResolvedPath *resolved = &candidates_add(facts, path, pattern)->path;
    pattern.need = NEED_IF_HIDDEN;
    if (resolved->file_id.kind == KIND_FOLDER && path_below(resolved->real, machine->real_home))
        candidates_add_link_targets(facts, path, pattern, 0);
}
