#include "banner/question.h"

#include <strings.h>

#include "banner/catalogue.h"
#include "banner/page.h"

bool question_possible(void)
{
    const pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return isatty(STDIN_FILENO) && isatty(STDERR_FILENO) &&
           (foreground < 0 || foreground == getpgrp());
}

static char *ask(const char *question, const char *choices)
{
    Page page = page_for(stderr);
    page_words(&page, TONE_STRONG, 0, question);
    if (choices != NULL)
        page_words(&page, TONE_PLAIN, 0, choices);
    buffer_add(&page.text, " ");
    page_print(&page, stderr);

    /* The answer is read byte by byte, because what is typed after it belongs to the shell. */
    char answer[PATH_MAX] = "";
    size_t length = 0;
    char typed = '\0';
    while (read(STDIN_FILENO, &typed, 1) == 1 && typed != '\n' && typed != '\r')
        if ((typed != ' ' || length > 0) && length + 1 < sizeof answer)
            answer[length++] = typed;
    while (length > 0 && answer[length - 1] == ' ')
        length--;
    return xstrndup(answer, length);
}

char *question_ask(const char *question)
{
    return ask(question, NULL);
}

bool question_confirm(const char *question)
{
    autofree char *answer = ask(question, _("[y/N]"));
    return strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0 ||
           strcasecmp(answer, _("y")) == 0 || strcasecmp(answer, _("yes")) == 0;
}
