#include "wrapper/git/edit.h"

#include "base/text.h"

typedef struct {
    size_t start;
    size_t end;
} Span;

typedef struct {
    Span *items;
    size_t count;
} Spans;

/* What a file has of the keys that change. */
typedef struct {
    const GitKeys *changes;
    size_t *kept; /* for each change, how many of its first values the file has already */
    Spans unwanted;
    char *last_header;
} Comparison;

GitEdit git_edit_begin(const char *text)
{
    GitEdit edit = {0};
    buffer_add(&edit.text, text);
    return edit;
}

static void write_at(GitEdit *edit, size_t offset, const char *bytes)
{
    if (offset == edit->text.length)
        buffer_add(&edit->text, bytes);
    else
        memcpy(edit->text.data + offset, bytes, strlen(bytes));
    PUSH(&edit->writes, (GitWrite){offset, xstrdup(bytes)});
}

static void append(GitEdit *edit, const char *bytes)
{
    write_at(edit, edit->text.length, bytes);
}

static bool crosses_page(size_t offset, size_t length)
{
    return offset % GIT_EDIT_PAGE + length > GIT_EDIT_PAGE;
}

static void add_quoted(Buffer *line, const char *text, const char *special, const char *letters)
{
    for (; *text != '\0'; text++) {
        const char *found = strchr(special, *text);
        buffer_append(line, "\\", found != NULL);
        buffer_append(line, found ? &letters[found - special] : text, 1);
    }
}

/* A header is never split, or a reader could take the next setting for the last section's. */
static void append_header(GitEdit *edit, const char *header)
{
    const size_t section = strcspn(header, ".");
    autobuffer line = {0};
    buffer_printf(&line, "[%.*s", (int)section, header);
    if (header[section] != '\0') {
        buffer_add(&line, " \"");
        add_quoted(&line, header + section + 1, "\\\"", "\\\"");
        buffer_add(&line, "\"");
    }
    buffer_add(&line, "]\n");
    if (crosses_page(edit->text.length, line.length)) {
        autofree char *filler =
            xasprintf(";  %*s\n", (int)(GIT_EDIT_PAGE - edit->text.length % GIT_EDIT_PAGE), "");
        append(edit, filler);
    }
    append(edit, line.data);
}

/* A line that could be cut short is a comment until all of it is there. */
static void append_setting(GitEdit *edit, const char *name, const char *value)
{
    autobuffer line = {0};
    buffer_printf(&line, "\t%s", name);
    if (*value++ == '=') {
        const bool quoted = strpbrk(value, "#;\r") || *value == ' ' || text_ends(value, " ");
        buffer_add(&line, quoted ? " = \"" : " = ");
        add_quoted(&line, value, "\n\t\b\\\"", "ntb\\\"");
        buffer_add(&line, quoted ? "\"" : "");
    }
    buffer_add(&line, "\n");
    const size_t start = edit->text.length;
    const bool in_two_steps = crosses_page(start, line.length);
    *line.data = in_two_steps ? ';' : '\t';
    append(edit, line.data);
    if (in_two_steps)
        write_at(edit, start, "\t");
}

static void end_last_line(GitEdit *edit)
{
    if (edit->text.length > 0 && edit->text.data[edit->text.length - 1] != '\n')
        append(edit, "\n");
    const char *tail = edit->text.data + edit->text.length - MIN(edit->text.length, 3);
    if (text_ends(tail, "\\\n") || text_ends(tail, "\\\r\n"))
        append(edit, "\n");
}

/* The first byte makes a comment of the line, so the write may end anywhere. */
static bool blank(GitEdit *edit, Span span)
{
    const size_t length = span.end - span.start;
    const bool has_lines = memchr(edit->text.data + span.start, '\n', length) != NULL;
    autofree char *comment = xasprintf(";%*s", (int)length - 1, "");
    write_at(edit, span.start, comment);
    return edit->is_unseen || !has_lines || !crosses_page(span.start, length);
}

static void compare(const GitItem *item, void *context)
{
    Comparison *comparison = context;
    if (item->name == NULL) {
        free(comparison->last_header);
        comparison->last_header = xstrdup(item->header);
        return;
    }
    autofree char *name = xasprintf("%s.%s", item->header, item->name);
    autofree char *value = item->value ? xasprintf("=%s", item->value) : xstrdup("");
    const GitKey *change = git_keys_find(comparison->changes, name);
    if (change == NULL)
        return;
    size_t *kept = &comparison->kept[change - comparison->changes->items];
    if (*kept < change->values.count && text_equal(value, change->values.items[*kept]))
        ++*kept;
    else
        PUSH(&comparison->unwanted, (Span){item->start, item->end});
}

