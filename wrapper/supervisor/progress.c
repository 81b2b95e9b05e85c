#include "wrapper/supervisor/progress.h"

#include "banner/catalogue.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"

#define CLEAR_LINE "\r\033[K"

enum {
    /* In milliseconds. */
    UNNOTICED = 500,
    INTERVAL = 100
};

static void read_keys(Progress *progress)
{
    char keys[4096];
    const ssize_t got = terminal_read_some(progress->terminal, keys, sizeof keys);
    if (got == 1 && (*keys == '\033' || *keys == '\003'))
        progress->is_skipped = true;
    else if (got > 0 && progress->master >= 0 &&
             !file_write_all(progress->master, keys, (size_t)got))
        progress->master = -1;
}

bool progress_goes_on(void *context, size_t entries)
{
    Progress *progress = context;
    const int64_t now = clock_milliseconds();
    progress->due = progress->due ? progress->due : now + UNNOTICED;
    if (now < progress->due || progress->is_skipped)
        return !progress->is_skipped;
    progress->due = now + INTERVAL;
    if (!terminal_is_on(progress->terminal, STDIN_FILENO) ||
        !terminal_is_on(progress->terminal, STDOUT_FILENO) ||
        !terminal_is_foreground(progress->terminal))
        return true;
    terminal_make_raw(progress->terminal, true);
    progress->is_shown = true;
    autofree char *text =
        xasprintf(_("scopeshelf: taking a checkpoint, %zu files so far. Esc skips it."), entries);
    autofree char *line = xasprintf(CLEAR_LINE "%s", text);
    terminal_write(progress->terminal, line, strlen(line));
    read_keys(progress);
    return !progress->is_skipped;
}

void progress_end(Progress *progress)
{
    if (!progress->is_shown)
        return;
    terminal_write(progress->terminal, CLEAR_LINE, strlen(CLEAR_LINE));
    terminal_restore(progress->terminal);
}
