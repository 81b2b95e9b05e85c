#include "shellrc/loads.h"

#include <glob.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "shellrc/function.h"
#include "shellrc/known.h"
#include "shellrc/words.h"

/* A sandbox may have written what is read here, so all work is bounded. */
enum {
    MAX_FILES = 512,
    MAX_LOOKUPS = 4096,
    MAX_FUNCTIONS = 128,
    MAX_BYTES = 1 << 20,
    MAX_DEPTH = 12,
    MAX_WILDCARDS = 3,
    WILDCARD_COST = 8,
    MAX_ARGUMENTS = 4
};

static const char *const command_prefixes[] = {
    "if",     "then", "else", "elif",    "do",      "while",    "!",         "{",
    "and",    "or",   "not",  "begin",   "builtin", "command",  "export",    "local",
    "noglob", "bass", "fenv", "typeset", "declare", "readonly", "zsh-defer",
};
static const char *const tests[] = {"[", "[[", "test"};
static const char *const function_paths[] = {"fpath", "FPATH", "fish_function_path",
                                             "fish_complete_path"};
/* A function is read only if its body has one of these, or calls another that is read. */
static const char *const signs_of_loading[] = {"source ", " . ",   "\t. ",      "\n. ",     ";. ",
                                               "\\. ",    "fpath", "HISTFILE=", "eval \"$("};

/* A file that is being read. */
typedef struct Script {
    struct Script *caller;
    const char *path;
    List folders;       /* the one that it lies in, as named and real, unless that is shared */
    List listings;      /* what its `find` commands print */
    bool loads_unknown; /* it loads a path of which nothing is known */
    bool has_functions;
} Script;

typedef struct {
    Loads *loads;
    const char *home;
    const char *own_cache; /* the sandbox's, which no shell outside loads from; or NULL */
    List shared_folders;
    Expander expander;
    struct {
        Function *items;
        size_t count;
    } functions;
    Script *script;
    size_t lookups;
    size_t bytes;
    int depth;
    int branches;  /* the open `if` and `case` commands */
    bool optional; /* this command follows && or || */
    bool uncalled; /* this is the definition of a function, which may never run */
} Scan;

static void scan_text(Scan *scan, const char *text);

/* A large framework leaves a quarter of each limit to the startup file that goes on after it. */
static size_t share(const Scan *scan, size_t limit)
{
    return scan->depth > 1 ? limit / 4 * 3 : limit;
}

static bool may_look(Scan *scan, size_t cost)
{
    const bool may = scan->lookups + cost <= share(scan, MAX_LOOKUPS) &&
                     scan->loads->needed.count < share(scan, MAX_FILES);
    scan->lookups += may ? cost : 0;
    return may;
}

static bool is_own_place(const Scan *scan, const char *path)
{
    return path_below(path, scan->home) && !list_has(&scan->shared_folders, path) &&
           (scan->own_cache == NULL || !path_within(path, scan->own_cache));
}

static void add_needed(Scan *scan, const char *path)
{
    if (list_add_new(&scan->loads->needed, path))
        list_add(&scan->loads->named_by, scan->script->path);
}

/* Adds the path that `pattern` names, if that is in home and of this type; 0 is any type. */
static void need_existing(Scan *scan, const char *pattern, mode_t type, bool is_loaded)
{
    autolist choices = pattern_choices(pattern);
    EACH(choice, &choices) {
        autofree char *written = words_unescape(*choice);
        autofree char *path = *written == '/' ? path_clean(written) : NULL;
        struct stat status;
        if (path == NULL || !pattern_is_known(path) || !is_own_place(scan, path) ||
            !may_look(scan, 1) || stat(path, &status) != 0 ||
            (type != 0 && (status.st_mode & S_IFMT) != type))
            continue;
        add_needed(scan, path);
        if (is_loaded)
            list_add_new(&scan->loads->files, path);
    }
}

/* The patterns without braces that the words of `text` stand for. */
static List expand_words(Scan *scan, const char *text)
{
    autolist words = words_read_command(&text, &scan->expander);
    autofree char *all = pattern_of_choices(&words);
    return pattern_choices(all);
}

