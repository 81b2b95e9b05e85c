#include "wrapper/seatbelt/writer.h"

void write_heading(Writer *writer, const char *heading)
{
    buffer_printf(&writer->text, "\n;; %s\n", heading);
}

void write_filter(Writer *writer, const char *filter, const char *path)
{
    list_add_new(&writer->paths, path);
    size_t index = 0;
    while (strcmp(writer->paths.items[index], path) != 0)
        index++;
    buffer_printf(&writer->text, "(%s (param \"PATH_%zu\"))", filter, index + 1);
}

void write_literals(Writer *writer, const char *action, const List *paths)
{
    if (paths->count == 0)
        return;
    buffer_printf(&writer->text, "(%s", action);
    EACH(path, paths) {
        buffer_add(&writer->text, "\n  ");
        write_filter(writer, "literal", *path);
    }
    buffer_add(&writer->text, ")\n");
}
