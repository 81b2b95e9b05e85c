/* A hidden file that is dragged into the window, such as a screenshot. Init makes the copy. */
#include <ctype.h>
#include <event2/util.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/host/place.h"
#include "wrapper/init/protocol.h"
#include "wrapper/supervisor/state.h"

enum {
    MOST_BYTES = 256 << 20
};

static void paste(const Supervisor *supervisor, const char *text)
{
    if (supervisor->job.relay != NULL)
        relay_type(supervisor->job.relay, text);
}

static int open_checked(const char *path, const Identity *checked)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) != 0 || status.st_ino != checked->inode ||
        (uint64_t)status.st_dev != checked->device)
        close_descriptor(&fd);
    return fd;
}

static void finish(Supervisor *supervisor, const Question *question, const Choice *choice,
                   bool denied)
{
    (void)denied;
    const char *path = choice ? choice->grants.items[0].value : NULL;
    autoclose int fd = choice ? open_checked(path, &choice->identity) : -1;
    if (fd < 0) {
        if (choice != NULL)
            tell(supervisor, _("%s has changed since you were asked"), question->subject);
        paste(supervisor, question->input);
        return;
    }

    /* A name that needs no quoting means the same to a shell and to an agent's prompt. */
    autofree char *name = xstrdup(path_name(path));
    char *end = name;
    for (const char *c = name; *c != '\0'; c++) {
        if ((unsigned char)*c < 0x80 && (isalnum((unsigned char)*c) || *c == '.' || *c == '-'))
            *end++ = *c;
        else if (end == name || end[-1] != '_')
            *end++ = '_';
    }
    *end = '\0';
    uint32_t number;
    evutil_secure_rng_get_bytes(&number, sizeof number);
    autofree char *copy =
        xasprintf("%s/dragged-%08x/%s", supervisor->launch->session->site->temp, number, name);
    const bool bracketed = text_starts(question->input, PASTE_START);
    free(supervisor->copy_to_paste);
    supervisor->copy_to_paste =
        xasprintf("%s%s %s", bracketed ? PASTE_START : "", copy, bracketed ? PASTE_END : "");
    message_send_whole(supervisor->job.channel, &(Message){MESSAGE_COPY, MOST_BYTES, copy, fd});
}

void drop_copied(Supervisor *supervisor, int cause)
{
    autofree char *text = steal(&supervisor->copy_to_paste);
    if (text != NULL && cause != 0)
        tell(supervisor, _("cannot copy the file into the sandbox: %s"), translate_errno(cause));
    else if (text != NULL)
        paste(supervisor, text);
}

bool drop_offer(void *context, const char *bytes, size_t length)
{
    Supervisor *supervisor = context;
    const Scope *scope = supervisor->launch->scope;
    autofree char *path = keys_pasted_path(bytes, length);
    if (path == NULL || !questions_have_terminal(supervisor))
        return false;
    autoplace place = place_locate(path);
    const Verdict verdict = scope_decide(scope, place.real);
    const bool hidden = verdict.zone == ZONE_INVISIBLE ||
                        (verdict.zone == ZONE_PRIVATE && verdict.rule->purpose == PURPOSE_TEMP &&
                         !scope->guards_missing);
    if (!hidden || place.identity.kind != KIND_FILE)
        return false;

    Question question = {_("you have pasted the path of a file that the sandbox cannot see:"),
                         path_abbreviate(place.real, scope->home), .input = xstrndup(bytes, length),
                         .finish = finish};
    list_add(&question.notes, _("Esc pastes the path as it is."));
    Choice *choice = question_offer(
        &question, xstrdup(_("Give it a read-only copy, and paste the copy's path")), 0, ANSWER_NO);
    config_add(&choice->grants, KEY_READ_ONLY, place.real, (Origin){LAYER_LIVE, NULL});
    choice->identity = place.identity;
    questions_ask(supervisor, question, -1);
    return true;
}