static void need_paths_of(Scan *scan, const char *program)
{
    const char *known = known_paths_of(path_name(program));
    autolist paths = known && may_look(scan, 1) ? expand_words(scan, known) : (List){0};
    EACH(path, &paths)
        need_existing(scan, *path, 0, false);
}

/* If `pattern` lies in the folder of a file that is being read, all of that folder is needed. */
static bool need_folder_around(Scan *scan, const char *pattern)
{
    autofree char *path = words_unescape(pattern);
    for (const Script *script = scan->script; script != NULL; script = script->caller)
        EACH(folder, &script->folders)
            if (path_below(path, *folder)) {
                add_needed(scan, *folder);
                return true;
            }
    return false;
}

static List own_folders_of(const Scan *scan, const char *path)
{
    List folders = {0};
    autofree char *real = file_real_path(path);
    const char *const spellings[] = {path, real ? real : path};
    for (size_t i = 0; i < COUNT(spellings); i++) {
        autofree char *folder = path_parent(spellings[i]);
        if (is_own_place(scan, folder))
            list_add_new(&folders, folder);
    }
    return folders;
}

static void load(Scan *scan, const char *pattern);

/* The shell itself finds a startup file, so one that asks where it lies is no sign of a package. */
static void finish_script(Scan *scan, const Script *script)
{
    const bool is_package =
        scan->depth > 1 && scan->expander.file_was_used && script->has_functions;
    if (script->loads_unknown)
        EACH(listing, &script->listings)
            load(scan, *listing);
    if (script->folders.count > 0 &&
        (is_package || (script->loads_unknown && script->listings.count == 0)))
        add_needed(scan, script->folders.items[script->folders.count - 1]);
}

static bool mentions_outside_comments(const char *text, const char *word)
{
    for (const char *found = text; (found = strstr(found, word)) != NULL;) {
        const char *before = found;
        while (before > text && strchr("#\n", before[-1]) == NULL)
            before--;
        if (before == text || before[-1] == '\n')
            return true;
        found += strcspn(found, "\n");
    }
    return false;
}

static void scan_script(Scan *scan, const char *path, const char *text)
{
    Script script = {scan->script, path, .folders = own_folders_of(scan, path)};
    autofree char *pattern = words_escape(path);
    const Scan before = *scan;
    scan->script = &script;
    scan->expander.file = pattern;
    scan->expander.file_was_used = false;
    scan->depth++;
    scan->loads->starts_ssh_agent |= mentions_outside_comments(text, "ssh-agent");
    scan_text(scan, text_without_bom(text));
    finish_script(scan, &script);
    scan->depth--;
    scan->expander.file_was_used = before.expander.file_was_used;
    scan->expander.file = before.expander.file;
    scan->script = before.script;
    list_free(&script.folders);
    list_free(&script.listings);
}

static void scan_file(Scan *scan, const char *written)
{
    autofree char *path = strstr(written, "/..") ? file_real_path(written) : path_clean(written);
    struct stat status;
    if (path == NULL || (scan->own_cache != NULL && path_within(path, scan->own_cache)) ||
        scan->loads->needed.count >= share(scan, MAX_FILES) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode) || !list_add_new(&scan->loads->files, path))
        return;
    add_needed(scan, path);
    need_paths_of(scan, path);
    if (scan->depth >= MAX_DEPTH || scan->bytes >= share(scan, MAX_BYTES) ||
        (scan->depth > 0 && !path_within(path, scan->home)))
        return;
    size_t length = 0;
    autofree char *text = file_read(path, share(scan, MAX_BYTES) - scan->bytes, &length);
    if (text == NULL)
        return;
    scan->bytes += length;
    scan_script(scan, path, text);
}

