#include "base/embedded.h"

#include <string.h>

const char *embedded_text(const Embedded *table, const char *name)
{
    while (strcmp(table->name, name) != 0)
        table++;
    return table->text;
}
