#include "tests/support/family.h"

#include <dirent.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

static char *read_about(pid_t process, const char *name)
{
    autofree char *path = xasprintf("/proc/%d/%s", process, name);
    return file_read(path, 1 << 20, NULL);
}

static long read_figure(pid_t process, const char *name, const char *label)
{
    autofree char *text = read_about(process, name);
    const char *line = text ? strstr(text, label) : NULL;
    if (line == NULL)
        err(1, "cannot read /proc/%d/%s", process, name);
    return strtol(line + strlen(label), NULL, 10);
}

static Family all_processes(void)
{
    Family all = {0};
    autolist names = folder_list("/proc", DT_DIR);
    EACH(name, &names) {
        Member member = {(pid_t)strtol(*name, NULL, 10)};
        autofree char *line = member.pid > 0 ? read_about(member.pid, "stat") : NULL;
        if (line == NULL || *line == '\0')
            continue;
        const char *start = strchr(line, '(') + 1;
        const char *end = strrchr(line, ')');
        snprintf(member.name, sizeof member.name, "%.*s", (int)(end - start), start);
        member.parent = (pid_t)strtol(end + strlen(") S "), NULL, 10);
        PUSH(&all, member);
    }
    return all;
}

Family family_of(pid_t head)
{
    AUTO(family_free) Family all = all_processes();
    Family family = {0};
    EACH(member, &all)
        if (member->pid == head)
            PUSH(&family, *member);
    for (size_t i = 0; i < family.count; i++)
        EACH(member, &all)
            if (member->parent == family.items[i].pid)
                PUSH(&family, *member);
    return family;
}

void family_free(Family *family)
{
    free(family->items);
}

long process_proportional_memory(pid_t process)
{
    return read_figure(process, "smaps_rollup", "\nPss:");
}

long process_anonymous_memory(pid_t process)
{
    return read_figure(process, "status", "\nRssAnon:");
}

long process_switches(pid_t process)
{
    autofree char *folder = xasprintf("/proc/%d/task", process);
    autolist threads = folder_list(folder, DT_DIR);
    long total = 0;
    EACH(thread, &threads) {
        autofree char *name = xasprintf("task/%s/status", *thread);
        total += read_figure(process, name, "\nvoluntary_ctxt_switches:") +
                 read_figure(process, name, "\nnonvoluntary_ctxt_switches:");
    }
    return total;
}
