#include "wrapper/sandbox/linux_home_fs.h"

#include <dirent.h>
#include <linux/fuse.h>
#include <sys/uio.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/text.h"

/*
 * A lookup that waits would lock its folder, and the guard could not mount there. So it is answered
 * with a link that is never cached, and the call waits for that link's target instead. The link's
 * node ID has this bit, and the ticket.
 */
#define WAITING_LINK (1ULL << 32)

enum {
    PROTOCOL_MINOR = 31, /* of Linux 5.2 */
    REQUEST_BYTES = 2 * FUSE_MIN_READ_BUFFER,
    FOREVER = INT32_MAX
};

typedef struct {
    HomeFs *fs;
    struct fuse_in_header header;
    const char *body; /* zeros follow it */
    size_t node;
} Request;

static void reply(const HomeFs *fs, uint64_t call, int error, void *body, size_t length)
{
    struct fuse_out_header header = {(uint32_t)(sizeof header + length), -error, call};
    /* It fails only if the caller has gone. */
    (void)!writev(fs->device, (struct iovec[]){{&header, sizeof header}, {body, length}}, 2);
}

static int answer(const Request *request, void *body, size_t length)
{
    reply(request->fs, request->header.unique, 0, body, length);
    return 0;
}

static struct fuse_attr attributes(const HomeFs *fs, uint64_t id)
{
    const HomeNode *node =
        id & WAITING_LINK ? &(HomeNode){.mode = S_IFLNK | 0777} : &fs->items[id - FUSE_ROOT_ID];
    return (struct fuse_attr){id,
                              node->target ? strlen(node->target) : 0,
                              .mode = node->mode,
                              .nlink = 1,
                              .uid = geteuid(),
                              .gid = getegid()};
}

static int answer_entry(const Request *request, uint64_t id)
{
    struct fuse_entry_out entry = {id, .entry_valid = id & WAITING_LINK ? 0 : FOREVER,
                                   .attr_valid = FOREVER, .attr = attributes(request->fs, id)};
    return answer(request, &entry, sizeof entry);
}

static HomeNode *find_child(const Request *request, const char *name)
{
    EACH_FOUND(at, &request->fs->index, name) {
        HomeNode *node = &request->fs->items[at];
        if (node->parent == request->node && text_equal(node->name, name))
            return node;
    }
    return NULL;
}

static void add_node(HomeFs *fs, HomeNode node)
{
    PUSH(fs, node);
    index_add(&fs->index, node.name ? node.name : "");
}

static char *path_of(const HomeFs *fs, size_t folder, const char *name)
{
    const HomeNode *node = &fs->items[folder];
    autofree char *above =
        folder == 0 ? xstrdup(fs->root) : path_of(fs, node->parent, node->name ? node->name : "");
    return path_join(above, name);
}

static bool is_from_guard(const Request *request)
{
    return (pid_t)request->header.pid == request->fs->guard;
}

static uint32_t report(const Request *request, const char *name)
{
    const HomeEvents *events = &request->fs->events;
    autofree char *path = path_of(request->fs, request->node, name);
    return events->on_miss(events->context, (pid_t)request->header.pid, path);
}

static int serve_init(const Request *request)
{
    return answer(request,
                  &(struct fuse_init_out){FUSE_KERNEL_VERSION, PROTOCOL_MINOR,
                                          .max_write = PATH_MAX, .flags = FUSE_PARALLEL_DIROPS},
                  sizeof(struct fuse_init_out));
}

static int serve_lookup(const Request *request)
{
    const HomeNode *node = find_child(request, request->body);
    if (node != NULL)
        return answer_entry(request, (uint64_t)(node - request->fs->items) + FUSE_ROOT_ID);
    const uint32_t ticket = is_from_guard(request) ? 0 : report(request, request->body);
    return ticket > 0 ? answer_entry(request, WAITING_LINK | ticket) : ENOENT;
}

static int serve_getattr(const Request *request)
{
    struct fuse_attr_out out = {FOREVER, .attr = attributes(request->fs, request->header.nodeid)};
    return answer(request, &out, sizeof out);
}

static int serve_readlink(const Request *request)
{
    const HomeEvents *events = &request->fs->events;
    char *target = request->fs->items[request->node].target;
    if (!(request->header.nodeid & WAITING_LINK))
        return target ? answer(request, target, strlen(target)) : EINVAL;
    events->on_wait(events->context, (uint32_t)request->header.nodeid, request->header.unique);
    return 0;
}

static int serve_interrupt(const Request *request)
{
    struct fuse_interrupt_in in;
    memcpy(&in, request->body, sizeof in);
    request->fs->events.on_interrupt(request->fs->events.context, in.unique);
    return 0;
}

static int create(const Request *request, const char *name, mode_t mode, const char *target)
{
    if (!is_from_guard(request))
        return EROFS;
    add_node(request->fs, (HomeNode){xstrdup(name), request->node, mode, xstrdup(target)});
    return answer_entry(request, request->fs->count - 1 + FUSE_ROOT_ID);
}

static int serve_mknod(const Request *request)
{
    return create(request, request->body + sizeof(struct fuse_mknod_in), S_IFREG, NULL);
}

static int serve_mkdir(const Request *request)
{
    struct fuse_mkdir_in in;
    memcpy(&in, request->body, sizeof in);
    return create(request, request->body + sizeof in, S_IFDIR | (in.mode & ACCESSPERMS), NULL);
}

