#include "wrapper/git/operation.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/config.h"
#include "wrapper/git/folder.h"

enum {
    MAX_BYTES = 32 << 20
};

static const char *const folders[] = {"rebase-merge", "sequencer"};
static const char *const harmless_steps[] = {
    "pick",  "p", "reword", "r", "edit",  "e", "squash",     "s", "fixup", "f", "drop", "d",
    "label", "l", "reset",  "t", "merge", "m", "update-ref", "u", "break", "b", "noop", "revert"};
/* git runs any other strategy as a program. */
static const char *const built_in_strategies[] = {"ort",     "recursive", "resolve",
                                                  "octopus", "ours",      "subtree"};

void git_watch_operations(Watches *watches, const char *git_folder)
{
    for (size_t i = 0; i < COUNT(folders); i++) {
        autofree char *path = path_join(git_folder, folders[i]);
        watches_add(watches, path, WATCH_GIT_OPERATION);
    }
}

bool git_operation_is_over(const char *path)
{
    return TEXT_AMONG(path_name(path), folders) && access(path, F_OK) != 0 && errno == ENOENT;
}

static void check_steps(const char *text, List *commands)
{
    autolist lines = list_split(text, "\n");
    EACH(line, &lines) {
        const char *start = *line + strspn(*line, " \t\r");
        autofree char *step = xstrndup(start, strcspn(start, " \t\r"));
        /* core.commentChar chooses a sign, and no step starts with one. */
        if (*step != '\0' && strchr("#;@!$%^&|:/", *step) == NULL &&
            !TEXT_AMONG(step, harmless_steps))
            list_add(commands, start);
    }
}

static void check_strategy(const char *text, List *commands)
{
    autofree char *name = text_before(text, "\n");
    if (!TEXT_AMONG(name, built_in_strategies))
        list_add(commands, name);
}

static void check_options(const char *text, List *commands)
{
    autolist settings = git_config_parse(text);
    EACH(setting, &settings)
        if (text_starts(*setting, "options.strategy="))
            check_strategy(*setting + strlen("options.strategy="), commands);
}

List git_operation_commands(const char *folder)
{
    static const struct {
        const char *name;
        void (*check)(const char *text, List *commands);
    } files[] = {{"git-rebase-todo", check_steps},
                 {"todo", check_steps},
                 {"strategy", check_strategy},
                 {"opts", check_options}};
    List commands = {0};
    if (git_is_absent(folder))
        return commands;
    for (size_t i = 0; i < COUNT(files); i++) {
        autofree char *path = path_join(folder, files[i].name);
        size_t length = 0;
        autofree char *text = file_read(path, MAX_BYTES, &length);
        /* The read itself tells absence, because a running git may make the file just after it. */
        const bool was_absent = text == NULL && (errno == ENOENT || errno == ENOTDIR);
        struct stat status;
        if (text != NULL && strlen(text) == length)
            files[i].check(text, &commands);
        else if (!was_absent || (lstat(path, &status) == 0 && S_ISLNK(status.st_mode)))
            list_take(&commands, xasprintf("%s cannot be read", files[i].name));
    }
    return commands;
}

void git_judge_operations(const char *git_folder, List *suspects)
{
    for (size_t i = 0; i < COUNT(folders); i++) {
        autofree char *path = path_join(git_folder, folders[i]);
        autolist commands = git_operation_commands(path);
        if (commands.count > 0)
            list_add(suspects, path);
    }
}
