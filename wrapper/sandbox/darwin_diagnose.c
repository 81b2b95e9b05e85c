#include "banner/catalogue.h"
#include "wrapper/sandbox/finding.h"
#include "wrapper/sandbox/sandbox.h"

void sandbox_diagnose(Findings *findings)
{
    Error *lack = findings_add(findings, "unconfined", N_("This shell is in no other sandbox"));
    if (sandbox_is_confined())
        advise(lack, "%s",
               _("Start it from a plain terminal window, or switch the other sandbox off."));

    findings_add(findings, "limits", N_("--memory and --processes are held by polling"));
}
