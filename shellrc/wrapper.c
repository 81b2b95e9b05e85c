#include "shellrc/wrapper.h"

#include "base/buffer.h"
#include "base/text.h"

static void add_word(Buffer *script, const char *text)
{
    autofree char *word = text_shell_word(text);
    buffer_printf(script, " %s", word);
}

char *wrapper_script(const char *program, const char *hint, const List *arguments)
{
    Buffer script = {0};
    buffer_add(&script, "#!/bin/sh\n");
    if (hint != NULL) {
        buffer_add(&script, "printf >&2 '%s\\n'");
        add_word(&script, hint);
    }
    buffer_add(&script, "\nset --");
    add_word(&script, program);
    EACH(argument, arguments)
        add_word(&script, *argument);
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
