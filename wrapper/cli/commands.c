#include "banner/catalogue.h"
#include "wrapper/cli/cli.h"

const CommandInfo commands[COMMAND_COUNT] = {
    [COMMAND_SHELL] = {"shell", "START", N_("Start your shell in the sandbox, in this window."),
                       "scopeshelf shell . ~/docs:ro", 1, true, command_shell},
    [COMMAND_RUN] = {"run", "START -- COMMAND...", N_("Run one command in the same sandbox."),
                     "scopeshelf run . --no-network -- make test", 1, true, command_run},
    [COMMAND_DRY] = {"dry", "START", N_("Show what would apply; start nothing."),
                     "scopeshelf dry . --block .env", 1, true, command_dry},
    [COMMAND_SCOPE] = {"scope", "", N_("Inside a sandbox, show what applies."),
                       "scopeshelf scope --json", 0, false, command_scope},
};
