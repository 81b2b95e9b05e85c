/* A .desktop file, as in the Desktop Entry Specification. */
#include "base/buffer.h"
#include "base/text.h"
#include "integrations/starter.h"

static void add_value(Buffer *entry, const char *key, const char *value)
{
    buffer_printf(entry, "%s=", key);
    for (const char *c = value; *c != '\0'; c++) {
        if (*c == '\\')
            buffer_add(entry, "\\");
        buffer_append(entry, c, 1);
    }
    buffer_add(entry, "\n");
}

static void add_word(Buffer *command, const char *word)
{
    buffer_add(command, command->length > 0 ? " \"" : "\"");
    for (const char *c = word; *c != '\0'; c++) {
        if (strchr("\"`$\\%", *c) != NULL)
            buffer_add(command, *c == '%' ? "%" : "\\");
        buffer_append(command, c, 1);
    }
    buffer_add(command, "\"");
}

char *desktop_entry(const Starter *starter)
{
    autobuffer command = {0};
    /* GLib looks the program up before it turns %% back into %. */
    if (strchr(starter->command->items[0], '%') != NULL)
        add_word(&command, "/usr/bin/env");
    EACH(word, starter->command)
        add_word(&command, *word);
    autofree char *label = text_escape(starter->label);
    autofree char *name = xasprintf("[sandbox] %s", label);

    Buffer entry = {0};
    buffer_add(&entry, "[Desktop Entry]\nType=Application\n");
    add_value(&entry, "Name", name);
    add_value(&entry, "Comment", starter->comment);
    autofree char *line = buffer_finish(&command);
    add_value(&entry, "Exec", line);
    buffer_add(&entry, "Icon=utilities-terminal\nTerminal=false\nCategories=Development;\n");
    return buffer_finish(&entry);
}
