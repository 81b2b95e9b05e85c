#include "wrapper/seatbelt/rights.h"

Rights rights_of(Verdict verdict)
{
    if (verdict.zone == ZONE_PRIVATE)
        return verdict.rule->purpose == PURPOSE_KERNEL ? RIGHTS_NONE : RIGHTS_ALL;
    if (zone_is_writable(verdict.zone))
        return RIGHTS_ALL;
    return zone_is_readable(verdict.zone) ? RIGHTS_READ : RIGHTS_NONE;
}

Rights rights_at(const Scope *scope, const char *path)
{
    return rights_of(scope_decide(scope, path));
}

char *rule_example(const Rule *rule)
{
    return xasprintf("%s%s", rule->path, rule_is_prefix(rule) ? "\001" : "");
}
