#include "wrapper/host/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/json.h"

#define FILE_NAME "writable.jsonl"
enum {
    MOST_BYTES = 64 << 20
};

/* Inode numbers are reused at once, and device numbers change from boot to boot. */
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

bool ledger_read(const Host *host, Ledger *ledger, Error *error)
{
    autofree char *path = path_join(host->state_folder, FILE_NAME);
    autofree char *text = file_read(path, MOST_BYTES, NULL);
    if (text == NULL)
        return errno == ENOENT ||
               fail(error, _("cannot read %s: %s"), path, translate_errno(errno));

    /* A torn line is from a start that was refused for it. */
    autolist lines = list_split(text, "\n");
    EACH(line, &lines) {
        autojson *entry = cJSON_Parse(*line);
        const char *recorded = json_string(entry, "path");
        const char *birth = json_string(entry, "birth");
        if (recorded != NULL && *recorded == '/') {
            list_add(&ledger->paths, recorded);
            list_add(&ledger->births, birth ? birth : "");
        }
    }
    return true;
}

void ledger_recognise(const Ledger *ledger, const char *path, List *folders)
{
    if (text_equal(path, "/"))
        return;
    autofree char *parent = path_parent(path);
    autofree char *birth = birth_of(parent);
    if (list_has(&ledger->paths, parent) || (*birth != '\0' && list_has(&ledger->births, birth)))
        list_add_new(folders, parent);
    ledger_recognise(ledger, parent, folders);
}

static bool is_recorded(const Ledger *ledger, const Rule *rule, const char *birth)
{
    for (size_t i = 0; i < ledger->paths.count; i++)
        if (text_equal(ledger->paths.items[i], rule->path) &&
            text_equal(ledger->births.items[i], birth))
            return true;
    return false;
}

bool ledger_record(const Host *host, const Ledger *ledger, const Scope *scope, Error *error)
{
    autobuffer lines = {0};
    EACH(rule, &scope->rules) {
        if (rule->zone != ZONE_WRITABLE || rule->purpose == PURPOSE_STORAGE ||
            rule->purpose == PURPOSE_DEVICE)
            continue;
        autofree char *birth =
            rule->identity.kind == KIND_FOLDER ? birth_of(rule->path) : xstrdup("");
        if (is_recorded(ledger, rule, birth))
            continue;
        autojson *entry = cJSON_CreateObject();
        json_add_string(entry, "path", rule->path);
        json_add_string(entry, "birth", birth);
        autofree char *line = cJSON_PrintUnformatted(entry);
        /* The newline comes first, so that a torn line spoils only itself. */
        buffer_printf(&lines, "\n%s", line);
    }
    if (lines.length == 0)
        return true;

    autofree char *path = path_join(host->state_folder, FILE_NAME);
    autoclose int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    return (fd >= 0 && file_write_all(fd, lines.data, lines.length) && fsync(fd) == 0) ||
           fail(error, _("cannot write %s: %s"), path, translate_errno(errno));
}

void ledger_free(Ledger *ledger)
{
    list_free(&ledger->paths);
    list_free(&ledger->births);
}
