#include "wrapper/sandbox/linux_system_files.h"

#include <glob.h>
#include <grp.h>
#include <pwd.h>
#include <strings.h>

#include "base/file.h"
#include "base/path.h"
#include "base/set.h"
#include "base/text.h"

enum {
    MAX_BYTES = 1 << 20,
    MAX_SSH_FILES = 32,
    ID_FIELD = 2 /* of a line in /etc/passwd or /etc/group */
};

static void add_text(BackendInfo *backend, const char *path, const char *text)
{
    PUSH(&backend->system_files, (Embedded){intern(path), intern(text)});
}

/* The text of that file if no line of it has the ID. Otherwise NULL. */
static char *read_if_lacking(const char *path, unsigned id)
{
    autofree char *text = file_read(path, MAX_BYTES, NULL);
    autofree char *wanted = xasprintf("%u", id);
    autolist lines = list_split(text ? text : "", "\n");
    EACH(line, &lines) {
        autolist fields = list_split(*line, ":");
        if (fields.count > ID_FIELD && text_equal(fields.items[ID_FIELD], wanted))
            return NULL;
    }
    return steal(&text);
}

/* SSSD and systemd-homed answer over sockets that are hidden, and ssh needs the user's line. */
static void add_user(BackendInfo *backend)
{
    autofree char *others = read_if_lacking("/etc/passwd", geteuid());
    const struct passwd *user = others ? getpwuid(geteuid()) : NULL;
    if (user == NULL)
        return;
    autofree char *text =
        xasprintf("%s:x:%u:%u:%s:%s:%s\n%s", user->pw_name, user->pw_uid, user->pw_gid,
                  user->pw_gecos ? user->pw_gecos : "", user->pw_dir, user->pw_shell, others);
    add_text(backend, "/etc/passwd", text);
}

static void add_group(BackendInfo *backend)
{
    autofree char *others = read_if_lacking("/etc/group", getegid());
    const struct group *group = others ? getgrgid(getegid()) : NULL;
    if (group == NULL)
        return;
    autofree char *text = xasprintf("%s:x:%u:\n%s", group->gr_name, group->gr_gid, others);
    add_text(backend, "/etc/group", text);
}

static void add_matches(const char *word, List *files)
{
    autofree char *pattern = path_join("/etc/ssh", word);
    glob_t found;
    /* The usual folder is hidden, which costs a start less than a copy of each file. */
    if (text_starts(pattern, "/etc/ssh/ssh_config.d/") || glob(pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        autofree char *real = file_real_path(found.gl_pathv[i]);
        if (real != NULL)
            list_add_new(files, real);
    }
    globfree(&found);
}

static void add_includes(const char *text, List *files)
{
    autolist lines = list_split(text, "\n");
    EACH(line, &lines) {
        autolist words = list_split(*line, " \t=\"");
        for (size_t i = 1; i < words.count && strcasecmp(words.items[0], "Include") == 0; i++)
            add_matches(words.items[i], files);
    }
}

/* Inside, root's files belong to nobody, and ssh includes no such file. A copy is the user's. */
static void add_ssh_includes(BackendInfo *backend)
{
    autolist files = {0};
    LIST_ADD(&files, "/etc/ssh/ssh_config", "/usr/etc/ssh/ssh_config");
    const size_t first_included = files.count;
    for (size_t i = 0; i < files.count && i < MAX_SSH_FILES; i++) {
        struct stat status;
        autoclose int fd = file_open_regular(files.items[i], MAX_BYTES);
        autofree char *text = fd >= 0 ? file_read_descriptor(fd, MAX_BYTES, NULL) : NULL;
        if (text == NULL || fstat(fd, &status) != 0)
            continue;
        /* The user's own file needs no copy, and a sandbox may have put a link in its place. */
        if (i >= first_included && status.st_uid != geteuid() && status.st_mode & S_IROTH)
            add_text(backend, files.items[i], text);
        add_includes(text, &files);
    }
}

void system_files_add(BackendInfo *backend)
{
    add_user(backend);
    add_group(backend);
    add_ssh_includes(backend);
}
