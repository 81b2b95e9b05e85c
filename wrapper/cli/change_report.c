#include "wrapper/cli/change_report.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/process.h"
#include "base/text.h"
#include "wrapper/config/preset.h"
#include "wrapper/config/schema.h"
#include "wrapper/scope/names.h"
#include "wrapper/undo/refs.h"

#define SYSTEM_FOLDERS "/usr/bin:/bin:/run/current-system/sw/bin"

enum {
    LABEL_CELLS = 13,
    SHORT_ID = 8
};

typedef enum {
    CHANGE_ADDED,
    CHANGE_DELETED,
    CHANGE_MODIFIED,
    CHANGE_MODE,
    CHANGE_TYPE
} ChangeKind;

static const struct {
    const char *json;
    const char *done;
    const char *to_undo;
    Tone tone;
} changes[] = {
    [CHANGE_ADDED] = {"added", N_("added:"), N_("delete:"), TONE_GOOD},
    [CHANGE_DELETED] = {"deleted", N_("deleted:"), N_("bring back:"), TONE_BAD},
    [CHANGE_MODIFIED] = {"modified", N_("modified:"), N_("restore:"), TONE_WARNING},
    [CHANGE_MODE] = {"mode", N_("new mode:"), N_("restore:"), TONE_WARNING},
    [CHANGE_TYPE] = {"type", N_("new type:"), N_("restore:"), TONE_WARNING},
};

static const Name kinds[NODE_KIND_COUNT] = {
    [NODE_ABSENT] = {NULL, NULL},
    [NODE_FILE] = {"file", NULL},
    [NODE_LINK] = {"link", NULL},
    [NODE_FOLDER] = {"folder", NULL},
    [NODE_REBUILT] = {"rebuilt", N_("not kept: it can be made again")},
    [NODE_LARGE] = {"large", N_("not kept: larger than undo.maxFileSize")},
    [NODE_SPECIAL] = {"special", N_("not kept: no ordinary file or folder")},
    [NODE_UNREAD] = {"unread", N_("it could not be read")},
    [NODE_FOREIGN] = {"foreign", N_("not kept: no ordinary file or folder")},
};

static ChangeKind change_of(const Difference *difference)
{
    const Node *before = &difference->before;
    const Node *after = &difference->after;
    if (before->kind == NODE_ABSENT || after->kind == NODE_ABSENT)
        return before->kind == NODE_ABSENT ? CHANGE_ADDED : CHANGE_DELETED;
    if (!difference_is_kept(difference))
        return CHANGE_MODIFIED;
    if (before->kind != after->kind)
        return CHANGE_TYPE;
    return before->kind == NODE_FOLDER || hash_equal(before->hash, after->hash) ? CHANGE_MODE
                                                                                : CHANGE_MODIFIED;
}

static Config read_defaults(void)
{
    AUTO(error_free) Error ignored = {0};
    Config defaults = {0};
    preset_add_defaults(&defaults, &ignored);
    return defaults;
}

static bool is_watched(const Config *defaults, const char *path)
{
    EACH(entry, defaults) {
        const char *found = entry->key == KEY_WATCHED_FILES || entry->key == KEY_WATCHED_SETTINGS
                                ? strstr(path, entry->value)
                                : NULL;
        if (found != NULL && (found == path || found[-1] == '/') &&
            strchr("/", found[strlen(entry->value)]) != NULL)
            return true;
    }
    return false;
}

static bool is_folder(const Node *node)
{
    return node->kind == NODE_FOLDER || node->kind == NODE_REBUILT;
}

static char *shown_path(const Difference *difference)
{
    const Node *node =
        difference->after.kind == NODE_ABSENT ? &difference->before : &difference->after;
    return xasprintf("%s%s", *difference->path ? difference->path : ".",
                     is_folder(node) ? "/" : "");
}

static const char *reason_not_kept(const Difference *difference)
{
    const char *reason = kinds[difference->after.kind].text ? kinds[difference->after.kind].text
                                                            : kinds[difference->before.kind].text;
    return difference_is_kept(difference) ? NULL : translate(reason);
}

static void print_coloured(FILE *stream, Tone tone, const char *shown)
{
    static const char *const colours[] = {[TONE_STRONG] = "1",
                                          [TONE_GOOD] = "32",
                                          [TONE_CALM] = "36",
                                          [TONE_WARNING] = "33",
                                          [TONE_BAD] = "31"};
    if (colours[tone] != NULL && page_for(stdout).colour)
        fprintf(stream, "\033[%sm%s\033[0m", colours[tone], shown);
    else
        fputs(shown, stream);
}

/* A path is never broken, so that it can be copied. */
static void print_row(FILE *stream, Tone tone, const char *label, const char *subject,
                      const char *note)
{
    autofree char *shown = text_escape(subject);
    autofree char *remark = note ? xasprintf("  (%s)", note) : NULL;
    fputs("  ", stream);
    print_coloured(stream, tone, label);
    fprintf(stream, "%*s %s", (int)(LABEL_CELLS - MIN(page_cells(label), LABEL_CELLS)), "", shown);
    if (remark != NULL)
        print_coloured(stream, TONE_STRONG, remark);
    fputs("\n", stream);
}

