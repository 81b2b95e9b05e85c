#include "base/path.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/desktop/self.h"

int command_link(const Invocation *invocation, Error *error)
{
    const Machine *machine = invocation->machine;
    autofree char *folder = self_link_folder(machine);
    autofree char *link = path_join(folder, "scopeshelf");
    if (!self_link(machine, link, error))
        return STATUS_FAILURE;

    autofree char *shown = path_abbreviate(link, machine->home);
    say(_("%s leads to %s"), shown, machine->binary);
    autofree char *word = text_shell_word(folder);
    if (!machine_finds_binary(machine))
        say(_("your PATH does not find it yet. Add to your shell's startup file: export PATH=%s:$PATH"),
            word);
    return 0;
}
