#include "wrapper/cli/manual.h"

#include "wrapper/cli/options.h"

static const char head[] =
    ".TH SCOPESHELF 1 2026-12-25\n"
    ".SH NAME\n"
    "scopeshelf \\- your own shell in a kernel sandbox\n"
    ".SH SYNOPSIS\n"
    ".B scopeshelf\n"
    ".RI [ command \" [\" argument \"...]]\"\n"
    ".SH DESCRIPTION\n"
    "Runs a shell or a command that sees the project and nothing else of your home.\n"
    "Without a command, it opens the shelf, which lists and edits launchers.\n"
    ".PP\n"
    "START is [LAUNCHER] [PATH[:ro]...] [options].\n"
    "A PATH has a slash in it, or is ., .. or ~.\n"
    "It is granted writable, or with :ro read-only.\n";

static const char tail[] =
    ".SH EXIT STATUS\n"
    "The command's own, or 128+n after signal n.\n"
    "125 if scopeshelf refused or failed; 126 or 127 if the command cannot be run or found.\n"
    ".SH SEE ALSO\n"
    ".BR scopeshelf (5),\n"
    "and the manual in share/doc/scopeshelf.\n";

static void print_line(const char *macro, const char *first, const char *second)
{
    autofree char *text =
        xasprintf("%s%s%s", first, second && *second ? " " : "", second ? second : "");
    fputs(macro, stdout);
    for (const char *c = text; *c != '\0'; c++) {
        if (*c == '-' || *c == '\'')
            fputs(*c == '-' ? "\\-" : "\\(aq", stdout);
        else
            putchar(*c);
    }
    putchar('\n');
}

void manual_print(void)
{
    printf("%s.SH COMMANDS\n", head);
    for (CommandId id = 0; id < COMMAND_COUNT; id++) {
        print_line(".TP\n.B ", commands[id].name, commands[id].usage);
        print_line("", commands[id].summary, NULL);
        print_line(".br\nExample: ", commands[id].example, NULL);
    }
    puts(".SH OPTIONS");
    for (const Option *option = options; option->name != NULL; option++) {
        autolist names = {0};
        for (CommandId id = 0; id < COMMAND_COUNT; id++)
            if (option->commands & 1U << id)
                list_add(&names, commands[id].name);
        autofree char *joined = list_join(&names, ", ");
        autofree char *where = names.count < COMMAND_COUNT ? xasprintf("(%s)", joined) : NULL;
        print_line(".TP\n.B ", option->name, option->argument);
        print_line("", option->help, where);
    }
    fputs(tail, stdout);
}
