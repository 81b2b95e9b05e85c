#include "wrapper/machine/linked_files.h"

#include <dirent.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/scope/environment.h"
#include "wrapper/settings/includes.h"
#include "wrapper/settings/names.h"

/* Each start pays for this, and a sandbox may have written what is read, so all work is bounded. */
enum {
    MAX_FOLDERS = 256, /* this and the next two count for each granted file or folder */
    MAX_LOOKUPS = 1024,
    MAX_BYTES = 1 << 20,
    CLONE_COST = 16, /* of a folder in a git clone, such as a plugin, whose links seldom leave it */
};

typedef struct {
    char *path;         /* real */
    const char *syntax; /* of a file that is known to load others */
    char *given;
    bool in_clone;
} Pending;

typedef struct {
    const Survey *survey;
    Facts *facts;
    Candidate pattern;
    List shown; /* real paths that have their rules */
    struct {
        Pending *items;
        size_t count;
    } queue;
    size_t folders;
    size_t lookups;
    size_t bytes;
} Walk;

static bool is_shown(const Walk *walk, const char *real)
{
    EACH(top, &walk->shown)
        if (path_within(real, *top))
            return true;
    return false;
}

static void enqueue(Walk *walk, const ResolvedPath *path, const char *syntax)
{
    const bool is_folder = path->file_id.kind == KIND_FOLDER;
    syntax = syntax ? syntax : includes_syntax(path_name(path->given));
    EACH(known, &walk->queue)
        if (text_equal(known->path, path->real))
            return;
    if (is_folder || (path->file_id.kind == KIND_FILE && syntax != NULL))
        PUSH(&walk->queue, (Pending){xstrdup(path->real), is_folder ? NULL : syntax,
                                     .given = xstrdup(path->given)});
}

/*
 * A link in an agent's state folder lies in a writable grant. It is pinned there, so the record of
 * grants alone says whether a sandbox could have made it. That does not hold for a link in a
 * project, which may have come with a clone.
 */
static bool crosses_only_own_grants(const Facts *facts, const Candidate *candidate)
{
    EACH(other, &facts->candidates)
        if (other->zone == ZONE_WRITABLE && other->origin.source != candidate->origin.source)
            EACH(link, &candidate->path.links)
                if (path_within(link->path, other->path.real))
                    return false;
    return candidate->purpose != PURPOSE_STARTUP;
}

static void grant(Walk *walk, const char *path, char *named_by)
{
    Candidate pattern = walk->pattern;
    pattern.derived_from = named_by;
    pattern.zone = ZONE_PROTECTED;
    candidates_add(walk->facts, path, pattern);
    pattern.zone = ZONE_READ_ONLY;
    Candidate *shown = candidates_add(walk->facts, path, pattern);
    shown->links_are_pinned = crosses_only_own_grants(walk->facts, shown);
}

/* `named_by` is NULL for a link. What is left off is noticed, as are the loads of a shell. */
static void follow(Walk *walk, const char *path, char *named_by, const char *syntax)
{
    if (++walk->lookups > MAX_LOOKUPS + 1)
        return;
    autoresolved target = resolve_path(path);
    const FileKind kind = target.file_id.kind;
    if (kind == KIND_SPECIAL || (kind == KIND_MISSING && named_by != NULL) ||
        path_within(walk->survey->machine->real_home, target.real) ||
        candidates_block_on_request(walk->facts, &target))
        return;
    if (walk->lookups > MAX_LOOKUPS ||
        (named_by != NULL && !is_shown(walk, target.real) &&
         name_matches(path_name(path), "*secret* *token* *credential* *passw* *private* .env*"))) {
        PUSH(&walk->facts->loaded, resolve_path(path));
        return;
    }
    bool is_within = is_shown(walk, target.real);
    EACH(link, &target.links)
        is_within = is_within && is_shown(walk, link->path);
    if (!is_within)
        grant(walk, path, named_by);
    if (kind == KIND_FILE || !is_shown(walk, target.real))
        enqueue(walk, &target, syntax);
    list_add_new(&walk->shown, target.real);
}

