#include "wrapper/mounts/tmpfs.h"

#include "base/text.h"

enum {
    SEALED_BYTES = 256 << 20, /* only the guard writes there */
    BYTES_PER_INODE = 4096,
    MIN_INODES = 1024,
    OTHER_DIVISOR = 32
};

/* Together they stay below the memory cap, so that the shell can still run when all are full. */
static const struct {
    const char *path;
    unsigned divisor;
} shares[] = {{"/tmp", 4}, {"/dev/shm", 4}, {"/var/tmp", 8}};

static unsigned divisor_for(const char *path)
{
    for (size_t i = 0; i < COUNT(shares); i++)
        if (text_equal(path, shares[i].path))
            return shares[i].divisor;
    return OTHER_DIVISOR;
}

void tmpfs_set_sizes(Plan *plan, uint64_t memory_cap)
{
    const uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    const uint64_t memory = memory_cap > 0 ? memory_cap : machine;
    EACH(mount, plan)
        if (mount->kind == MOUNT_PRIVATE)
            mount->bytes = memory / divisor_for(mount->path);
}

uint64_t tmpfs_bytes(const Mount *mount)
{
    return mount->kind == MOUNT_PRIVATE ? mount->bytes : SEALED_BYTES;
}

uint64_t tmpfs_inodes(const Mount *mount)
{
    return MAX(tmpfs_bytes(mount) / BYTES_PER_INODE, MIN_INODES);
}
