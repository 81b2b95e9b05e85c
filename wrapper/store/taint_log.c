#include "wrapper/store/taint_log.h"

#include "banner/catalogue.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/json.h"
#include "wrapper/machine/resolve.h"

#define FILE_NAME "writable.jsonl"
enum {
    MAX_BYTES = 64 << 20
};

/* A folder's inode and creation time. Inodes alone are reused, and devices are renumbered. */
static char *birth_of(const char *path)
{
#ifdef __APPLE__
    struct stat status;
    if (lstat(path, &status) == 0)
        return xasprintf("%llu:%ld.%ld", status.st_ino, status.st_birthtimespec.tv_sec,
                         status.st_birthtimespec.tv_nsec);
#else
    struct statx status;
    if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_INO | STATX_BTIME, &status) == 0 &&
        status.stx_mask & STATX_BTIME)
        return xasprintf("%llu:%lld.%u", status.stx_ino, status.stx_btime.tv_sec,
                         status.stx_btime.tv_nsec);
#endif
    return xstrdup("");
}

static void read_record(const char *line, TaintLog *taint_log)
{
    autojson *json = cJSON_Parse(line);
    const char *path = json_string(json, "path");
    const char *birth = json_string(json, "birth");
    if (path == NULL || *path != '/')
        return;
    TaintRecord record = {.path = xstrdup(path), .birth = xstrdup(birth ? birth : "")};
    record.prefix = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(json, "prefix"));
    json_read_list(json, "kept", &record.kept);
    PUSH(taint_log, record);
}

bool taint_log_read(const Machine *machine, TaintLog *taint_log, Error *error)
{
    autofree char *path = path_join(machine->state_folder, FILE_NAME);
    autofree char *text = file_read(path, MAX_BYTES, NULL);
    if (text == NULL)
        return errno == ENOENT ||
               fail(error, _("cannot read %s: %s"), path, translate_errno(errno));

    /* A torn line can be skipped: the start that could not finish it was refused. */
    autolist lines = list_split(text, "\n");
    EACH(line, &lines)
        read_record(*line, taint_log);
    return true;
}

static bool keeps(const TaintRecord *record, const char *path)
{
    EACH(kept, &record->kept)
        if (path_within(path, *kept))
            return true;
    return false;
}

static void add_sources(const TaintLog *taint_log, const char *path, const char *around,
                        List *folders)
{
    autofree char *birth = birth_of(around);
    EACH(record, taint_log)
        if (((record->prefix ? text_starts : text_equal)(around, record->path) ||
             (*birth != '\0' && text_equal(record->birth, birth))) &&
            !keeps(record, path))
            list_add_new(folders, around);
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

/* The user's own programs and configuration in a grant stay untainted if they are protected. */
static List kept_in(const Scope *scope, const char *folder)
{
    List kept = {0};
    EACH(rule, &scope->rules) {
        const bool users = rule->purpose == PURPOSE_STARTUP || rule->purpose == PURPOSE_PROGRAM ||
                           rule->purpose == PURPOSE_RUNS_OUTSIDE || rule->purpose == PURPOSE_GIT;
        if (users && !scope->nesting && rule->file_id.inode != 0 &&
            path_below(rule->path, folder) &&
            !zone_is_writable(scope_decide(scope, rule->path).zone))
            list_add_new(&kept, rule->path);
    }
    return kept;
}

/* Whether an earlier record already taints all that `now` would. */
static bool is_recorded(const TaintLog *taint_log, const TaintRecord *now)
{
    EACH(record, taint_log) {
        bool covers = text_equal(record->path, now->path) && text_equal(record->birth, now->birth);
        EACH(kept, &record->kept)
            covers = covers && keeps(now, *kept);
        if (covers)
            return true;
    }
    return false;
}

static void record_free(TaintRecord *record)
{
    free(record->path);
    free(record->birth);
    list_free(&record->kept);
}

bool taint_log_record(const Machine *machine, const TaintLog *taint_log, const Scope *scope,
                      Error *error)
{
    autobuffer lines = {0};
    EACH(rule, &scope->rules) {
        if (rule->zone != ZONE_WRITABLE || rule->purpose == PURPOSE_STORAGE ||
            rule->purpose == PURPOSE_DEVICE)
            continue;
        AUTO(record_free)
        TaintRecord now = {xstrdup(rule->path),
                           rule->file_id.kind == KIND_FOLDER ? birth_of(rule->path) : xstrdup(""),
                           rule_is_prefix(rule), kept_in(scope, rule->path)};
        if (is_recorded(taint_log, &now))
            continue;
        autojson *json = cJSON_CreateObject();
        json_add_string(json, "path", now.path);
        json_add_string(json, "birth", now.birth);
        json_add_list(json, "kept", &now.kept);
        if (now.prefix)
            cJSON_AddTrueToObject(json, "prefix");
        autofree char *line = cJSON_PrintUnformatted(json);
        /* The newline comes first, so that a torn line spoils only itself. */
        buffer_printf(&lines, "\n%s", line);
    }
    if (lines.length == 0)
        return true;

    autofree char *path = path_join(machine->state_folder, FILE_NAME);
    autoclose int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    return (fd >= 0 && file_write_all(fd, lines.data, lines.length) && fsync(fd) == 0) ||
           fail(error, _("cannot write %s: %s"), path, translate_errno(errno));
}

void taint_log_free(TaintLog *taint_log)
{
    EACH(record, taint_log)
        record_free(record);
    free(taint_log->items);
}
