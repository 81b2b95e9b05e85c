#include "pty/overlay.h"

enum {
    MAX_JOURNAL_BYTES = 1 << 20
};

/* Selects the default character set, and ends any hyperlink and style. */
#define RESET_STYLE "\033(B\017\033]8;;\033\\\033[0m"

void overlay_record(Overlay *overlay, const EscapeFilter *filter, const Buffer *passed)
{
    const bool entered = filter->screen_start != SIZE_MAX;
    const bool is_alternate = modes_on_alternate_screen(&filter->modes);
    const size_t start = entered ? filter->screen_start : 0;
    if (entered || !is_alternate)
        overlay_forget(overlay);
    if (!is_alternate || passed->length <= start)
        return;
    overlay->overflowed |= overlay->journal.length + passed->length - start > MAX_JOURNAL_BYTES;
    if (overlay->overflowed)
        buffer_free(&overlay->journal);
    else
        buffer_append(&overlay->journal, passed->data + start, passed->length - start);
}

void overlay_forget(Overlay *overlay)
{
    buffer_free(&overlay->journal);
    overlay->overflowed = false;
}

void overlay_enter(const Modes *modes, Buffer *sequences)
{
    buffer_add(sequences, modes_on_alternate_screen(modes) ? "" : "\033[?1049h");
    modes_suspend(modes, sequences);
    buffer_add(sequences, RESET_STYLE);
}

bool overlay_leave(const Overlay *overlay, const Modes *modes, Buffer *sequences)
{
    buffer_add(sequences, RESET_STYLE "\033[?7h");
    if (modes_on_alternate_screen(modes)) {
        /* The replay leaves out queries, bells and notifications, which have had their effect. */
        autofree EscapeFilter *filter = xcalloc(1, sizeof *filter);
        filter->options = (EscapeOptions){.hostname = "", .mark = "", .only_drawing = true};
        buffer_add(sequences, "\033[r\033[2J\033[H");
        if (overlay->journal.length > 0)
            escape_filter_run(filter, overlay->journal.data, overlay->journal.length, sequences);
    }
    modes_resume(modes, sequences);
    return !overlay->overflowed;
}