/* The .git folders that the changes lie in. Sorting has put those of one folder nearly together. */
static List find_repositories(const Differences *differences)
{
    List folders = {0};
    EACH(difference, differences) {
        autofree char *folder = xstrndup(difference->path, difference_git_length(difference));
        if (*folder != '\0' &&
            (folders.count == 0 || !text_equal(folder, folders.items[folders.count - 1])))
            list_add_new(&folders, folder);
    }
    return folders;
}

static char *short_value(const char *value)
{
    if (value == NULL)
        return xstrdup(_("none"));
    return text_starts(value, "ref: ") ? xstrdup(value + strlen("ref: "))
                                       : xstrndup(value, MIN(strlen(value), SHORT_ID));
}

static void print_repository(FILE *stream, const Store *store, const ChangeSet *set,
                             const char *git, bool reversed)
{
    size_t files = 0;
    EACH(difference, &set->changes)
        files += difference_git_length(difference) == strlen(git) &&
                 text_starts(difference->path, git) && change_of(difference) != CHANGE_MODE &&
                 difference->before.kind != NODE_FOLDER && difference->after.kind != NODE_FOLDER;
    autofree char *note = xasprintf(_("files that differ: %zu"), files);
    print_row(stream, TONE_CALM, _("repository:"), git, note);
    AUTO(ref_moves_free)
    RefMoves moves = refs_moved(&store->objects, set->from.root, set->to.root, git);
    EACH(move, &moves) {
        autofree char *before = short_value(move->before);
        autofree char *after = short_value(move->after);
        autofree char *line = xasprintf("%s: %s -> %s", move->name, reversed ? after : before,
                                        reversed ? before : after);
        print_row(stream, TONE_CALM, "", line, NULL);
    }
}

static bool has_listed_content(const Differences *differences, const Difference *folder)
{
    autofree char *start = xasprintf("%s/", folder->path);
    for (const Difference *next = folder + 1;
         next < differences->items + differences->count && text_starts(next->path, folder->path);
         next++)
        if (text_starts(next->path, start))
            return true;
    return false;
}

void change_report_print(FILE *stream, const Store *store, const ChangeSet *set, bool reversed)
{
    autoconfig defaults = read_defaults();
    EACH(difference, &set->changes) {
        const ChangeKind change = change_of(difference);
        if (difference_git_length(difference) > 0 ||
            (change <= CHANGE_DELETED && has_listed_content(&set->changes, difference)))
            continue;
        autofree char *path = shown_path(difference);
        print_row(stream, changes[change].tone,
                  translate(reversed ? changes[change].to_undo : changes[change].done), path,
                  is_watched(&defaults, difference->path) ? _("watched: it can run code outside")
                                                          : reason_not_kept(difference));
    }
    autolist repositories = find_repositories(&set->changes);
    EACH(git, &repositories)
        print_repository(stream, store, set, *git, reversed);
}

void change_report_print_spared(FILE *stream, const ChangeSet *set)
{
    const Differences *const lists[] = {&set->edited, &set->not_kept};
    for (size_t i = 0; i < COUNT(lists); i++) {
        EACH(difference, lists[i]) {
            autofree char *path = shown_path(difference);
            print_row(stream, TONE_CALM, _("left alone:"), path,
                      lists[i] == &set->edited ? _("edited after the sandbox ended")
                                               : reason_not_kept(difference));
        }
    }
}

/* Tabs stay, and all other control characters are spelled out. */
static void print_line(FILE *stream, Tone tone, char *line)
{
    autobuffer text = {0};
    for (const char *piece; (piece = strsep(&line, "\t")) != NULL;) {
        autofree char *shown = text_escape(piece);
        buffer_printf(&text, "%s%s", shown, line ? "\t" : "");
    }
    print_coloured(stream, tone, text.data);
    fputs("\n", stream);
}

static void print_heading(FILE *stream, char *line)
{
    print_line(stream, TONE_STRONG, line);
    free(line);
}

static bool has_content(const Node *node)
{
    return node->kind == NODE_FILE || node->kind == NODE_LINK;
}

static int open_content(const Store *store, const Node *node)
{
    return has_content(node) ? objects_open_checked(&store->objects, node->hash) : scratch_open();
}

