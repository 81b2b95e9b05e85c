/* Shows a checklist on the terminal's alternate screen, and reads the keys for it. */
#pragma once

#include "banner/checklist.h"

/*
 * True after Enter, and false after Esc or the end of input. When another exclusive item has been
 * chosen, `on_choice` may replace the items that follow its group.
 */
bool checklist_ask(Checklist *list, void (*on_choice)(void *context, Checklist *list),
                   void *context);