static int by_order(const void *a, const void *b)
{
    const size_t one = (*(const GitKey *const *)a)->order;
    const size_t other = (*(const GitKey *const *)b)->order;
    return (one > other) - (one < other);
}

static void append_missing(GitEdit *edit, Comparison *comparison)
{
    const GitKeys *changes = comparison->changes;
    autofree const GitKey **ordered = xcalloc(changes->count, sizeof(const GitKey *));
    for (size_t i = 0; i < changes->count; i++)
        ordered[i] = &changes->items[i];
    qsort(ordered, changes->count, sizeof(const GitKey *), by_order);
    for (size_t i = 0; i < changes->count; i++) {
        const GitKey *key = ordered[i];
        const char *dot = strrchr(key->name, '.');
        autofree char *header = xstrndup(key->name, (size_t)(dot - key->name));
        for (size_t j = comparison->kept[key - changes->items]; j < key->values.count; j++) {
            end_last_line(edit);
            if (!text_equal(header, comparison->last_header))
                append_header(edit, header);
            free(comparison->last_header);
            comparison->last_header = xstrdup(header);
            append_setting(edit, dot + 1, key->values.items[j]);
        }
    }
}

static void add_header_span(const GitItem *item, void *spans)
{
    if (item->name == NULL)
        PUSH((Spans *)spans, (Span){item->start, item->end});
}

/* As with git, a section goes with its last setting, unless it has a comment. */
static void blank_emptied_sections(GitEdit *edit, const Spans *removed)
{
    Spans headers = {0};
    git_config_scan(edit->text.data, add_header_span, &headers);
    size_t next = 0;
    for (size_t i = 0; i < headers.count; i++) {
        const Span header = headers.items[i];
        const size_t end = i + 1 < headers.count ? headers.items[i + 1].start : edit->text.length;
        const size_t first = next;
        while (next < removed->count && removed->items[next].start < end)
            next++;
        if (next > first && header.end + strspn(edit->text.data + header.end, " \t\r\n;") >= end)
            blank(edit, header);
    }
    free(headers.items);
}

static bool has_changed_as_planned(const GitKeys *before, const char *text, const GitKeys *changes)
{
    autokeys after = {0};
    if (!git_keys_read(text, &after))
        return false;
    autokeys made = git_keys_changes(before, &after);
    return git_keys_equal(&made, changes);
}

bool git_edit_change(GitEdit *edit, const GitKeys *changes)
{
    autokeys before = {0};
    if (changes->count == 0 || !git_keys_read(edit->text.data, &before))
        return changes->count == 0;
    Comparison comparison = {changes, .kept = xcalloc(changes->count, sizeof(size_t))};
    git_config_scan(edit->text.data, compare, &comparison);
    /* The new value comes first, so that a key is never without one. */
    append_missing(edit, &comparison);
    bool is_safe = true;
    EACH(span, &comparison.unwanted)
        is_safe &= blank(edit, *span);
    blank_emptied_sections(edit, &comparison.unwanted);
    free(comparison.kept);
    free(comparison.unwanted.items);
    free(comparison.last_header);
    return is_safe && has_changed_as_planned(&before, edit->text.data, changes);
}

void git_edit_free(GitEdit *edit)
{
    buffer_free(&edit->text);
    EACH(write, &edit->writes)
        free(write->bytes);
    free(edit->writes.items);
    *edit = (GitEdit){0};
}

char *git_edit_tidy(const char *text)
{
    autobuffer tidy = {0};
    buffer_add(&tidy, "");
    for (const char *line = text; *line != '\0';) {
        const size_t length = strcspn(line, "\n");
        const bool is_blank =
            text_starts(line + strspn(line, " \t"), ";  ") && strspn(line, " \t\r;") == length;
        const size_t whole = length + (line[length] == '\n');
        buffer_append(&tidy, line, is_blank ? 0 : whole);
        line += whole;
    }
    /* Such a line may also end a value that a backslash continues. */
    autokeys before = {0};
    autokeys after = {0};
    const bool means_the_same = git_keys_read(text, &before) && git_keys_read(tidy.data, &after) &&
                                git_keys_equal(&before, &after);
    return xstrdup(means_the_same ? tidy.data : text);
}

char *git_edit_text(const char *text, const GitKeys *changes)
{
    autoedit edit = git_edit_begin(text);
    edit.is_unseen = true;
    errno = EINVAL;
    return git_edit_change(&edit, changes) ? git_edit_tidy(edit.text.data) : NULL;
}
