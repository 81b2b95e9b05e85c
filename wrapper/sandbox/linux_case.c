#include "wrapper/sandbox/linux_case.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

/* Swaps the case of the last letter. */
static char *respell(const char *path)
{
    char *other = xstrdup(path);
    for (char *c = other + strlen(other); c-- > other;) {
        if ((*c >= 'a' && *c <= 'z') || (*c >= 'A' && *c <= 'Z')) {
            *c ^= 'a' ^ 'A';
            break;
        }
    }
    return other;
}

/* FUSE may give each spelling an inode number of its own. */
static bool seem_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_mode == b->st_mode && a->st_size == b->st_size &&
           !file_changed_after(a, b) && !file_changed_after(b, a);
}

static void read_name(int fd, char name[PATH_MAX])
{
    autofree char *link = xasprintf("/proc/self/fd/%d", fd);
    const ssize_t length = readlink(link, name, PATH_MAX - 1);
    name[MAX(length, 0)] = '\0';
}

/* Where the kernel folds case itself, as on vfat, it has one name for both, and a cover holds. */
static bool is_second_name(const char *path, const char *other)
{
    autoclose int second = open(other, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    autoclose int first = second >= 0 ? open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC) : -1;
    struct stat status[2];
    if (first < 0 || fstat(first, &status[0]) != 0 || fstat(second, &status[1]) != 0 ||
        !seem_same(&status[0], &status[1]))
        return false;
    char names[2][PATH_MAX];
    read_name(first, names[0]);
    read_name(second, names[1]);
    return !text_equal(names[0], names[1]);
}

static bool is_cover(const Plan *plan, const Mount *mount)
{
    const MountKind around = plan_kind_around(plan, mount->path);
    return mount_shows_machine(around) && mount->kind != around && mount->kind != MOUNT_WRITABLE;
}

bool case_check_covers(const Plan *plan, const char *top, Error *error)
{
    EACH(mount, plan) {
        if (!path_within(mount->path, top) || !is_cover(plan, mount))
            continue;
        autofree char *other = respell(mount->path);
        if (is_second_name(mount->path, other)) {
            fail(error, _("cannot protect %s: its file system also knows it as %s"), mount->path,
                 other);
            return advise(error, "%s",
                          _("Move the folder to one that tells upper from lower case. Under WSL, "
                            "that is your Linux home."));
        }
    }
    return true;
}
