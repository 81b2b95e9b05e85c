/* The system that a scope is made for: this one, unless `dry --backend` asks about the other. */
#pragma once

typedef enum {
    SYSTEM_LINUX,
    SYSTEM_MACOS,
    SYSTEM_COUNT
} System;

/* Selects which of a preset's sections "linux" and "macos" applies in later reads. */
void system_select(System system);
System system_selected(void);