static bool print_hunks(FILE *stream, const Store *store, const Difference *difference,
                        const char *program)
{
    autoclose int before = open_content(store, &difference->before);
    autoclose int after = before >= 0 ? open_content(store, &difference->after) : -1;
    autoclose int output = after >= 0 ? scratch_open() : -1;
    autolist words = {0};
    LIST_ADD(&words, program, "-u", "/dev/fd/0", "/dev/fd/3");
    const pid_t child =
        output >= 0
            ? process_start(&(Process){&words, .descriptors = {before, output, output, after}})
            : -1;
    FILE *result = child > 0 && process_wait(child) <= 2 && lseek(output, 0, SEEK_SET) == 0
                       ? fdopen(dup(output), "r")
                       : NULL;
    if (result == NULL)
        return false;
    autofree char *line = NULL;
    size_t capacity = 0;
    ssize_t length;
    for (size_t number = 0; (length = getline(&line, &capacity, result)) > 0; number++) {
        /* diff looks for binary data only at a file's start, and a NUL must not hide what follows.
         */
        for (ssize_t i = 0; i < length; i++)
            line[i] = (char)(line[i] == '\n' ? '\0' : line[i] == '\0' ? '\177' : line[i]);
        if (number == 0 && !text_starts(line, "--- "))
            fprintf(stream, "%s\n", _("Binary files differ"));
        else if (number >= 2)
            print_line(stream,
                       *line == '+'   ? TONE_GOOD
                       : *line == '-' ? TONE_BAD
                       : *line == '@' ? TONE_CALM
                                      : TONE_PLAIN,
                       line);
    }
    return fclose(result) == 0;
}

static unsigned git_mode(const Node *node)
{
    return node->kind == NODE_LINK
               ? S_IFLNK
               : (unsigned)(node->kind == NODE_FOLDER ? S_IFDIR : S_IFREG) | node->mode;
}

bool change_report_print_diff(FILE *stream, const Store *store, const ChangeSet *set, Error *error)
{
    autofree char *program = find_program("diff", SYSTEM_FOLDERS, "/");
    if (program == NULL)
        return fail(error, _("%s: command not found"), "diff");
    EACH(difference, &set->changes) {
        const Node *before = &difference->before;
        const Node *after = &difference->after;
        const char *path = difference->path;
        if (difference_git_length(difference) > 0 ||
            !(has_content(before) || has_content(after) || !difference_is_kept(difference)))
            continue;
        print_heading(stream, xasprintf("diff --git a/%s b/%s", path, path));
        if (!difference_is_kept(difference)) {
            fprintf(stream, "%s\n", reason_not_kept(difference));
            continue;
        }
        if (!has_content(before) || !has_content(after)) {
            print_heading(stream,
                          xasprintf("%s file mode %o", has_content(after) ? "new" : "deleted",
                                    git_mode(has_content(after) ? after : before)));
        } else if (git_mode(before) != git_mode(after)) {
            print_heading(stream, xasprintf("old mode %o", git_mode(before)));
            print_heading(stream, xasprintf("new mode %o", git_mode(after)));
        }
        if (change_of(difference) == CHANGE_MODE)
            continue;
        print_heading(stream,
                      has_content(before) ? xasprintf("--- a/%s", path) : xstrdup("--- /dev/null"));
        print_heading(stream,
                      has_content(after) ? xasprintf("+++ b/%s", path) : xstrdup("+++ /dev/null"));
        if (!print_hunks(stream, store, difference, program))
            return fail(error, _("cannot compare %s: %s"), path,
                        errno == EBADMSG ? _("its copy in the store is damaged")
                                         : translate_errno(errno));
    }
    autolist repositories = find_repositories(&set->changes);
    EACH(git, &repositories)
        print_repository(stream, store, set, *git, false);
    return true;
}

static void add_differences(cJSON *json, const char *name, const Differences *differences,
                            const Config *defaults)
{
    cJSON *array = cJSON_AddArrayToObject(json, name);
    EACH(difference, differences) {
        if (difference_git_length(difference) > 0 && text_equal(name, "changes"))
            continue;
        cJSON *item = cJSON_CreateObject();
        json_add_string(item, "path", *difference->path ? difference->path : ".");
        json_add_string(item, "change", changes[change_of(difference)].json);
        json_add_string(item, "before", kinds[difference->before.kind].json);
        json_add_string(item, "after", kinds[difference->after.kind].json);
        cJSON_AddBoolToObject(item, "watched", is_watched(defaults, difference->path));
        cJSON_AddItemToArray(array, item);
    }
}

cJSON *change_report_json(const Store *store, const ChangeSet *set)
{
    autoconfig defaults = read_defaults();
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "version", SCHEMA_VERSION);
    json_add_string(json, "workspace", store->workspace);
    cJSON_AddNumberToObject(json, "from", set->from.number);
    cJSON_AddItemToObject(json, "to",
                          set->to.number ? cJSON_CreateNumber(set->to.number) : cJSON_CreateNull());
    add_differences(json, "changes", &set->changes, &defaults);
    add_differences(json, "edited", &set->edited, &defaults);
    add_differences(json, "notKept", &set->not_kept, &defaults);
    cJSON *refs = cJSON_AddArrayToObject(json, "refs");
    autolist repositories = find_repositories(&set->changes);
    EACH(git, &repositories) {
        AUTO(ref_moves_free)
        RefMoves moves = refs_moved(&store->objects, set->from.root, set->to.root, *git);
        EACH(move, &moves) {
            cJSON *item = cJSON_CreateObject();
            json_add_string(item, "repository", *git);
            json_add_string(item, "name", move->name);
            json_add_string(item, "before", move->before);
            json_add_string(item, "after", move->after);
            cJSON_AddItemToArray(refs, item);
        }
    }
    return json;
}
