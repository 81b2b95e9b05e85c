#include "wrapper/init/linux_landlock.h"

#include <sys/syscall.h>

#include "base/alloc.h"

/* From <linux/landlock.h>, which most distributions ship in a version without them. */
enum {
    ASK_VERSION = 1,
    RULE_PATH_BENEATH = 1,
    ACCESS_READ_FILE = 1 << 2,
    ACCESS_OF_FIRST_ABI = (1 << 13) - 1,
    ACCESS_REFER = 1 << 13,
    ACCESS_RESOLVE_UNIX = 1 << 16,
    SCOPE_ABSTRACT_UNIX_SOCKET = 1,
    ABI_WITH_SCOPES = 6,
    ABI_WITH_RESOLVE_UNIX = 9,
};

typedef struct {
    uint64_t handled_access_fs;
    uint64_t handled_access_net;
    uint64_t scoped;
} Ruleset;

typedef struct __attribute__((packed)) {
    uint64_t allowed_access;
    int32_t parent_fd;
} PathBeneath;

static long abi_version(void)
{
    return syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);
}

bool landlock_closes_abstract_sockets(void)
{
    return abi_version() >= ABI_WITH_SCOPES;
}

bool landlock_closes_path_sockets(void)
{
    return abi_version() >= ABI_WITH_RESOLVE_UNIX;
}

static bool allow(int ruleset, const char *path, uint64_t access)
{
    autoclose int fd = open(path, O_PATH | O_CLOEXEC);
    const PathBeneath rule = {access, fd};
    return fd >= 0 && syscall(SYS_landlock_add_rule, ruleset, RULE_PATH_BENEATH, &rule, 0) == 0;
}

bool landlock_read_only(const char *const *paths)
{
    if (abi_version() < 1)
        return true;
    const Ruleset handled = {.handled_access_fs = ACCESS_OF_FIRST_ABI};
    autoclose int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    /* A missing path needs no rule, so failures are ignored. */
    for (; *paths != NULL; paths++)
        allow(ruleset, *paths, ACCESS_READ_FILE);
    return ruleset >= 0 && syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}

bool landlock_close_sockets(const List *open, bool nesting)
{
    if (!landlock_closes_abstract_sockets())
        return true;
    /* Handling any file right forbids renames between folders, unless REFER is allowed again. */
    const bool paths = !nesting && landlock_closes_path_sockets();
    const Ruleset handled = {.handled_access_fs = paths ? ACCESS_RESOLVE_UNIX | ACCESS_REFER : 0,
                             .scoped = SCOPE_ABSTRACT_UNIX_SOCKET};
    autoclose int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    EACH(path, open)
        if (paths && !allow(ruleset, *path, ACCESS_RESOLVE_UNIX))
            return false;
    return ruleset >= 0 && (!paths || allow(ruleset, "/", ACCESS_REFER)) &&
           syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}
