#include "wrapper/supervisor/reporter.h"

#include "banner/page.h"
#include "base/file.h"
#include "base/text.h"
#include "wrapper/store/log.h"
#include "wrapper/supervisor/task.h"

enum {
    MAX_LOGGED = 1000, /* so that no sandbox can push what it has done out of its log */
    MAX_DELAYED = 64
};

static const char *const always_logged[] = {"allowed", "denied", "revoked", "exit"};
static const struct timeval answer_delay = {0, 500000};

typedef struct {
    int client;
    Answer answer;
    char *text;
} Delayed;

struct Reporter {
    const Job *job;
    const char *name;
    const char *log;
    size_t logged;
    List latest;
    TaskQueue *to_log;
    TaskQueue *to_stderr;
    struct event *overdue;
    Delayed *items;
    size_t count;
};

typedef struct {
    Reporter *reporter;
    char *text;
} Line;

static void send_answers(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    Reporter *reporter = context;
    EACH(delayed, reporter) {
        control_answer(delayed->client, delayed->answer, delayed->text);
        free(delayed->text);
    }
    reporter->count = 0;
    evtimer_del(reporter->overdue);
}

static void answer_if_written(Reporter *reporter)
{
    if (task_queue_length(reporter->to_log) + task_queue_length(reporter->to_stderr) == 0 ||
        reporter->count >= MAX_DELAYED)
        send_answers(-1, 0, reporter);
    else if (reporter->count > 0 && !evtimer_pending(reporter->overdue, NULL))
        evtimer_add(reporter->overdue, &answer_delay);
}

static void write_to_log(void *context)
{
    const Line *line = context;
    log_append(line->reporter->log, line->text);
}

static void write_to_stderr(void *context)
{
    const Line *line = context;
    if (!file_write_all(STDERR_FILENO, line->text, strlen(line->text)))
        return;
}

static void on_written(void *context)
{
    autofree Line *line = context;
    free(line->text);
    answer_if_written(line->reporter);
}

static void add_line(Reporter *reporter, TaskQueue *queue, void (*run)(void *), char *text)
{
    task_queue_add(queue, (Task){NULL, run, on_written, NEW(Line, reporter, text)});
}

Reporter *reporter_new(struct event_base *loop, const Job *job, const char *name, const char *log)
{
    Reporter *reporter = NEW(Reporter, job, name, log, .to_log = task_queue_new(loop),
                             .to_stderr = task_queue_new(loop));
    reporter->overdue = evtimer_new(loop, send_answers, reporter);
    return reporter;
}

void reporter_tell(Reporter *reporter, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    autofree char *text = xvasprintf(format, arguments);
    va_end(arguments);
    autofree char *line = say_format(&(Error){{&text, 1}});
    if (terminal_is_on(job_terminal(reporter->job), STDERR_FILENO))
        output_announce(job_output(reporter->job), line);
    else
        add_line(reporter, reporter->to_stderr, write_to_stderr, steal(&line));
}

void reporter_log(Reporter *reporter, const char *event, const char *subject, const char *detail)
{
    if (TEXT_AMONG(event, always_logged) || reporter->logged++ < MAX_LOGGED)
        add_line(reporter, reporter->to_log, write_to_log,
                 log_format(&(LogEntry){reporter->name, event, subject, .detail = detail}));
}

void reporter_log_refusal(Reporter *reporter, LogEntry entry)
{
    entry.name = reporter->name;
    if (reporter->logged++ < MAX_LOGGED)
        add_line(reporter, reporter->to_log, write_to_log, log_format(&entry));
}

void reporter_show_refusal(Reporter *reporter, LogEntry entry)
{
    entry.name = reporter->name;
    autofree char *line = log_format(&entry);
    list_remove(&reporter->latest, line);
    list_add(&reporter->latest, line);
    if (reporter->latest.count > LOG_LATEST_REFUSALS)
        list_remove(&reporter->latest, reporter->latest.items[0]);
}

char *reporter_latest_refusals(const Reporter *reporter)
{
    return list_join(&reporter->latest, "");
}

void reporter_answer(Reporter *reporter, int client, Answer answer, const char *text)
{
    PUSH(reporter, (Delayed){client, answer, xstrdup(text)});
    answer_if_written(reporter);
}

void reporter_wait(Reporter *reporter)
{
    task_queue_wait(reporter->to_log);
    task_queue_wait(reporter->to_stderr);
}

void reporter_free(Reporter *reporter)
{
    reporter_wait(reporter);
    task_queue_free(reporter->to_log);
    task_queue_free(reporter->to_stderr);
    event_free(reporter->overdue);
    list_free(&reporter->latest);
    free(reporter->items);
    free(reporter);
}
