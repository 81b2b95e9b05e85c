#include "wrapper/seatbelt/mend.h"

#include "banner/catalogue.h"
#include "base/text.h"

enum {
    MAX_LEFT_OUT = 16,
    MAX_SHOWN_BYTES = 200
};

/* Where a rule lies in the text, with the comments that follow it. */
typedef struct {
    size_t start;
    size_t end;
} Span;

static bool accepts_start(const Profile *profile, size_t length, ProfileTest *accepts)
{
    autofree char *text = xstrndup(profile->text, length);
    return accepts(&(Profile){text, profile->parameters, length});
}

/* Of scopeshelf's own lines, only the first of a rule begins with a parenthesis. */
static Span find_refused(const Profile *profile, ProfileTest *accepts)
{
    struct {
        size_t *items;
        size_t count;
    } starts = {0};
    PUSH(&starts, 0);
    for (size_t i = 1; i < profile->own_length; i++)
        if (profile->text[i] == '(' && profile->text[i - 1] == '\n')
            PUSH(&starts, i);
    PUSH(&starts, profile->own_length);

    size_t good = 0;
    size_t bad = starts.count - 1;
    while (bad - good > 1) {
        const size_t middle = good + (bad - good) / 2;
        *(accepts_start(profile, starts.items[middle], accepts) ? &good : &bad) = middle;
    }
    const Span span = {starts.items[good], starts.items[bad]};
    free(starts.items);
    return span;
}

static char *on_one_line(const Profile *profile, Span span)
{
    autofree char *text = xstrndup(profile->text + span.start, span.end - span.start);
    text[strcspn(text, ";")] = '\0';
    autolist words = list_split(text, " \n");
    return list_join(&words, " ");
}

static void cut(Profile *profile, Span span)
{
    char *text = profile->text;
    memmove(text + span.start, text + span.end, strlen(text + span.end) + 1);
    profile->own_length -= span.end - span.start;
}

static void cut_everywhere(Profile *profile, const char *part)
{
    for (const char *found; (found = strstr(profile->text, part)) != NULL &&
                            found < profile->text + profile->own_length;) {
        const size_t start = (size_t)(found - profile->text);
        cut(profile, (Span){start, start + strlen(part)});
    }
}

/* A sandbox is of no use without the paths that it was started for. */
static bool is_convenience(const char *rule)
{
    return text_starts(rule, "(allow ") &&
           (strstr(rule, "(param ") == NULL || strstr(rule, "(extension ") != NULL);
}

static bool name_refused(const Profile *profile, const char *rule, Error *error)
{
    fail(error,
         _("cannot start the sandbox: Seatbelt refuses a rule that cannot be left out: %.*s"),
         MAX_SHOWN_BYTES, rule);
    EACH(parameter, &profile->parameters) {
        autofree char *name = assignment_name(*parameter);
        autofree char *quoted = xasprintf("\"%s\"", name);
        if (memmem(rule, strnlen(rule, MAX_SHOWN_BYTES), quoted, strlen(quoted)) != NULL)
            advise(error, "%s", *parameter);
    }
    return false;
}

bool profile_mend(Profile *profile, ProfileTest *accepts, List *left_out, Error *error)
{
    while (!accepts_start(profile, profile->own_length, accepts)) {
        const Span span = find_refused(profile, accepts);
        autofree char *rule = on_one_line(profile, span);
        const char *modifier = strstr(rule, "(with errno ");
        if (left_out->count == MAX_LEFT_OUT || (modifier == NULL && !is_convenience(rule)))
            return name_refused(profile, rule, error);
        list_take(left_out, modifier ? xstrndup(modifier, strcspn(modifier, ")") + 1)
                                     : xstrndup(rule, MAX_SHOWN_BYTES));
        if (modifier != NULL)
            cut_everywhere(profile, left_out->items[left_out->count - 1]);
        else
            cut(profile, span);
    }
    if (profile->text[profile->own_length] == '\0' || accepts(profile))
        return true;
    return fail(error, "%s",
                _("cannot start the sandbox: Seatbelt refuses the rules of --append-profile"));
}
