#include "wrapper/store/log.h"

#include <dirent.h>
#include <sys/file.h>
#include <sys/time.h>
#include <time.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/store/journal.h"

enum {
    FORMAT_VERSION = 1,
    MAX_READ_BYTES = 256 << 20
};

char *log_format(const LogEntry *entry)
{
    struct timeval now;
    struct tm parts;
    char seconds[32];
    gettimeofday(&now, NULL);
    strftime(seconds, sizeof seconds, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &parts));
    autofree char *stamp = xasprintf("%s.%06ldZ", seconds, (long)now.tv_usec);
    autofree char *id = xasprintf("%d", getpid());

    /* The time comes first, so that lines sort by it. */
    autojson *json = cJSON_CreateObject();
    json_add_string(json, "time", stamp);
    cJSON_AddNumberToObject(json, "version", FORMAT_VERSION);
    json_add_string(json, "id", id);
    json_add_string(json, "name", entry->name);
    json_add_string(json, "event", entry->event);
    /* JSON escapes C0 controls, but not all else that a terminal obeys. */
    autofree char *subject = text_escape(entry->subject);
    autofree char *detail = entry->detail ? text_escape(entry->detail) : NULL;
    json_add_string(json, "subject", subject);
    json_add_string(json, "detail", detail);
    autofree char *hint = entry->hint ? text_escape(entry->hint) : NULL;
    if (hint != NULL)
        json_add_string(json, "hint", hint);
    autofree char *text = cJSON_PrintUnformatted(json);
    autofree char *valid = text_escape_json(text);
    return xasprintf("%s\n", valid);
}

static int open_log(const char *path)
{
    const int flags = O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC;
    autofree char *folder = path_parent(path);
    const int fd = open(path, flags, 0600);
    return fd >= 0 || !folder_create(folder) ? fd : open(path, flags, 0600);
}

void log_append(const char *path, const char *line)
{
    autoclose int fd = open_log(path);
    struct stat opened;
    struct stat named;
    if (fd < 0 || flock(fd, LOCK_EX) != 0 || fstat(fd, &opened) != 0 || !journal_append(fd, line))
        return;
    autofree char *older = xasprintf("%s.1", path);
    if (opened.st_size >= LOG_MAX_BYTES && stat(path, &named) == 0 && named.st_ino == opened.st_ino)
        rename(path, older);
}

/* A reader's position is kept by inode, because a full log is renamed. */
static void read_new(const char *path, const LogMarks *before, LogMarks *after, List *lines)
{
    autoclose int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return;
    LogMark mark = {status.st_ino, 0};
    EACH(known, before)
        if (known->inode == mark.inode && known->offset <= (size_t)status.st_size)
            mark = *known;
    size_t length = 0;
    autofree char *text = lseek(fd, (off_t)mark.offset, SEEK_SET) >= 0
                              ? file_read_descriptor(fd, MAX_READ_BYTES, &length)
                              : NULL;
    /* The last line may still be being written. */
    while (length > 0 && text[length - 1] != '\n' && text[length - 1] != '\0')
        length--;
    mark.offset += length;
    autolist new = journal_split(text, length);
    list_extend(lines, &new);
    PUSH(after, mark);
}

List log_read(const Machine *machine, const char *launcher, LogMarks *marks)
{
    static const char *const kinds[] = {"launchers", "workspaces"};
    List lines = {0};
    LogMarks after = {0};
    for (size_t i = 0; i < (launcher ? 1 : COUNT(kinds)); i++) {
        autofree char *folder = xasprintf("%s/log/%s", machine->state_folder, kinds[i]);
        autolist names = folder_list(folder, DT_REG);
        EACH(name, &names) {
            autofree char *path = path_join(folder, *name);
            read_new(path, marks, &after, &lines);
        }
    }
    free(marks->items);
    *marks = after;
    list_sort(&lines);
    return lines;
}
