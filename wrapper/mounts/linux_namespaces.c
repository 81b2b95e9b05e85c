#include "wrapper/mounts/linux_namespaces.h"

#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "base/alloc.h"
#include "base/text.h"

/* Whoever made a user namespace has every right in it, and may join it without privilege. */
bool namespaces_open(Namespaces *namespaces, int sandbox)
{
    *namespaces = (Namespaces){.sandbox = sandbox, .process = open("/proc/self", O_PATH)};
    autoclose int owner = ioctl(sandbox, NS_GET_USERNS);
    return owner >= 0 && setns(owner, CLONE_NEWUSER) == 0 && unshare(CLONE_NEWNS) == 0 &&
           (namespaces->machine = openat(namespaces->process, "ns/mnt", O_RDONLY)) >= 0;
}

bool namespace_enter(int mount_namespace)
{
    return setns(mount_namespace, CLONE_NEWNS) == 0;
}

static OwnMount *find_own(const Namespaces *namespaces, const char *path)
{
    EACH_FOUND(at, &namespaces->own.index, path)
        if (text_equal(namespaces->own.items[at].path, path))
            return &namespaces->own.items[at];
    return NULL;
}

void own_mount_set(Namespaces *namespaces, const char *path, int tree)
{
    OwnMount *own = find_own(namespaces, path);
    if (own != NULL) {
        close_descriptor(&own->tree);
        own->tree = tree;
    } else if (tree >= 0) {
        PUSH(&namespaces->own, (OwnMount){xstrdup(path), tree});
        index_add(&namespaces->own.index, path);
    }
}

int own_mount_at(const Namespaces *namespaces, const char *path)
{
    const OwnMount *own = find_own(namespaces, path);
    return own ? own->tree : -1;
}
