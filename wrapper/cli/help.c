#include "wrapper/cli/help.h"

#include "wrapper/cli/options.h"

enum {
    SUMMARY_COLUMN = 6,
    OPTION_COLUMN = 24
};

static void add_row(Page *page, const char *term, size_t column, const char *english)
{
    page_tab(page, MARGIN);
    page_words(page, TONE_STRONG, MARGIN, term);
    page_line(page, TONE_PLAIN, column, translate(english));
}

static char *usage_of(const CommandInfo *info)
{
    return xasprintf("scopeshelf %s%s%s", info->name, *info->usage ? " " : "", info->usage);
}

static void add_heading(Page *page, const char *heading)
{
    page_end_line(page);
    page_line(page, TONE_PLAIN, 0, heading);
}

static void add_options(Page *page, unsigned for_commands)
{
    add_heading(page, _("Options:"));
    for (const Option *option = options; option->name != NULL; option++) {
        autofree char *term =
            xasprintf("%s %s", option->name, option->argument ? option->argument : "");
        if (option->commands & for_commands)
            add_row(page, term, OPTION_COLUMN, option->help);
    }
}

static void add_start(Page *page)
{
    add_heading(page,
                _("START is [LAUNCHER] [PATH[:ro]...] [options]. A PATH has a slash in it, or is "
                  "., .. or ~; it is granted writable, or with :ro read-only."));
}

void help_print_overview(void)
{
    Page page = page_for(stdout);
    page_line(&page, TONE_PLAIN, 0,
              _("scopeshelf runs your own shell in a sandbox that shows your project and nothing "
                "else of your home."));
    add_heading(&page, _("Usage:"));
    static const char program[] = "scopeshelf";
    page_line(&page, TONE_STRONG, MARGIN, program);
    page_line(&page, TONE_PLAIN, SUMMARY_COLUMN,
              _("Open the shelf, which lists and edits your launchers."));
    for (CommandId id = 0; id < COMMAND_COUNT; id++) {
        autofree char *usage = usage_of(&commands[id]);
        page_line(&page, TONE_STRONG, MARGIN, usage);
        page_line(&page, TONE_PLAIN, SUMMARY_COLUMN, translate(commands[id].summary));
    }
    add_start(&page);
    add_options(&page, ~0U);
    add_row(&page, "--version", OPTION_COLUMN, N_("show the version"));
    page_print(&page, stdout);
}

void help_print_command(CommandId command)
{
    const CommandInfo *info = &commands[command];
    autofree char *usage = usage_of(info);
    Page page = page_for(stdout);
    page_words(&page, TONE_PLAIN, 0, _("Usage:"));
    page_line(&page, TONE_STRONG, 0, usage);
    page_line(&page, TONE_PLAIN, 0, translate(info->summary));
    if (strstr(info->usage, "START") != NULL)
        add_start(&page);
    add_options(&page, 1U << command);
    add_heading(&page, _("Example:"));
    page_line(&page, TONE_PLAIN, MARGIN, info->example);
    page_print(&page, stdout);
}
