#include "wrapper/store/taint_file.h"

#include <sys/file.h>
#include <sys/mman.h>

#include "banner/catalogue.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/json.h"
#include "wrapper/store/journal.h"

#define ARCHIVE "writable-sorted.jsonl"

enum {
    MAX_JOURNAL_BYTES = 64 << 10,
    MAX_STAYING = 100
};

/* A torn line counts if its path is whole. It then has no `kept`, so it can only taint more. */
static void parse_record(const char *line, TaintRecords *records)
{
    static const char start[] = "{\"path\":";
    autojson *json = cJSON_Parse(line);
    autojson *rescued =
        json == NULL && text_starts(line, start) ? cJSON_Parse(line + strlen(start)) : NULL;
    const char *path = json ? json_string(json, "path") : cJSON_GetStringValue(rescued);
    const char *birth = json_string(json, "birth");
    if (path == NULL && birth == NULL)
        return;
    TaintRecord record = {xstrdup(path ? path : ""), xstrdup(birth ? birth : ""),
                          .prefix = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(json, "prefix"))};
    json_read_list(json, "kept", &record.kept);
    PUSH(records, record);
}

/* Each line starts with what the archive is searched for: the path, or without one the birth. */
static char *format_record(const TaintRecord *record)
{
    autojson *json = cJSON_CreateObject();
    if (*record->path != '\0')
        json_add_string(json, "path", record->path);
    json_add_string(json, "birth", record->birth);
    if (*record->path != '\0' || record->kept.count > 0)
        json_add_list(json, "kept", &record->kept);
    if (record->prefix)
        cJSON_AddTrueToObject(json, "prefix");
    return cJSON_PrintUnformatted(json);
}

static char *format_records(const TaintRecords *records)
{
    Buffer text = {0};
    EACH(record, records) {
        autofree char *line = format_record(record);
        buffer_printf(&text, "%s\n", line);
    }
    return buffer_finish(&text);
}

static bool map_archive(const char *path, TaintLog *taint_log)
{
    autoclose int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return errno == ENOENT;
    void *bytes = status.st_size > 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
                      : NULL;
    if (bytes == MAP_FAILED)
        return false;
    taint_log->archive = bytes;
    taint_log->archive_length = (size_t)status.st_size;
    return true;
}

/* The journal comes first: a record reaches the archive before it leaves the journal. */
bool taint_file_read(const char *state_folder, TaintLog *taint_log, Error *error)
{
    autofree char *journal = path_join(state_folder, TAINT_JOURNAL);
    autofree char *archive = path_join(state_folder, ARCHIVE);
    size_t length = 0;
    autofree char *text = file_read(journal, SIZE_MAX, &length);
    if (text == NULL && errno != ENOENT)
        return fail(error, _("cannot read %s: %s"), journal, translate_errno(errno));
    autolist lines = journal_split(text, length);
    EACH(line, &lines)
        parse_record(*line, &taint_log->journal);
    return map_archive(archive, taint_log) ||
           fail(error, _("cannot read %s: %s"), archive, translate_errno(errno));
}

static bool starts_like_record(const char *line, size_t length)
{
    return length > 10 &&
           (memcmp(line, "{\"path\":\"", 9) == 0 || memcmp(line, "{\"birth\":\"", 10) == 0);
}

/* The offset of the first line that is not less than `key`, or of an earlier one. */
static size_t lower_bound(const char *text, size_t length, const char *key, bool *is_sorted)
{
    size_t low = 0;
    for (size_t high = length; low < high && *is_sorted;) {
        size_t start = low + (high - low) / 2;
        while (start > low && text[start - 1] != '\n')
            start--;
        const char *newline = memchr(text + start, '\n', length - start);
        const size_t end = newline ? (size_t)(newline - text) : length;
        *is_sorted = starts_like_record(text + start, end - start) &&
                     memchr(text + start, '\0', end - start) == NULL;
        if (memcmp(text + start, key, MIN(strlen(key), end + (newline != NULL) - start)) < 0)
            low = end + 1;
        else
            high = start;
    }
    return *is_sorted ? MIN(low, length) : 0;
}

