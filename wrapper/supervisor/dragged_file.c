#include "wrapper/supervisor/dragged_file.h"

#include <ctype.h>
#include <event2/util.h>

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/ipc/init_channel.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/supervisor/task.h"

enum {
    MAX_BYTES = 256 << 20
};

/* The keys that follow a paste wait behind it, so a slow disk may delay it only so long. */
static const struct timeval lookup_timeout = {1, 0};

struct DraggedFile {
    const Policy *policy;
    int channel;
    const Job *job;
    Reporter *reporter;
    Cards *cards;
    TaskQueue *tasks;
    struct event *overdue;
    char *input; /* that is kept back; NULL if there is none */
    char *path;  /* that it names */
    ResolvedPath resolved;
    int fd;
    char *copy_to_paste;
};

static void type(const DraggedFile *dragged, const char *text)
{
    if (job_input(dragged->job) != NULL)
        input_type(job_input(dragged->job), text);
}

static void paste_as_is(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    DraggedFile *dragged = context;
    autofree char *input = steal(&dragged->input);
    type(dragged, input);
}

/* A name that needs no quoting means the same to a shell and to an agent's prompt. */
static char *plain_name(const char *path)
{
    char *name = xstrdup(path_name(path));
    char *end = name;
    for (const char *c = name; *c != '\0'; c++) {
        if ((unsigned char)*c < 0x80 && (isalnum((unsigned char)*c) || *c == '.' || *c == '-'))
            *end++ = *c;
        else if (end == name || end[-1] != '_')
            *end++ = '_';
    }
    *end = '\0';
    return name;
}

static void open_checked(void *context)
{
    DraggedFile *dragged = context;
    struct stat status;
    dragged->fd = open(dragged->resolved.real, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (dragged->fd < 0 || fstat(dragged->fd, &status) != 0 ||
        !file_id_equal(file_id_of(&status), dragged->resolved.file_id))
        close_descriptor(&dragged->fd);
}

static void send_to_init(void *context)
{
    DraggedFile *dragged = context;
    autoclose int fd = dragged->fd;
    if (fd < 0) {
        autofree char *shown = path_abbreviate(dragged->resolved.real, dragged->policy->scope.home);
        reporter_tell(dragged->reporter, _("%s has changed since you were asked"), shown);
        paste_as_is(-1, 0, dragged);
        return;
    }
    uint32_t number;
    evutil_secure_rng_get_bytes(&number, sizeof number);
    autofree char *name = plain_name(dragged->resolved.real);
    autofree char *copy =
        xasprintf("%s/dragged-%08x/%s", dragged->policy->backend.temp, number, name);
    autofree char *input = steal(&dragged->input);
    const bool bracketed = text_starts(input, PASTE_START);
    free(dragged->copy_to_paste);
    dragged->copy_to_paste =
        xasprintf("%s%s %s", bracketed ? PASTE_START : "", copy, bracketed ? PASTE_END : "");
    if (job_input(dragged->job) != NULL)
        message_send_whole(dragged->channel, &(Message){TO_INIT_COPY, MAX_BYTES, copy, fd});
}

void dragged_file_copied(DraggedFile *dragged, int cause)
{
    autofree char *text = steal(&dragged->copy_to_paste);
    if (text != NULL && cause != 0)
        reporter_tell(dragged->reporter, _("cannot copy the file into the sandbox: %s"),
                      translate_errno(cause));
    else if (text != NULL)
        type(dragged, text);
}

static void on_answer(Question *question, int answer)
{
    DraggedFile *dragged = question->context;
    if (answer != 0) {
        paste_as_is(-1, 0, dragged);
        return;
    }
    reporter_log(dragged->reporter, "allowed", question->subject, question->choices.items[0]);
    task_queue_add(dragged->tasks, (Task){NULL, open_checked, send_to_init, dragged});
    type(dragged, "");
}

static void look_up(void *context)
{
    DraggedFile *dragged = context;
    resolved_path_free(&dragged->resolved);
    dragged->resolved = resolve_path(dragged->path);
}

static void ask_if_hidden(void *context)
{
    DraggedFile *dragged = context;
    const Scope *scope = &dragged->policy->scope;
    evtimer_del(dragged->overdue);
    if (dragged->input == NULL)
        return;
    const Verdict verdict = scope_decide(scope, dragged->resolved.real);
    const bool hidden = verdict_hides(verdict) ||
                        (verdict.zone == ZONE_PRIVATE && verdict.rule->purpose == PURPOSE_TEMP &&
                         !scope->restricts_missing);
    if (!hidden || dragged->resolved.file_id.kind != KIND_FILE ||
        !cards_have_terminal(dragged->cards)) {
        paste_as_is(-1, 0, dragged);
        return;
    }
    Question question = {_("you have pasted the path of a file that the sandbox cannot see:"),
                         path_abbreviate(dragged->resolved.real, scope->home),
                         .on_answer = on_answer, .context = dragged};
    list_add(&question.notes, _("Esc pastes the path as it is."));
    list_add(&question.choices, _("Give it a read-only copy, and paste the copy's path"));
    cards_ask(dragged->cards, question, -1);
}

bool dragged_file_intercept(void *context, const char *bytes, size_t length)
{
    DraggedFile *dragged = context;
    autofree char *path = keys_pasted_path(bytes, length);
    if (path == NULL || task_queue_length(dragged->tasks) > 0 ||
        !cards_have_terminal(dragged->cards))
        return false;
    free(dragged->path);
    dragged->path = steal(&path);
    dragged->input = xstrndup(bytes, length);
    evtimer_add(dragged->overdue, &lookup_timeout);
    task_queue_add(dragged->tasks, (Task){NULL, look_up, ask_if_hidden, dragged});
    return true;
}

DraggedFile *dragged_file_new(struct event_base *loop, const Policy *policy, int channel,
                              const Job *job, Reporter *reporter, Cards *cards)
{
    DraggedFile *dragged =
        NEW(DraggedFile, policy, channel, job, reporter, cards, .tasks = task_queue_new(loop));
    dragged->overdue = evtimer_new(loop, paste_as_is, dragged);
    return dragged;
}

void dragged_file_free(DraggedFile *dragged)
{
    task_queue_free(dragged->tasks);
    event_free(dragged->overdue);
    resolved_path_free(&dragged->resolved);
    free(dragged->path);
    free(dragged->copy_to_paste);
    free(dragged);
}