static void scan_matches(Scan *scan, const char *pattern)
{
    size_t wildcards = 0;
    for (const char *rest = pattern; *(rest += pattern_literal_length(rest)) != '\0'; rest++)
        wildcards++;
    glob_t matches = {0};
    if (wildcards > MAX_WILDCARDS || !may_look(scan, 1 + wildcards * WILDCARD_COST))
        need_folder_around(scan, pattern);
    else if (glob(pattern, 0, NULL, &matches) == 0)
        for (size_t i = 0; i < matches.gl_pathc && may_look(scan, 1); i++)
            scan_file(scan, matches.gl_pathv[i]);
    globfree(&matches);
}

/* A path that starts with an unknown folder most often starts with the script's own. */
static void load_relative(Scan *scan, const char *pattern)
{
    const char *folder = list_value(&scan->expander.variables, "PWD");
    const char *rest = pattern + strspn(pattern, WORD_UNKNOWN);
    if (*rest == '\0' || !pattern_is_known(rest)) {
        scan->script->loads_unknown |= !scan->uncalled;
    } else if (rest == pattern && folder != NULL && *folder == '/') {
        autofree char *path = path_join(folder, pattern);
        load(scan, path);
    } else if (*rest == '/' && !scan->uncalled) {
        EACH(own, &scan->script->folders) {
            autofree char *escaped = words_escape(*own);
            autofree char *path = xasprintf("%s%s", escaped, rest);
            load(scan, path);
        }
    }
}

/* An unknown part is taken as "*", unless that would match whatever lies in a shared folder. */
static void load_partly_known(Scan *scan, const char *pattern)
{
    autofree char *start = xstrndup(pattern, pattern_literal_length(pattern));
    autofree char *named = words_unescape(start);
    autofree char *folder = xstrndup(named, (size_t)(strrchr(named, '/') - named));
    const bool is_own = is_own_place(scan, folder);
    const bool has_stem = strlen(named) > strlen(folder) + strlen("/.");
    const bool is_deep = strstr(pattern, "/**/") != NULL;
    if (!path_within(folder, scan->home) || (is_deep && !is_own))
        return;
    if (!pattern_is_known(pattern) &&
        (need_folder_around(scan, pattern) || scan->uncalled || !(is_own || has_stem)))
        return;
    if (is_deep) {
        autofree char *escaped = words_escape(folder);
        need_existing(scan, escaped, S_IFDIR, false);
    }
    autofree char *guess = pattern_replace(pattern, WORD_UNKNOWN, "*", true);
    autofree char *levels = pattern_replace(guess, "/**/", "/{,*/,*/*/}", false);
    autolist choices = pattern_choices(levels);
    EACH(choice, &choices)
        scan_matches(scan, *choice);
}

static void load(Scan *scan, const char *pattern)
{
    autolist choices = may_look(scan, 1) ? pattern_choices(pattern) : (List){0};
    if (choices.count == PATTERN_MAX_CHOICES)
        need_folder_around(scan, choices.items[0]);
    EACH(choice, &choices) {
        if (**choice != '/')
            load_relative(scan, *choice);
        else if ((*choice)[pattern_literal_length(*choice)] != '\0')
            load_partly_known(scan, *choice);
        else
            scan_matches(scan, *choice);
    }
}

/* zsh and fish load functions from the folders in these variables. */
static void add_function_folders(Scan *scan, const char *pattern)
{
    autofree char *separated = pattern_replace(pattern, ":", ",", true);
    autofree char *all = xasprintf("{%s}", separated);
    autolist choices = pattern_choices(all);
    EACH(choice, &choices) {
        need_folder_around(scan, *choice);
        need_existing(scan, *choice, S_IFDIR, true);
    }
}

static void note_assignment(Scan *scan, const char *name, const char *pattern)
{
    Loads *loads = scan->loads;
    if (*pattern != '/' || !pattern_is_known(pattern))
        return;
    autofree char *value = words_unescape(pattern);
    if (text_equal(name, "HISTFILE") && loads->histories.count < MAX_FILES)
        list_add_new(&loads->histories, value);
    if (text_equal(name, "ZDOTDIR") && text_ends(scan->script->path, "zshenv")) {
        free(loads->zdotdir);
        free(loads->zdotdir_source);
        loads->zdotdir = steal(&value);
        loads->zdotdir_source = xstrdup(scan->script->path);
    }
}