/* An archive with a damaged line is searched from end to end. */
static void search(const TaintLog *taint_log, const char *name, const char *value,
                   TaintRecords *found)
{
    autojson *string = cJSON_CreateString(value);
    autofree char *quoted = cJSON_PrintUnformatted(string);
    autofree char *key = xasprintf("{\"%s\":%s", name, quoted);
    const char *text = taint_log->archive;
    const size_t length = taint_log->archive_length;
    bool is_sorted = true;
    for (size_t at = lower_bound(text, length, key, &is_sorted); at < length;) {
        const char *match = memmem(
            text + at, is_sorted ? MIN(strlen(key), length - at) : length - at, key, strlen(key));
        if (match == NULL)
            return;
        const size_t left = length - (size_t)(match - text);
        const char *newline = memchr(match, '\n', left);
        autofree char *line = xstrndup(match, newline ? (size_t)(newline - match) : left);
        parse_record(line, found);
        at = length - left + strlen(line) + 1;
    }
}

TaintRecords taint_file_search(const TaintLog *taint_log, const char *path, const char *birth)
{
    TaintRecords found = {0};
    if (taint_log->archive == NULL)
        return found;
    search(taint_log, "path", path, &found);
    if (*birth != '\0')
        search(taint_log, "birth", birth, &found);
    return found;
}

static char *join_unique(List *lines)
{
    Buffer text = {0};
    list_sort(lines);
    EACH(line, lines)
        if (line == lines->items || !text_equal(line[-1], *line))
            buffer_printf(&text, "%s\n", *line);
    return buffer_finish(&text);
}

/* The journal keeps the latest folders that still exist, and the prefixes, which have no key. */
static void compact(const char *state_folder)
{
    AUTO(error_free) Error ignored = {0};
    AUTO(taint_log_free) TaintLog taint_log = {0};
    if (!taint_file_read(state_folder, &taint_log, &ignored))
        return;
    autolist archived = journal_split(taint_log.archive, taint_log.archive_length);
    autolist staying = {0};
    size_t staying_bytes = 0;
    for (size_t i = taint_log.journal.count; i > 0; i--) {
        const TaintRecord *record = &taint_log.journal.items[i - 1];
        char *line = format_record(record);
        const bool stays =
            record->prefix ||
            (staying.count < MAX_STAYING && staying_bytes + strlen(line) < MAX_JOURNAL_BYTES / 2 &&
             access(record->path, F_OK) == 0);
        staying_bytes += stays ? strlen(line) : 0;
        list_take(stays ? &staying : &archived, line);
        if (!stays && *record->birth != '\0')
            list_take(&archived, format_record(&(TaintRecord){(char[]){""}, record->birth,
                                                              .kept = record->kept}));
    }
    autofree char *archive = path_join(state_folder, ARCHIVE);
    autofree char *journal = path_join(state_folder, TAINT_JOURNAL);
    autofree char *archive_text = join_unique(&archived);
    autofree char *journal_text = join_unique(&staying);
    autoclose int folder = open(state_folder, O_RDONLY | O_CLOEXEC);
    if (!file_save(archive, archive_text, true) || fsync(folder) != 0 ||
        !file_save(journal, journal_text, true))
        return; /* The journal is still whole, and the next start tries again. */
}

bool taint_file_append(const char *state_folder, const TaintRecords *records, Error *error)
{
    autofree char *path = path_join(state_folder, TAINT_JOURNAL);
    struct stat status = {0};
    if (records->count == 0 && (stat(path, &status) != 0 || status.st_size <= MAX_JOURNAL_BYTES))
        return true;
    /* The lock is on the folder, because compacting replaces the file. */
    autoclose int folder =
        folder_create(state_folder) ? open(state_folder, O_RDONLY | O_CLOEXEC) : -1;
    const bool is_locked = flock(folder, LOCK_EX) == 0;
    autofree char *text = format_records(records);
    autoclose int fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (records->count > 0 && (fd < 0 || !journal_append(fd, text) || fsync(fd) != 0))
        return fail(error, _("cannot write %s: %s"), path, translate_errno(errno));
    if (is_locked && fstat(fd, &status) == 0 && status.st_size > MAX_JOURNAL_BYTES)
        compact(state_folder);
    return true;
}

void taint_records_free(TaintRecords *records)
{
    EACH(record, records) {
        free(record->path);
        free(record->birth);
        list_free(&record->kept);
    }
    free(records->items);
}

void taint_log_free(TaintLog *taint_log)
{
    taint_records_free(&taint_log->journal);
    if (taint_log->archive != NULL)
        munmap(taint_log->archive, taint_log->archive_length);
}
