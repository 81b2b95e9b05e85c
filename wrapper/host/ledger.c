#include "wrapper/host/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "wrapper/config/json.h"

#define FILE_NAME "writable.jsonl"
enum {
    MOST_BYTES = 64 << 20
};

bool ledger_read(const Host *host, List *paths, Error *error)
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
        if (cJSON_IsString(entry) && *entry->valuestring == '/')
            list_add(paths, entry->valuestring);
    }
    return true;
}

bool ledger_record(const Host *host, const Scope *scope, const List *known, Error *error)
{
    autobuffer lines = {0};
    EACH(rule, &scope->rules) {
        if (rule->zone != ZONE_WRITABLE || rule->purpose == PURPOSE_STORAGE ||
            list_has(known, rule->path))
            continue;
        autojson *entry = cJSON_CreateString(rule->path);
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
