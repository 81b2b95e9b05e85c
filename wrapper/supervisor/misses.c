#include "wrapper/supervisor/misses.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/ipc/message.h"
#include "wrapper/ipc/monitor_channel.h"
#include "wrapper/policy/hint.h"
#include "wrapper/store/answers.h"
#include "wrapper/supervisor/path_card.h"

enum {
    MAX_PENDING = 200,
    MAX_TOLD = 1000,
    MAX_SUMMED_UP = 3
};

struct Misses {
    const OfferContext *context;
    struct event *monitor;
    TaskQueue *tasks;
    RefusedPath *items; /* since the last prompt */
    size_t count;
    size_t before_enter; /* how many of them came before the latest Enter */
    size_t lines;        /* that have been entered since the last prompt */
    List told;
    List at_startup; /* what the shell itself has missed before its first prompt */
    bool is_starting;
    bool may_hold;
};

static void free_miss(RefusedPath *miss)
{
    free(miss->path);
    free(miss->program);
    free(miss->grant);
    free(miss->hint);
}

static void drop_oldest(Misses *misses, size_t count)
{
    for (size_t i = 0; i < misses->count; i++) {
        if (i < count)
            free_miss(&misses->items[i]);
        else
            misses->items[i - count] = misses->items[i];
    }
    misses->count -= count;
    misses->before_enter = 0;
}

static void clear(Misses *misses)
{
    drop_oldest(misses, misses->count);
}

static RefusedPath describe(const Machine *machine, const char *program, const char *path,
                            int traits)
{
    autofree char *shown = path_abbreviate(path, machine->real_home);
    RefusedPath miss = {xstrdup(path), xstrdup(program), traits & DENIED_WRITE,
                        .hint = hint_flag(machine, shown)};
    if (miss.hint != NULL || !(traits & (DENIED_GRANT_PATH | DENIED_GRANT_PARENT)))
        return miss;
    miss.grant = traits & DENIED_GRANT_PARENT ? path_parent(path) : xstrdup(path);
    autofree char *grant = path_abbreviate(miss.grant, machine->real_home);
    autofree char *word = text_shell_word(grant);
    miss.hint = xasprintf("%s%s", word, miss.writes ? "" : ":ro");
    return miss;
}

static char *sentence_for(const RefusedPath *miss, const char *home)
{
    autofree char *shown = path_abbreviate(miss->path, home);
    return miss->writes ? xasprintf(_("%s may not write %s"), miss->program, shown)
                        : xasprintf(_("%s may not read %s"), miss->program, shown);
}

static const char *event_for(int traits)
{
    return traits & DENIED_WRITE ? "refused-write" : "refused-read";
}

/* For `why` inside, which may learn neither where a hidden link leads nor what a block holds. */
static void add_for_sandbox(const Misses *misses, const char *program, const char *path,
                            const char *asked, int traits)
{
    const Policy *policy = misses->context->policy;
    const bool is_plain = text_equal(path, asked);
    if (!is_plain && traits & DENIED_ABSENT)
        return;
    const Verdict verdict = scope_decide(&policy->scope, path);
    RefusedPath miss = describe(policy->input.machine, program, path, traits);
    reporter_show_refusal(
        misses->context->reporter,
        (LogEntry){.event = event_for(traits),
                   is_plain && verdict.zone == ZONE_BLOCKED ? verdict.rule->path : asked,
                   program,
                   is_plain ? miss.hint : NULL});
    free_miss(&miss);
}

static void add(Misses *misses, const char *program, const char *path, int traits)
{
    const OfferContext *context = misses->context;
    const Scope *scope = &context->policy->scope;
    EACH(known, misses)
        if (text_equal(known->path, path) && known->writes == (bool)(traits & DENIED_WRITE))
            return;
    if (scope->monitors_access)
        clear(misses);
    if (misses->count == MAX_PENDING)
        return;
    PUSH(misses, describe(context->policy->input.machine, program, path, traits));
    RefusedPath *miss = &misses->items[misses->count - 1];
    miss->may_rerun = scope->monitors_access;
    if (scope->monitors_access && !refusals_add_path(context->refusals, miss))
        return;
    reporter_log_refusal(context->reporter,
                         (LogEntry){.event = event_for(traits), path, program, miss->hint});
    if (scope->monitors_access)
        refusals_tell(context->refusals, sentence_for(miss, scope->home));
}

static void on_unanswered(void *context)
{
    Misses *misses = context;
    misses->may_hold = false;
}

static void hold(Misses *misses, const char *program, const char *path, int traits, int client)
{
    autofree char *grant = traits & DENIED_GRANT_PARENT ? path_parent(path) : xstrdup(path);
    if (!misses->may_hold)
        control_answer(client, ANSWER_NO, NULL);
    else
        path_card_ask(
            misses->context, misses->tasks,
            &(Entry){traits & DENIED_WRITE ? KEY_WRITABLE : KEY_READ_ONLY, grant, LIVE_ORIGIN},
            (Asker){client, program, on_unanswered, misses});
}