static int serve_symlink(const Request *request)
{
    return create(request, request->body, S_IFLNK | 0777,
                  request->body + strlen(request->body) + 1);
}

static int serve_removal(const Request *request)
{
    HomeNode *node = find_child(request, request->body);
    if (!is_from_guard(request) || node == NULL)
        return EROFS;
    EACH(other, request->fs)
        if (other->name != NULL && &request->fs->items[other->parent] == node)
            return ENOTEMPTY;
    free(node->name);
    node->name = NULL;
    return answer(request, NULL, 0);
}

static int serve_open(const Request *request)
{
    return is_from_guard(request) || request->fs->items[request->node].mode & S_IRUSR
               ? answer(request, &(struct fuse_open_out){0}, sizeof(struct fuse_open_out))
               : EACCES;
}

static int serve_access(const Request *request)
{
    struct fuse_access_in in;
    memcpy(&in, request->body, sizeof in);
    const bool is_readable = request->fs->items[request->node].mode & S_IRUSR;
    return in.mask & W_OK                   ? EROFS
           : in.mask & R_OK && !is_readable ? EACCES
                                            : answer(request, NULL, 0);
}

static int serve_readdir(const Request *request)
{
    struct fuse_read_in in;
    memcpy(&in, request->body, sizeof in);
    autobuffer entries = {0};
    for (size_t i = in.offset; i < request->fs->count; i++) {
        const HomeNode *node = &request->fs->items[i];
        if (node->name == NULL || node->parent != request->node)
            continue;
        const struct fuse_dirent entry = {i + FUSE_ROOT_ID, i + 1, (uint32_t)strlen(node->name),
                                          IFTODT(node->mode)};
        if (entries.length + FUSE_DIRENT_SIZE(&entry) > in.size)
            break;
        buffer_append(&entries, &entry, FUSE_NAME_OFFSET);
        buffer_append(&entries, node->name, entry.namelen);
        buffer_append(&entries, &(uint64_t){0},
                      FUSE_DIRENT_SIZE(&entry) - FUSE_NAME_OFFSET - entry.namelen);
    }
    return answer(request, entries.data, entries.length);
}

static int serve_statfs(const Request *request)
{
    struct fuse_statfs_out out = {{.bsize = DEV_BSIZE, .namelen = NAME_MAX}};
    return answer(request, &out, sizeof out);
}

static int serve_release(const Request *request)
{
    return answer(request, NULL, 0);
}

static int serve_forget(const Request *request)
{
    (void)request;
    return 0;
}

/* Each handler gives an error to reply with, or 0. The kernel does without what has neither. */
static const struct {
    int (*serve)(const Request *request);
    int error;
} operations[] = {
    [FUSE_INIT] = {.serve = serve_init},
    [FUSE_LOOKUP] = {.serve = serve_lookup},
    [FUSE_GETATTR] = {.serve = serve_getattr},
    [FUSE_READLINK] = {.serve = serve_readlink},
    [FUSE_INTERRUPT] = {.serve = serve_interrupt},
    [FUSE_MKNOD] = {.serve = serve_mknod},
    [FUSE_MKDIR] = {.serve = serve_mkdir},
    [FUSE_SYMLINK] = {.serve = serve_symlink},
    [FUSE_UNLINK] = {.serve = serve_removal},
    [FUSE_RMDIR] = {.serve = serve_removal},
    [FUSE_OPEN] = {.serve = serve_open},
    [FUSE_OPENDIR] = {.serve = serve_open},
    [FUSE_ACCESS] = {.serve = serve_access},
    [FUSE_READDIR] = {.serve = serve_readdir},
    [FUSE_STATFS] = {.serve = serve_statfs},
    [FUSE_RELEASE] = {.serve = serve_release},
    [FUSE_RELEASEDIR] = {.serve = serve_release},
    [FUSE_FORGET] = {.serve = serve_forget},
    [FUSE_BATCH_FORGET] = {.serve = serve_forget},
    [FUSE_SETATTR] = {.error = EROFS},
    [FUSE_RENAME] = {.error = EROFS},
    [FUSE_RENAME2] = {.error = EROFS},
    [FUSE_LINK] = {.error = EROFS},
};

bool home_fs_serve(HomeFs *fs)
{
    char bytes[REQUEST_BYTES + 2];
    const ssize_t got = read(fs->device, bytes, REQUEST_BYTES);
    if (got < (ssize_t)sizeof(struct fuse_in_header))
        return errno == EAGAIN || errno == EINTR || errno == ENOENT;
    bytes[got] = bytes[got + 1] = '\0';
    if (fs->count == 0)
        add_node(fs, (HomeNode){.mode = S_IFDIR | 0111});

    Request request = {fs, .body = bytes + sizeof request.header};
    memcpy(&request.header, bytes, sizeof request.header);
    const uint64_t index = request.header.nodeid - FUSE_ROOT_ID;
    request.node = index < fs->count ? index : 0;
    const uint32_t code = request.header.opcode;
    const bool is_known =
        code < COUNT(operations) && (operations[code].serve || operations[code].error);
    const int error = !is_known                ? ENOSYS
                      : operations[code].serve ? operations[code].serve(&request)
                                               : operations[code].error;
    if (error != 0)
        reply(fs, request.header.unique, error, NULL, 0);
    return true;
}

void home_fs_resume(const HomeFs *fs, uint64_t call, const char *name, int error)
{
    autofree char *target = xstrdup(error == 0 ? name : "");
    reply(fs, call, error, target, strlen(target));
}
