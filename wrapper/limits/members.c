#include "wrapper/limits/members.h"

static int compare_pids(const void *a, const void *b)
{
    return ((const Member *)a)->pid - ((const Member *)b)->pid;
}

void members_sort(Members *members)
{
    if (members->count > 0)
        qsort(members->items, members->count, sizeof *members->items, compare_pids);
}

Member *members_find(const Members *members, pid_t pid)
{
    return members->count == 0 ? NULL
                               : bsearch(&(Member){.pid = pid}, members->items, members->count,
                                         sizeof *members->items, compare_pids);
}

Member *members_find_same(const Members *members, const Member *wanted)
{
    Member *found = members_find(members, wanted->pid);
    return found != NULL && found->started == wanted->started ? found : NULL;
}

uint64_t members_total(const Members *members, Resource resource)
{
    uint64_t total = 0;
    EACH(member, members)
        total += member->use[resource];
    return total;
}

void members_free(Members *members)
{
    free(members->items);
    *members = (Members){0};
}
