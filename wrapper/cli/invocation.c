#include "wrapper/cli/invocation.h"

bool argument_is_path(const char *argument)
{
    return strchr(argument, '/') != NULL || text_equal(argument, ".") ||
           text_equal(argument, "..") || text_equal(argument, "~");
}

bool subject_is_path(const char *subject)
{
    return argument_is_path(subject) || *subject == '.';
}

PolicyInput invocation_input(const Invocation *invocation, PolicyMode mode)
{
    return (PolicyInput){invocation->machine, mode, invocation->layer,
                         invocation->names.count > 0 ? invocation->names.items[0] : NULL,
                         .command = invocation->program};
}

void invocation_free(Invocation *invocation)
{
    config_free(&invocation->layer);
    list_free(&invocation->names);
    list_free(&invocation->program);
}

int command_fail(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    list_take(&error->lines, xvasprintf(format, arguments));
    va_end(arguments);
    return STATUS_FAILURE;
}
