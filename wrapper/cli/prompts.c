#include "wrapper/cli/prompts.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "banner/question.h"
#include "base/text.h"

enum {
    MAX_SHOWN = 40,
    ASSUMED_WIDTH = 80
};

void show_project_change(const Machine *machine, const Project *project)
{
    autofree char *reason = project_describe_reason(machine, project);
    autolist lines = project_describe_change(project);
    say("%s:", reason);
    Page page = page_for(stderr);
    EACH(line, &lines)
        page_line(&page, **line == '+' ? TONE_WARNING : TONE_CALM, 2, *line);
    if (lines.count == 0)
        page_line(&page, TONE_PLAIN, 2, _("No setting differs."));
    page_print(&page, stderr);
}

bool confirm_project(const Machine *machine, const Project *project)
{
    autolist lines = project_describe_change(project);
    size_t rows = 0;
    EACH(line, &lines) {
        autofree char *shown = text_escape(*line);
        rows += 1 + strlen(shown) / ASSUMED_WIDTH;
    }
    /* A longer change would scroll its own beginning off the screen. */
    if (rows > MAX_SHOWN)
        return false;
    show_project_change(machine, project);
    return question_confirm(_("Accept this?"));
}

bool confirm_workspace(const char *folder)
{
    autofree char *question = xasprintf(_("Work in %s, and make it writable?"), folder);
    return question_confirm(question);
}