/* A variable that may or may not be set here keeps its old value as a choice. */
static void assign(Scan *scan, const char *name, const char *pattern, bool appends)
{
    if (TEXT_AMONG(name, function_paths)) {
        if (may_look(scan, 1))
            add_function_folders(scan, pattern);
        return;
    }
    note_assignment(scan, name, pattern);
    const char *old = appends || scan->branches > 0 || scan->optional
                          ? list_value(&scan->expander.variables, name)
                          : NULL;
    const bool keeps = old != NULL && (strchr(old, '/') != NULL || appends) && may_look(scan, 1);
    autofree char *value = keeps ? pattern_either(old, pattern) : xstrdup(pattern);
    expander_set(&scan->expander, name, value);
}

static char *any_of(char *const *words)
{
    autolist all = {0};
    list_add_all(&all, (const char *const *)words);
    return pattern_of_choices(&all);
}

/* A loop's variable takes all of its values at once. bash splits and globs quoted text here too. */
static void assign_loop(Scan *scan, const char *name, char *const *values)
{
    autolist all = {0};
    for (; *values != NULL; values++) {
        autofree char *wild = pattern_replace(*values, "\\*", "*", true);
        autofree char *lines = pattern_replace(wild, " /", "\n/", true);
        autolist pieces = list_split(lines, "\n");
        list_add(&all, *values);
        if (pieces.count > 1 || !text_equal(wild, *values))
            list_extend(&all, &pieces);
    }
    autofree char *pattern = pattern_of_choices(&all);
    expander_set(&scan->expander, name, pattern);
}

static void scan_body(Scan *scan, const Function *function, char *const *arguments)
{
    scan->bytes += strlen(function->body);
    if (scan->depth >= MAX_DEPTH || scan->bytes > share(scan, MAX_BYTES) || !may_look(scan, 1))
        return;
    static const char *const names[MAX_ARGUMENTS + 1] = {"argv", "1", "2", "3", "4"};
    autolist before = {0};
    autofree char *all = any_of(arguments);
    for (size_t i = 0; i < COUNT(names); i++) {
        const char *old = list_value(&scan->expander.variables, names[i]);
        const char *value = i == 0 ? all : *arguments ? *arguments++ : "";
        list_add(&before, old ? old : "");
        expander_set(&scan->expander, names[i], *value ? value : WORD_UNKNOWN);
    }
    scan->depth++;
    scan_text(scan, function->body);
    scan->depth--;
    for (size_t i = 0; i < COUNT(names); i++)
        expander_set(&scan->expander, names[i], before.items[i]);
}

static bool may_load(const Scan *scan, const char *body)
{
    for (size_t i = 0; i < COUNT(signs_of_loading); i++)
        if (strstr(body, signs_of_loading[i]) != NULL)
            return true;
    EACH(function, &scan->functions)
        if (strstr(body, function->name) != NULL)
            return true;
    return false;
}

/* A hook or the user may call it, so it is read once without arguments. */
static void define(Scan *scan, Function function)
{
    scan->script->has_functions = true;
    if (!may_load(scan, function.body) || scan->functions.count >= share(scan, MAX_FUNCTIONS)) {
        function_free(&function);
        return;
    }
    const bool uncalled = scan->uncalled;
    scan->uncalled = true;
    scan->branches++;
    scan_body(scan, &function, (char *[]){NULL});
    scan->branches--;
    scan->uncalled = uncalled;
    PUSH(&scan->functions, function);
}

/* The function has no name while it runs, so that recursion ends. */
static bool call(Scan *scan, char *const *words)
{
    for (size_t i = scan->functions.count; i-- > 0;) {
        const Function function = scan->functions.items[i];
        if (!text_equal(function.name, words[0]))
            continue;
        scan->functions.items[i].name = (char[]){WORD_UNKNOWN};
        scan_body(scan, &function, words + 1);
        scan->functions.items[i].name = function.name;
        return true;
    }
    return false;
}

