#include "shellrc/wrapper.h"

#include "base/buffer.h"
#include "base/text.h"

char *wrapper_script(const char *program, const char *hint, const List *arguments)
{
    autofree char *quoted_hint = hint ? text_shell_word(hint) : NULL;
    autolist command = {0};
    list_add(&command, program);
    list_extend(&command, arguments);
    autofree char *words = list_shell_line(&command);

    Buffer script = {0};
    buffer_add(&script, "#!/bin/sh\n");
    if (hint != NULL)
        buffer_printf(&script, "printf >&2 '%%s\\n' %s", quoted_hint);
    buffer_printf(&script, "\nset -- %s", words);
    buffer_add(
        &script,
        " \"$@\"\n"
        "name=$1; shift; set -f; IFS=:\n"
        "for folder in $PATH; do\n"
        "    real=$folder/$name\n"
        "    [ -f \"$real\" ] && [ -x \"$real\" ] && ! [ \"$real\" -ef \"$0\" ] && exec \"$real\" \"$@\"\n"
        "done\n"
        "PATH=/dev/null exec \"$name\"\n");
    return buffer_finish(&script);
}
