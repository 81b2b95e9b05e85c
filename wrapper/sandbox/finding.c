#include "wrapper/sandbox/finding.h"

Error *findings_add(Findings *findings, const char *name, const char *subject)
{
    PUSH(findings, (Finding){.name = name, .subject = subject});
    return &findings->items[findings->count - 1].lack;
}

void findings_free(Findings *findings)
{
    EACH(finding, findings) {
        error_free(&finding->lack);
        list_free(&finding->denied);
    }
    free(findings->items);
}