/* A command whose output the shell runs needs the files that it names, as in `cat FILE`. */
static void need_for_output(Scan *scan, char *const *words)
{
    autolist all = {0};
    list_extend(&all, &scan->expander.unknown_words);
    list_add_all(&all, (const char *const *)words);
    EACH(word, &all) {
        const char *path = strchr(*word, '=') ? strchr(*word, '=') + 1 : *word;
        need_paths_of(scan, *word);
        need_existing(scan, path + (*path == '<'), S_IFREG, false);
    }
}

static void scan_source(Scan *scan, char *const *words)
{
    words += text_equal(words[1], "--");
    if (words[1] == NULL || *words[1] == '<' || text_starts(words[1], "/dev/"))
        need_for_output(scan, words + 1);
    else
        load(scan, words[1]);
}

static void scan_eval(Scan *scan, char *const *words)
{
    need_for_output(scan, words + 1);
}

static void scan_for(Scan *scan, char *const *words)
{
    autofree char *arguments = xstrdup(list_value(&scan->expander.variables, "argv"));
    if (words[1] != NULL)
        assign_loop(scan, words[1],
                    text_equal(words[2], "in") ? words + 3 : (char *[]){arguments, NULL});
}

static void scan_set(Scan *scan, char *const *words)
{
    bool appends = false;
    for (words++; *words != NULL && **words == '-'; words++)
        appends |= strpbrk(*words, "ap") != NULL && !text_equal(*words, "--export") &&
                   !text_equal(*words, "--global") && !text_equal(*words, "--local");
    autofree char *values = *words != NULL && words[1] != NULL ? any_of(words + 1) : NULL;
    if (values != NULL)
        assign(scan, *words, values, appends);
}

static void scan_cd(Scan *scan, char *const *words)
{
    if (!scan->uncalled)
        expander_set(&scan->expander, "PWD", words[1] ? words[1] : WORD_UNKNOWN);
}

static void scan_read(Scan *scan, char *const *words)
{
    for (words++; *words != NULL; words++)
        if (**words != '-' && strchr(*words, '=') == NULL)
            expander_set(&scan->expander, *words, WORD_UNKNOWN);
}

static const struct {
    const char *name;
    void (*scan)(Scan *scan, char *const *words);
} builtins[] = {
    {".", scan_source}, {"source", scan_source}, {"eval", scan_eval}, {"for", scan_for},
    {"set", scan_set},  {"cd", scan_cd},         {"pushd", scan_cd},  {"read", scan_read},
};

/* Any other use of a path in the script's own folder is one that cannot be followed. */
static void scan_other(Scan *scan, char *const *words)
{
    List *listings = &scan->script->listings;
    autofree char *listing =
        text_equal(*words, "find") ? words_output(words, &scan->expander) : NULL;
    if (listing != NULL && may_look(scan, 1))
        list_add(listings, listing);
    need_paths_of(scan, *words);
    for (char *const *word = words; *word != NULL && listing == NULL; word++) {
        if (text_starts(*word, "</") && strchr(*word, '*') != NULL && may_look(scan, 1))
            list_add(listings, *word + 1);
        else if (**word == '/' && !scan->uncalled && !TEXT_AMONG(*words, tests))
            need_folder_around(scan, *word);
    }
}

static void scan_command(Scan *scan, char *const *words)
{
    for (; *words != NULL; words++) {
        const char *sign = strchr(*words, '=');
        if (sign != NULL && sign > *words) {
            const bool appends = sign[-1] == '+';
            autofree char *name = xstrndup(*words, (size_t)(sign - *words) - appends);
            assign(scan, name, sign + 1, appends);
        } else if (**words != '-' && !TEXT_AMONG(*words, command_prefixes)) {
            break;
        }
    }
    if (*words == NULL)
        return;
    for (size_t i = 0; i < COUNT(builtins); i++)
        if (text_equal(*words, builtins[i].name)) {
            builtins[i].scan(scan, words);
            return;
        }
    if (!call(scan, words))
        scan_other(scan, words);
}

