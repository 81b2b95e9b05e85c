#include "integrations/plist.h"

Buffer plist_begin(void)
{
    Buffer plist = {0};
    buffer_add(&plist, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                       "<!DOCTYPE plist PUBLIC \"-//Apple//DTD PLIST 1.0//EN\" "
                       "\"http://www.apple.com/DTDs/PropertyList-1.0.dtd\">\n"
                       "<plist version=\"1.0\">\n<dict>\n");
    return plist;
}

static void add_value(Buffer *plist, const char *indent, const char *value)
{
    buffer_printf(plist, "%s<string>", indent);
    for (const char *c = value; *c != '\0'; c++) {
        if (strchr("&<>", *c) != NULL)
            buffer_printf(plist, "&#%d;", *c);
        else
            buffer_append(plist, c, 1);
    }
    buffer_add(plist, "</string>\n");
}

void plist_add_string(Buffer *plist, const char *key, const char *value)
{
    buffer_printf(plist, "\t<key>%s</key>\n", key);
    add_value(plist, "\t", value);
}

void plist_add_strings(Buffer *plist, const char *key, const List *values)
{
    buffer_printf(plist, "\t<key>%s</key>\n\t<array>\n", key);
    EACH(value, values)
        add_value(plist, "\t\t", *value);
    buffer_add(plist, "\t</array>\n");
}

void plist_add_true(Buffer *plist, const char *key)
{
    buffer_printf(plist, "\t<key>%s</key>\n\t<true/>\n", key);
}

char *plist_finish(Buffer *plist)
{
    buffer_add(plist, "</dict>\n</plist>\n");
    return buffer_finish(plist);
}
