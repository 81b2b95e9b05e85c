#include "wrapper/store/taint_log.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/machine/resolve.h"

bool taint_log_read(const Machine *machine, TaintLog *taint_log, Error *error)
{
    return taint_file_read(machine->state_folder, taint_log, error);
}

static bool keeps(const TaintRecord *record, const char *path)
{
    EACH(kept, &record->kept)
        if (path_within(path, *kept))
            return true;
    return false;
}

static bool taints(const TaintRecords *records, const char *path, const char *around,
                   const char *birth)
{
    EACH(record, records)
        if (((record->prefix ? text_starts : text_equal)(around, record->path) ||
             (*birth != '\0' && text_equal(record->birth, birth))) &&
            !keeps(record, path))
            return true;
    return false;
}

static void add_sources(const TaintLog *taint_log, const char *path, const char *around,
                        List *folders)
{
    autofree char *birth = file_birth(around);
    AUTO(taint_records_free) TaintRecords archived = taint_file_search(taint_log, around, birth);
    if (taints(&taint_log->journal, path, around, birth) || taints(&archived, path, around, birth))
        list_add(folders, around);
    autofree char *parent = path_parent(around);
    if (!text_equal(parent, "/"))
        add_sources(taint_log, path, parent, folders);
}

List taint_sources(const TaintLog *taint_log, const char *path)
{
    List folders = {0};
    add_sources(taint_log, path, path, &folders);
    return folders;
}

bool taint_is_on_file(const TaintLog *taint_log, const char *path)
{
    autolist folders = taint_sources(taint_log, path);
    return folders.count > 0;
}

const Link *taint_first_link(const TaintLog *taint_log, const ResolvedPath *resolved)
{
    EACH(link, &resolved->links)
        if (taint_is_on_file(taint_log, link->path))
            return link;
    return NULL;
}

bool taint_is_on_resolved(const TaintLog *taint_log, const ResolvedPath *resolved)
{
    return taint_first_link(taint_log, resolved) != NULL ||
           taint_is_on_file(taint_log, resolved->real);
}

bool taint_is_on_path(const TaintLog *taint_log, const char *path)
{
    autoresolved resolved = resolve_path(path);
    return taint_is_on_resolved(taint_log, &resolved);
}

static bool is_recordable(const Rule *rule)
{
    return rule->zone == ZONE_WRITABLE && rule->purpose != PURPOSE_STORAGE &&
           rule->purpose != PURPOSE_DEVICE;
}

static Index index_records(const TaintRecords *records)
{
    Index index = {0};
    EACH(record, records)
        index_add(&index, record->path);
    return index;
}

static void keep(const TaintRecords *records, const Index *index, const char *path)
{
    autopositions around = index_around(index, path);
    EACH(at, &around)
        if (path_below(path, records->items[*at].path))
            list_add(&records->items[*at].kept, path);
}

/* The user's own programs and configuration in a grant stay untainted if they are protected. */
static void add_kept(const Scope *scope, const TaintRecords *records)
{
    autoset kept = {0};
    EACH(rule, &scope->rules) {
        const bool users = rule->purpose == PURPOSE_STARTUP || rule->purpose == PURPOSE_PROGRAM ||
                           rule->purpose == PURPOSE_RUNS_OUTSIDE || rule->purpose == PURPOSE_GIT ||
                           rule->purpose == PURPOSE_SECRET || rule->purpose == PURPOSE_GIT_CONFIG;
        if (users && rule->file_id.inode != 0 &&
            !zone_is_writable(scope_decide(scope, rule->path).zone))
            set_add(&kept, rule->path);
    }
    EACH(link, &scope->links)
        if (link->pinned)
            set_add(&kept, link->path);
    autoindex index = index_records(records);
    EACH(path, &kept.list)
        keep(records, &index, *path);
}

/* Whether an earlier record already taints all that `now` would. */
static bool is_recorded(const TaintRecords *records, const Index *index, const TaintRecord *now)
{
    autoset kept_now = {0};
    EACH(kept, &now->kept)
        set_add(&kept_now, *kept);
    EACH_FOUND(at, index, now->path) {
        const TaintRecord *record = &records->items[at];
        bool includes =
            text_equal(record->path, now->path) && text_equal(record->birth, now->birth);
        EACH(kept, &record->kept)
            includes = includes && set_has_around(&kept_now, *kept);
        if (includes)
            return true;
    }
    return false;
}

bool taint_log_record(const Machine *machine, const TaintLog *taint_log, const Scope *scope,
                      Error *error)
{
    AUTO(taint_records_free) TaintRecords all = {0};
    EACH(rule, &scope->rules)
        if (is_recordable(rule))
            PUSH(&all, (TaintRecord){xstrdup(rule->path),
                                     rule->file_id.kind == KIND_FOLDER ? file_birth(rule->path)
                                                                       : xstrdup(""),
                                     .prefix = rule_is_prefix(rule)});
    if (!scope->nesting && all.count > 0)
        add_kept(scope, &all);
    autoindex recorded = index_records(&taint_log->journal);
    TaintRecords lacking = {0}; /* borrows from `all` */
    EACH(record, &all)
        if (!is_recorded(&taint_log->journal, &recorded, record))
            PUSH(&lacking, *record);
    const bool is_saved = taint_file_append(machine->state_folder, &lacking, error);
    free(lacking.items);
    return is_saved;
}
