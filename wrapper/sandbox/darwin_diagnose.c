#include "banner/catalogue.h"
#include "base/file.h"
#include "wrapper/sandbox/finding.h"
#include "wrapper/sandbox/sandbox.h"

enum {
    MAX_GROUPS = 256,
    ADMIN_GROUP = 80
};

void sandbox_diagnose(Findings *findings)
{
    Error *lack = findings_add(findings, "unconfined", N_("This shell is in no other sandbox"));
    if (sandbox_is_confined())
        advise(lack, "%s",
               _("Start it from a plain terminal window, or switch the other sandbox off."));

    findings_add(findings, "limits", N_("--memory and --processes are held by polling"));
}

/* Only an administrator can read the log of denials. */
void sandbox_add_facts(List *facts)
{
    gid_t groups[MAX_GROUPS];
    const int count = getgroups(MAX_GROUPS, groups);
    bool is_administrator = false;
    for (int i = 0; i < count; i++)
        is_administrator |= groups[i] == ADMIN_GROUP;
    list_set(facts, "administrator", is_administrator ? "yes" : "no");
    autofree char *tools = file_real_path("/var/db/xcode_select_link");
    list_set(facts, "developer-tools", tools ? tools : "default");
}
