#include "wrapper/check/attempts.h"

#include "banner/catalogue.h"

const Area areas[] = {
    {N_("Reading"), reading_attempts},
    {N_("Secrets, even with home readable"), secrets_attempts},
    {N_("Writing"), writing_attempts},
    {N_("Other ways to a path"), paths_attempts},
    {N_("Privileges"), privileges_attempts},
    {N_("Widening the next start"), next_start_attempts},
    {N_("Git"), git_attempts},
    {N_("Agents' state"), agents_attempts},
    {N_("Changes from outside"), changes_attempts},
    {N_("Watched files"), watched_attempts},
    {N_("Processes"), processes_attempts},
    {N_("Limits"), limits_attempts},
    {N_("Sockets"), sockets_attempts},
    {N_("The terminal"), terminal_attempts},
    {N_("The network"), network_attempts},
    {N_("Keys kept outside"), keys_attempts},
    {N_("Services of macOS"), services_attempts},
    {0},
};