/* fish ends every block with "end", so there all blocks count as branches. */
static int change_of_branches(const Scan *scan, const char *word)
{
    static const char *const openers[] = {"if", "case"};
    static const char *const closers[] = {"fi", "esac", "end"};
    static const char *const fish_openers[] = {"if", "switch", "for", "while", "begin"};
    const bool opens = scan->expander.family == SHELL_FISH ? TEXT_AMONG(word, fish_openers)
                                                           : TEXT_AMONG(word, openers);
    return opens - TEXT_AMONG(word, closers);
}

static void scan_text(Scan *scan, const char *text)
{
    const int branches = scan->branches;
    autolist piped = {0};
    for (const char *start = text;
         *text != '\0' && scan->expander.work < share(scan, WORDS_MAX_WORK);) {
        Function function;
        if (function_read(&text, scan->expander.family, &function)) {
            define(scan, function);
            continue;
        }
        const bool follows_operator = text > start && strchr("&|", text[-1]) != NULL;
        autolist words = words_read_command(&text, &scan->expander);
        if (words.count == 0)
            continue;
        /* zsh's `for NAME (VALUES) COMMAND`. */
        const char *keyword = words.items[0];
        if (text[-1] == '(' && words.count == 2 && text_starts(keyword, "for")) {
            autolist values = words_read_command(&text, &scan->expander);
            assign_loop(scan, words.items[1], values.items ? values.items : (char *[]){NULL});
            continue;
        }
        if (words.count == 1 && text_equal(keyword, "source") && piped.count > 0)
            need_for_output(scan, piped.items);
        scan->branches = MAX(scan->branches + change_of_branches(scan, keyword), branches);
        scan->optional =
            follows_operator || text_equal(keyword, "and") || text_equal(keyword, "or");
        scan_command(scan, words.items);
        list_free(&piped);
        if (text[-1] == '|')
            list_extend(&piped, &words);
    }
    scan->branches = branches;
}

/* A file that a link leads out of the folder is not shown with the folder. */
static bool is_shown_by(const char *path, const char *folder)
{
    if (!path_below(path, folder))
        return false;
    autofree char *real = file_real_path(path);
    autofree char *real_folder = file_real_path(folder);
    return real != NULL && real_folder != NULL && path_below(real, real_folder);
}

/* With an agent of its own, the sandbox has its own ~/.ssh and so needs no file from there. */
static void shorten_needed(Loads *loads, const char *home)
{
    autofree char *ssh = path_join(home, ".ssh");
    autolist all = loads->needed;
    autolist named_by = loads->named_by;
    loads->needed = loads->named_by = (List){0};
    for (size_t i = 0; i < all.count; i++) {
        bool is_shown = loads->starts_ssh_agent && path_within(all.items[i], ssh);
        EACH(folder, &all)
            is_shown = is_shown || is_shown_by(all.items[i], *folder);
        if (!is_shown) {
            list_add(&loads->needed, all.items[i]);
            list_add(&loads->named_by, named_by.items[i]);
        }
    }
}

Loads loads_find(ShellFamily family, const List *environment, bool login)
{
    Loads loads = {0};
    Scan scan = {.loads = &loads,
                 .home = list_value(environment, "HOME"),
                 .own_cache = list_value(environment, "XDG_CACHE_HOME"),
                 .expander = {.family = family, .real_path = file_real_path},
                 .script = &(Script){.path = ""}};
    EACH(variable, environment)
        if (!text_starts(*variable, "PWD="))
            list_take(&scan.expander.variables, words_escape(*variable));
    autolist shared = expand_words(&scan, known_shared_folders);
    EACH(folder, &shared)
        list_take(&scan.shared_folders, words_unescape(*folder));
    scan_text(&scan, known_startup_script(family, login));
    shorten_needed(&loads, scan.home);

    EACH(function, &scan.functions)
        function_free(function);
    free(scan.functions.items);
    list_free(&scan.shared_folders);
    expander_free(&scan.expander);
    return loads;
}

void loads_free(Loads *loads)
{
    list_free(&loads->files);
    list_free(&loads->needed);
    list_free(&loads->named_by);
    list_free(&loads->histories);
    free(loads->zdotdir);
    free(loads->zdotdir_source);
}
