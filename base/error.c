#include "base/error.h"

bool fail(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    list_take(&error->lines, xvasprintf(format, arguments));
    va_end(arguments);
    return false;
}

bool advise_lines(Error *error, const char *text)
{
    autolist lines = list_split(text, "\n");
    list_extend(&error->lines, &lines);
    return false;
}

void error_free(Error *error)
{
    list_free(&error->lines);
}
