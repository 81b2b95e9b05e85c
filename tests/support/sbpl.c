#include "tests/support/sbpl.h"

#include <fnmatch.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "base/set.h"
#include "base/text.h"
#include "tests/support/test.h"

/* An atom, a string, or a list. */
struct Sbpl {
    char *text;
    bool quoted;
    const char *cause; /* of a rule: its errno, if it has one */
    Sbpl **items;
    size_t count;
};

/* What (deny default) does not reach. */
static const char *const open_by_default[] = {
    "process-info*",       "file-map-executable", "file-link",        "iokit-get-properties",
    "file-test-existence", "system-fcntl",        "file-clone",       "nvram*",
    "mach-task-name",      "mach-task-read",      "mach-task-inspect"};

static const char *const filters[] = {"literal",
                                      "subpath",
                                      "prefix",
                                      "regex",
                                      "vnode-type",
                                      "extension",
                                      "target",
                                      "require-all",
                                      "require-any",
                                      "require-not",
                                      "global-name",
                                      "global-name-prefix",
                                      "global-name-regex",
                                      "local-name",
                                      "xpc-service-name",
                                      "xpc-service-name-prefix",
                                      "sysctl-name",
                                      "sysctl-name-prefix",
                                      "sysctl-name-regex",
                                      "ioctl-command",
                                      "fcntl-command",
                                      "local",
                                      "remote",
                                      "socket-domain",
                                      "socket-protocol",
                                      "preference-domain",
                                      "iokit-registry-entry-class",
                                      "iokit-user-client-class",
                                      "ipc-posix-name",
                                      "ipc-posix-name-prefix"};

static const char *skip_blanks(const char *text)
{
    while (*(text += strspn(text, " \t\r\n")) == ';')
        text += strcspn(text, "\n");
    return text;
}

static Sbpl *read_node(const char **cursor, const List *parameters)
{
    Sbpl *node = xcalloc(1, sizeof *node);
    const char *text = *cursor + text_starts(*cursor, "#\"");
    if (*text != '(') {
        node->quoted = *text == '"';
        const size_t length = node->quoted ? strcspn(text + 1, "\"") : strcspn(text, " \n();");
        assert_true(node->quoted ? text[1 + length] == '"' : length > 0);
        node->text = xstrndup(text + node->quoted, length);
        *cursor = text + length + (node->quoted ? 2 : 0);
        return node;
    }
    for (text = skip_blanks(text + 1); *text != ')'; text = skip_blanks(text)) {
        Sbpl *item = read_node(&text, parameters);
        if (item->count == 0 || !text_equal(item->items[0]->text, "with")) {
            PUSH(node, item);
            continue;
        }
        assert_true(item->count == 3 && node->count > 1 &&
                    text_equal(node->items[0]->text, "deny"));
        if (text_equal(item->items[1]->text, "errno"))
            node->cause = intern(item->items[2]->text);
        else
            assert_string_equal(item->items[1]->text, "message");
        sbpl_free(&item);
    }
    *cursor = text + 1;
    if (node->count != 2 || !text_equal(node->items[0]->text, "param"))
        return node;

    Sbpl *value = xcalloc(1, sizeof *value);
    *value = (Sbpl){xstrdup(list_value(parameters, node->items[1]->text)), true};
    assert_non_null(value->text);
    sbpl_free(&node);
    return value;
}

static void check_filter(const Sbpl *filter)
{
    const char *name = filter->count > 1 ? filter->items[0]->text : "()";
    if (!TEXT_AMONG(name, filters))
        fail_msg("unknown or empty filter %s", name);
    if (text_equal(name, "subpath"))
        assert_true(text_equal(filter->items[1]->text, "/") ||
                    !text_ends(filter->items[1]->text, "/"));
    for (size_t i = 1; i < filter->count; i++)
        if (filter->items[i]->text == NULL)
            check_filter(filter->items[i]);
}

static void check_rule(const Sbpl *rule)
{
    if (rule->count < 2 || rule->items[1]->text == NULL) {
        fail_msg("%s", "a rule has no operation");
        return;
    }
    assert_true(text_equal(rule->items[0]->text, "allow") ||
                text_equal(rule->items[0]->text, "deny"));
    for (size_t i = 1; i < rule->count; i++) {
        if (rule->items[i]->text == NULL) {
            check_filter(rule->items[i]);
            continue;
        }
        autofree char *line = xasprintf("\n%s\n", rule->items[i]->text);
        if (rule->items[i]->quoted || !strstr(embedded_text(support_files, "operations.txt"), line))
            fail_msg("no public profile has the operation %s", rule->items[i]->text);
    }
}

