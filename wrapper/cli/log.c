#include <time.h>

#include "base/path.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/config/launcher.h"
#include "wrapper/scope/names.h"
#include "wrapper/store/log.h"
#include "wrapper/store/storage.h"

enum {
    FOLLOW_MILLISECONDS = 200
};

static const Name events[] = {
    {"start", N_("started in")},
    {"exit", N_("ended with status")},
    {"refused-host", N_("was refused the host")},
    {"refused-read", N_("was refused reading")},
    {"refused-write", N_("was refused writing")},
    {"dropped", N_("had sequences dropped:")},
    {"changed", N_("changed the watched")},
    {"private", N_("changed its copy of")},
    {"joined", N_("was joined in")},
    {"blocked", N_("lost the new match")},
    {"allowed", N_("was allowed")},
    {"denied", N_("was denied")},
    {"revoked", N_("lost")},
    {"memory-cap", N_("reached its memory cap of")},
    {"process-cap", N_("reached its process cap of")},
    {"filled", N_("filled")},
};

static char *local_time(const char *stamp)
{
    struct tm parts = {0};
    char text[32] = "?";
    if (strptime(stamp, "%Y-%m-%dT%H:%M:%S", &parts) != NULL)
        strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S",
                 localtime_r(&(time_t){timegm(&parts)}, &parts));
    return xstrdup(text);
}

/* Puts a line of the log into words. NULL if it is malformed, or is about another name or ID. */
static char *describe(const Machine *machine, const char *line, const char *name, const char *id)
{
    enum {
        TIME,
        ID,
        NAME,
        EVENT,
        SUBJECT
    };
    static const char *const members[] = {"time", "id", "name", "event", "subject"};
    const char *values[COUNT(members)];
    autojson *json = cJSON_Parse(line);
    for (size_t i = 0; i < COUNT(members); i++)
        if ((values[i] = json_string(json, members[i])) == NULL)
            return NULL;
    if ((name != NULL && !text_equal(name, values[NAME])) ||
        (id != NULL && !text_equal(id, values[ID]) && !text_equal(id, values[NAME])))
        return NULL;

    const int known = name_find(events, COUNT(events), values[EVENT]);
    const char *detail = json_string(json, "detail");
    const char *hint = json_string(json, "hint");
    autofree char *cure = hint ? xasprintf(_("; to allow it, add %s"), hint) : xstrdup("");
    autofree char *when = local_time(values[TIME]);
    autofree char *subject = path_abbreviate(values[SUBJECT], machine->real_home);
    autofree char *text =
        xasprintf("%s  %s[%s] %s %s%s%s%s%s", when, values[NAME], values[ID],
                  known < 0 ? values[EVENT] : translate(events[known].text), subject,
                  detail ? " (" : "", detail ? detail : "", detail ? ")" : "", cure);
    return text_escape(text);
}

int command_log(const Invocation *invocation, Error *error)
{
    (void)error;
    autofree char *name =
        invocation->names.count > 0 ? launcher_short_name(invocation->names.items[0]) : NULL;
    /* An ad hoc shell may have the name of a launcher. */
    const bool is_launcher = name != NULL && storage_exists(invocation->machine, name);
    LogMarks marks = {0};
    do {
        autolist lines = log_read(invocation->machine, is_launcher ? name : NULL, &marks);
        EACH(line, &lines) {
            autofree char *text = describe(invocation->machine, *line, name, invocation->id);
            if (text != NULL)
                puts(invocation->json ? *line : text);
        }
    } while (invocation->follow != NULL && fflush(stdout) == 0 &&
             poll(&(struct pollfd){STDOUT_FILENO, 0, 0}, 1, FOLLOW_MILLISECONDS) <= 0);
    free(marks.items);
    return 0;
}