static void read_folder(Walk *walk, Pending folder)
{
    autofree char *dot_git = path_join(folder.path, ".git");
    const bool in_clone = folder.in_clone || access(dot_git, F_OK) == 0;
    walk->folders += folder.in_clone ? CLONE_COST : 1;
    DIR *listing = opendir(folder.path);
    for (const struct dirent *entry; listing != NULL && (entry = readdir(listing)) != NULL;) {
        if (name_matches(entry->d_name, ". .. .git node_modules"))
            continue;
        autofree char *path = path_join(folder.path, entry->d_name);
        autofree char *given = path_join(folder.given, entry->d_name);
        struct stat status;
        const int type = entry->d_type == DT_UNKNOWN && lstat(path, &status) == 0
                             ? (int)IFTODT(status.st_mode)
                             : entry->d_type;
        const char *syntax =
            type == DT_REG && !folder.in_clone ? includes_syntax(entry->d_name) : NULL;
        if (type == DT_LNK)
            follow(walk, given, NULL, NULL);
        else if ((type == DT_DIR || syntax != NULL) && walk->queue.count < MAX_LOOKUPS)
            PUSH(&walk->queue, (Pending){steal(&path), syntax, steal(&given), in_clone});
    }
    if (listing != NULL)
        closedir(listing);
}

/* Tools differ in whether a relative path starts beside a link or beside its target. */
static void read_file(Walk *walk, Pending file)
{
    size_t length = 0;
    autofree char *text = file_read(file.path, MAX_BYTES - walk->bytes, &length);
    autolist named = text ? includes_find(file.syntax, text) : (List){0};
    walk->bytes += length;
    for (size_t i = 0; i < named.count && i < MAX_LOOKUPS; i++) {
        autofree char *path =
            environment_expand(&(Entry){0}, named.items[i], &walk->survey->machine->path_variables);
        const char *wildcard = path ? strchr(path, '*') : NULL;
        if (path == NULL || (wildcard != NULL && strchr(wildcard, '/') != NULL))
            continue;
        autolist paths = {0};
        const char *const beside[] = {file.given, file.path};
        for (size_t j = 0; j < COUNT(beside); j++) {
            autofree char *folder = path_parent(beside[j]);
            autofree char *joined = path_join(folder, path);
            paths_add_matching(&paths, joined, wildcard);
        }
        const bool may_be_folder = *path == '/' && walk->pattern.purpose == PURPOSE_STARTUP;
        struct stat status;
        EACH(match, &paths)
            if (stat(*match, &status) == 0 && (may_be_folder || S_ISREG(status.st_mode)))
                follow(walk, *match, file.path, file.syntax);
    }
}

static void walk_from(const Survey *survey, Facts *facts, Candidate top)
{
    Walk walk = {survey, facts,
                 .pattern = {.purpose = top.purpose, .origin = top.origin, .need = NEED_IF_HIDDEN}};
    if (top.zone == ZONE_PROTECTED && top.path.links.count > 0)
        grant(&walk, top.path.given, NULL);
    list_add(&walk.shown, top.path.real);
    enqueue(&walk, &top.path, NULL);
    for (size_t i = 0; i < walk.queue.count; i++) {
        const Pending next = walk.queue.items[i];
        if (next.syntax != NULL)
            read_file(&walk, next);
        else if (walk.folders < MAX_FOLDERS)
            read_folder(&walk, next);
    }
    EACH(pending, &walk.queue) {
        free(pending->path);
        free(pending->given);
    }
    free(walk.queue.items);
    list_free(&walk.shown);
}

static bool is_agents(const Survey *survey, const Candidate *candidate)
{
    return candidate->zone == ZONE_PROTECTED &&
           (candidate->purpose == PURPOSE_RUNS_OUTSIDE ||
            (candidate->purpose == PURPOSE_STATE && candidate->path.file_id.kind == KIND_FILE)) &&
           candidate->origin.source != NULL &&
           config_agent_of(survey->config, candidate->origin) != NULL;
}

void survey_linked_files(const Survey *survey, Facts *facts)
{
    const size_t count = facts->candidates.count;
    for (size_t i = 0; i < count; i++) {
        const Candidate top = facts->candidates.items[i];
        const bool is_startup =
            top.zone == ZONE_READ_ONLY && top.purpose == PURPOSE_STARTUP && !top.is_record;
        if (top.path.file_id.inode != 0 && (is_startup || is_agents(survey, &top)) &&
            !path_within(survey->machine->real_home, top.path.real) &&
            !candidates_block_on_request(facts, &top.path))
            walk_from(survey, facts, top);
    }
}