Sbpl *sbpl_parse(const char *text, const List *parameters)
{
    assert_true(text_starts(text, "(version 1)"));
    Sbpl *profile = xcalloc(1, sizeof *profile);
    for (text = skip_blanks(text + strlen("(version 1)")); *text != '\0';
         text = skip_blanks(text)) {
        Sbpl *rule = read_node(&text, parameters);
        PUSH(profile, rule);
        check_rule(rule);
    }
    return profile;
}

void sbpl_free(Sbpl **profile)
{
    EACH(item, *profile)
        sbpl_free(item);
    free((*profile)->items);
    free((*profile)->text);
    free(*profile);
}

static bool matches_regex(const char *text, const char *pattern)
{
    regex_t compiled;
    assert_int_equal(regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB), 0);
    const bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

static bool matches_text(const char *filter, const char *text, const char *argument)
{
    if (text == NULL)
        return false;
    if (text_equal(filter, "subpath"))
        return path_within(text, argument);
    if (text_ends(filter, "prefix"))
        return text_starts(text, argument);
    return text_ends(filter, "regex") ? matches_regex(text, argument) : text_equal(text, argument);
}

static const char *subject_of(const char *filter, Access access)
{
    if (text_among(filter, (const char *[]){"literal", "subpath", "prefix", "regex"}, 4))
        return access.path;
    if (text_equal(filter, "vnode-type"))
        return access.type ? access.type : "REGULAR-FILE";
    if (text_starts(filter, "xpc-service-name"))
        return access.xpc_name;
    return text_equal(filter, "target") ? access.target : access.name;
}

static bool holds(const char *class, Access access)
{
    for (size_t i = 0; access.held != NULL && access.path != NULL && i < access.held->count; i++) {
        const char *path = list_value(&(List){&access.held->items[i], 1}, class);
        if (path != NULL && path_within(access.path, path))
            return true;
    }
    return text_equal(access.extension, class);
}

static bool matches(const Sbpl *filter, Access access)
{
    const char *name = filter->items[0]->text;
    if (text_equal(name, "local") || text_equal(name, "remote")) {
        if (text_equal(filter->items[1]->text, "unix-socket"))
            return access.path != NULL && (filter->count == 2 || matches(filter->items[2], access));
        return access.address != NULL &&
               (filter->count == 2 || fnmatch(filter->items[2]->text, access.address, 0) == 0);
    }
    if (text_equal(name, "extension"))
        return holds(filter->items[1]->text, access);
    if (text_equal(name, "require-not"))
        return !matches(filter->items[1], access);
    const bool all = text_equal(name, "require-all");
    for (size_t i = 1; i < filter->count; i++) {
        const Sbpl *argument = filter->items[i];
        if ((argument->text ? matches_text(name, subject_of(name, access), argument->text)
                            : matches(argument, access)) != all)
            return !all;
    }
    return all;
}

/* The last filtered rule for this very name that matches, or else its last unfiltered rule. */
static const Sbpl *find_rule(const Sbpl *profile, const char *operation, Access access)
{
    const Sbpl *unfiltered = NULL;
    for (size_t i = profile->count; i > 0; i--) {
        const Sbpl *rule = profile->items[i - 1];
        bool names = false;
        size_t next = 1;
        for (; next < rule->count && rule->items[next]->text != NULL; next++)
            names |= text_equal(rule->items[next]->text, operation);
        if (names && next == rule->count && unfiltered == NULL)
            unfiltered = rule;
        for (; names && next < rule->count; next++)
            if (matches(rule->items[next], access))
                return rule;
    }
    return unfiltered;
}

const char *sbpl_errno(const Sbpl *profile, const char *operation, Access access)
{
    char name[64];
    snprintf(name, sizeof name, "%s", operation);
    for (;;) {
        const Sbpl *rule = find_rule(profile, name, access);
        if (rule != NULL)
            return text_equal(rule->items[0]->text, "allow") ? ""
                   : rule->cause                             ? rule->cause
                                                             : "EPERM";
        if (TEXT_AMONG(name, open_by_default))
            return "";
        assert_string_not_equal(name, "default");
        /* file-read-data, file-read*, file*, default */
        char *dash = strrchr(name, '-');
        snprintf(dash ? dash : name, sizeof "default", "%s", dash ? "*" : "default");
    }
}

bool sbpl_allows(const Sbpl *profile, const char *operation, Access access)
{
    return *sbpl_errno(profile, operation, access) == '\0';
}