static void on_monitor(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    Misses *misses = context;
    const Scope *scope = &misses->context->policy->scope;
    /* A prompt in the same turn of the loop may have read it already. */
    if (!message_is_waiting(fd))
        return;
    automessage message;
    if (!message_receive(fd, &message)) {
        event_del(misses->monitor);
        return;
    }
    if (message.kind != FROM_MONITOR_DENIED) {
        if (scope->monitors_access && misses->told.count < MAX_TOLD &&
            list_add_new(&misses->told, message.text))
            reporter_tell(misses->context->reporter,
                          message.kind == FROM_MONITOR_FAILED
                              ? _("refused files cannot be reported: %s")
                              : _("Seatbelt has refused %s"),
                          message.text);
        return;
    }
    autofree char *program = xstrndup(message.text, strcspn(message.text, "/"));
    autofree char *path =
        xstrndup(message.text + strlen(program), (size_t)message.value >> DENIED_BITS);
    const char *asked = message.text + strlen(program) + strlen(path);
    const int traits = message.value & ((1 << DENIED_BITS) - 1);
    if (misses->is_starting && text_equal(program, path_name(scope->shell)) &&
        (traits & ~DENIED_PROBE) == DENIED_GRANT_PATH &&
        misses->at_startup.count < ANSWERS_MAX_MISSED)
        list_add_new(&misses->at_startup, path);
    if (message.fd >= 0) {
        hold(misses, program, path, traits, message_take_descriptor(&message));
    } else if (!(traits & DENIED_PROBE)) {
        add_for_sandbox(misses, program, path, asked, traits);
        if (!(traits & DENIED_ABSENT))
            add(misses, program, path, traits);
    }
}

static void read_waiting(Misses *misses)
{
    const int monitor = event_get_fd(misses->monitor);
    for (int left = MAX_PENDING;
         left > 0 && event_pending(misses->monitor, EV_READ, NULL) && message_is_waiting(monitor);
         left--)
        on_monitor(monitor, EV_READ, misses);
}

/* A document says more than a dot file does, and a later miss more than an earlier one. */
static const RefusedPath *most_telling(const Misses *misses)
{
    const RefusedPath *best = NULL;
    EACH(miss, misses)
        if (!list_has(&misses->told, miss->path) &&
            (best == NULL || strstr(best->path, "/.") != NULL || strstr(miss->path, "/.") == NULL))
            best = miss;
    return best;
}

static void tell(Misses *misses, const RefusedPath *miss)
{
    autofree char *sentence = sentence_for(miss, misses->context->policy->scope.home);
    size_t others = 0;
    EACH(each, misses)
        others += !path_within(miss->path, each->path);
    autofree char *more =
        others > 0 ? xasprintf(_(" (and %zu more: scopeshelf why)"), others) : xstrdup("");
    Reporter *reporter = misses->context->reporter;
    if (miss->hint == NULL)
        reporter_tell(reporter, _("%s; see scopeshelf why"), sentence);
    else if (miss->grant != NULL)
        reporter_tell(reporter, _("%s; to ask for it: scopeshelf request %s%s"), sentence,
                      miss->hint, more);
    else
        reporter_tell(reporter, _("%s; to allow it, add %s%s"), sentence, miss->hint, more);
    EACH(each, misses)
        if (misses->told.count < MAX_TOLD)
            list_add_new(&misses->told, each->path);
}

static void save_startup_misses(void *context)
{
    const Misses *misses = context;
    answers_save_missed(misses->context->policy->input.machine, &misses->at_startup);
}

void misses_at_prompt(Misses *misses, bool command_failed)
{
    read_waiting(misses);
    const RefusedPath *miss = most_telling(misses);
    if (command_failed && miss != NULL && !misses->is_starting &&
        !misses->context->policy->scope.monitors_access)
        tell(misses, miss);
    /* A line that was typed ahead may run, and miss a file, before this prompt has been read. */
    const bool typed_ahead = misses->lines > 1;
    drop_oldest(misses, typed_ahead ? misses->before_enter : misses->count);
    misses->lines = typed_ahead;
    if (misses->is_starting && misses->at_startup.count > 0)
        task_queue_add(misses->tasks, (Task){NULL, save_startup_misses, NULL, misses});
    misses->is_starting = false;
}

void misses_on_keys(Misses *misses, const char *keys, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (keys[i] != '\r')
            continue;
        read_waiting(misses);
        misses->before_enter = misses->count;
        misses->lines++;
    }
    misses->may_hold = true;
}

void misses_conclude(Misses *misses)
{
    const OfferContext *context = misses->context;
    misses->may_hold = false;
    read_waiting(misses);
    if (context->ending->status == 0 || policy_is_for_shell(context->policy))
        return;
    for (size_t i = 0; i < MAX_SUMMED_UP && most_telling(misses) != NULL; i++) {
        refusals_add_path(context->refusals, most_telling(misses));
        list_add(&misses->told, most_telling(misses)->path);
    }
    clear(misses);
}

/* What a shell's startup files miss is for the checklist, so a shell holds nothing before a key. */
Misses *misses_new(const OfferContext *context)
{
    struct event_base *loop = context->ending->loop;
    const bool is_shell = policy_is_for_shell(context->policy);
    const int monitor = sandbox_denials(context->sandbox);
    Misses *misses = NEW(Misses, context, .tasks = task_queue_new(loop), .is_starting = is_shell,
                         .may_hold = !is_shell);
    misses->monitor = event_new(loop, monitor, EV_READ | EV_PERSIST, on_monitor, misses);
    if (monitor >= 0)
        event_add(misses->monitor, NULL);
    return misses;
}

void misses_free(Misses *misses)
{
    task_queue_free(misses->tasks);
    event_free(misses->monitor);
    clear(misses);
    free(misses->items);
    list_free(&misses->told);
    list_free(&misses->at_startup);
    free(misses);
}
