#include "shellrc/wrapper.h"

#include "base/buffer.h"
#include "base/text.h"

char *wrapper_script(const Wrapper *wrapper)
{
    autofree char *hint = wrapper->hint ? text_shell_word(wrapper->hint) : NULL;
    autofree char *program = text_shell_word(wrapper->program);
    autofree char *arguments = list_shell_line(&wrapper->arguments);
    autofree char *options = list_shell_line(&wrapper->options);
    autofree char *runner = list_shell_line(&wrapper->runner);

    Buffer script = {0};
    buffer_add(&script, "#!/bin/sh\n");
    if (wrapper->first != NULL)
        buffer_printf(&script, "%s\n", wrapper->first);
    if (hint != NULL)
        buffer_printf(&script, "[ \"$*\" = --version ] || printf >&2 '%%s\\n' %s\n", hint);
    if (wrapper->options.count > 0)
        buffer_printf(&script, "case ${1--} in -*) set -- %s \"$@\" ;; esac\n", options);
    buffer_printf(&script,
                  "set -- %s %s \"$@\"\n"
                  "name=$1; shift; set -f; IFS=:\n"
                  "for folder in $PATH; do\n"
                  "    real=$folder/$name\n"
                  "    [ -f \"$real\" ] && [ -x \"$real\" ] && ! [ \"$real\" -ef \"$0\" ] &&\n"
                  "        exec %s \"$real\" \"$@\"\n"
                  "done\n"
                  "PATH=/dev/null exec \"$name\"\n",
                  program, arguments, runner);
    return buffer_finish(&script);
}

void wrapper_free(Wrapper *wrapper)
{
    list_free(&wrapper->runner);
    list_free(&wrapper->arguments);
    list_free(&wrapper->options);
}
