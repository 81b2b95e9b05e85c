#include "wrapper/undo/objects.h"

#include <sodium.h>
#ifdef __APPLE__
#include <sys/clonefile.h>
#else
#include <linux/fs.h>
#include <sys/ioctl.h>
#endif

#include "base/file.h"

#define DRAFT "draft"

enum {
    CHUNK = 65536, /* a smaller file is not worth a clone */
    MAX_IN_MEMORY = 16 << 20,
    DIGITS = 2 * HASH_BYTES
};

/* The first digit names a folder. */
typedef struct {
    char text[DIGITS + 3];
} Name;

static Name name_of(Hash hash)
{
    Name name;
    sodium_bin2hex(name.text + 2, DIGITS + 1, hash.bytes, HASH_BYTES);
    name.text[0] = name.text[2];
    name.text[1] = '/';
    return name;
}

bool hash_equal(Hash a, Hash b)
{
    return memcmp(a.bytes, b.bytes, HASH_BYTES) == 0;
}

char *hash_format(Hash hash)
{
    const Name name = name_of(hash);
    return xstrdup(name.text + 2);
}

bool hash_parse(const char *text, Hash *hash)
{
    return text != NULL && strlen(text) == DIGITS &&
           sodium_hex2bin(hash->bytes, HASH_BYTES, text, DIGITS, NULL, NULL, NULL) == 0;
}

static Hash hash_of(const void *bytes, size_t length)
{
    Hash hash;
    crypto_generichash(hash.bytes, HASH_BYTES, bytes, length, NULL, 0);
    return hash;
}

static bool hash_file(int file, uint64_t *size, Hash *hash)
{
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, HASH_BYTES);
    uint8_t bytes[CHUNK];
    ssize_t got;
    for (*size = 0; (got = pread(file, bytes, sizeof bytes, (off_t)*size)) > 0;
         *size += (size_t)got)
        crypto_generichash_update(&state, bytes, (size_t)got);
    crypto_generichash_final(&state, hash->bytes, HASH_BYTES);
    return got == 0;
}

uint64_t objects_size_on_disk(uint64_t size)
{
    return (size + OBJECTS_BLOCK - 1) / OBJECTS_BLOCK * OBJECTS_BLOCK;
}

bool objects_open(Objects *objects, int store)
{
    mkdirat(store, "objects", 0700);
    *objects = (Objects){.folder = folder_open(store, "objects")};
    return sodium_init() >= 0 && objects->folder >= 0;
}

int objects_open_checked(const Objects *objects, Hash hash)
{
    const Name name = name_of(hash);
    int file = openat(objects->folder, name.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    Hash found;
    if (file >= 0 && hash_file(file, &(uint64_t){0}, &found) && hash_equal(found, hash))
        return file;
    close_descriptor(&file);
    errno = EBADMSG;
    return -1;
}

bool objects_read(const Objects *objects, Hash hash, Buffer *bytes)
{
    const Name name = name_of(hash);
    autoclose int file = openat(objects->folder, name.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    size_t length = 0;
    autofree char *content = file >= 0 ? file_read_descriptor(file, MAX_IN_MEMORY, &length) : NULL;
    if (content == NULL && errno != ENOENT)
        return false;
    if (content == NULL || !hash_equal(hash_of(content, length), hash)) {
        errno = EBADMSG;
        return false;
    }
    buffer_append(bytes, content, length);
    return true;
}

static void make_folder_for(const Objects *objects, const Name *name)
{
    mkdirat(objects->folder, (char[]){name->text[0], '\0'}, 0700);
}

static int create(int folder, const char *name)
{
    return openat(folder, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

/* It is written under its final name: a torn one is found out like any other damage. */
bool objects_add(Objects *objects, const void *bytes, size_t length, Hash *hash)
{
    *hash = hash_of(bytes, length);
    const Name name = name_of(*hash);
    autoclose int file = create(objects->folder, name.text);
    if (file < 0) {
        autoclose int present = objects_open_checked(objects, *hash);
        if (present >= 0)
            return true;
        make_folder_for(objects, &name);
        unlinkat(objects->folder, name.text, 0);
        file = create(objects->folder, name.text);
    }
    objects->added += objects_size_on_disk(length);
    return file >= 0 && file_write_all(file, bytes, length);
}

int objects_copy(int file, int folder, const char *name, uint64_t limit)
{
    unlinkat(folder, name, 0);
#ifdef __APPLE__
    if (fclonefileat(file, folder, name, CLONE_NOFOLLOW) == 0)
        return openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    int copy = create(folder, name);
#else
    int copy = create(folder, name);
    if (copy >= 0 && ioctl(copy, FICLONE, file) == 0)
        return copy;
#endif
    char bytes[CHUNK];
    for (uint64_t done = 0; copy >= 0;) {
        const ssize_t got = pread(file, bytes, sizeof bytes, (off_t)done);
        if (got == 0)
            break;
        errno = got > 0 ? EFBIG : errno;
        if (got < 0 || (done += (size_t)got) > limit || !file_write_all(copy, bytes, (size_t)got))
            close_descriptor(&copy);
    }
    return copy;
}

/* It is the copy that is hashed, since the file may change meanwhile. */
static bool add_large_file(Objects *objects, int file, uint64_t limit, uint64_t *size, Hash *hash)
{
    autoclose int copy = objects_copy(file, objects->folder, DRAFT, limit);
    if (copy < 0 || !hash_file(copy, size, hash) || fchmod(copy, 0600) != 0)
        return false;
    const Name name = name_of(*hash);
    make_folder_for(objects, &name);
    if (faccessat(objects->folder, name.text, F_OK, 0) != 0)
        objects->added += objects_size_on_disk(*size);
    return renameat(objects->folder, DRAFT, objects->folder, name.text) == 0;
}

bool objects_add_file(Objects *objects, int file, uint64_t limit, uint64_t *size, Hash *hash)
{
    char bytes[CHUNK];
    ssize_t got = 0;
    size_t length = 0;
    while (length < sizeof bytes && (got = read(file, bytes + length, sizeof bytes - length)) > 0)
        length += (size_t)got;
    *size = length;
    return got >= 0 && (length == sizeof bytes ? add_large_file(objects, file, limit, size, hash)
                                               : objects_add(objects, bytes, length, hash));
}

uint64_t objects_sweep(const Objects *objects, bool (*keeps)(void *context, Hash hash),
                       void *context)
{
    uint64_t kept = 0;
    unlinkat(objects->folder, DRAFT, 0);
    for (const char *digit = "0123456789abcdef"; *digit != '\0'; digit++) {
        autoclose int folder = folder_open(objects->folder, (char[]){*digit, '\0'});
        autolist names = folder >= 0 ? folder_list_open(folder, SIZE_MAX) : (List){0};
        EACH(name, &names) {
            Hash hash;
            struct stat status;
            if (strlen(*name) != DIGITS || !hash_parse(*name, &hash) || !keeps(context, hash))
                unlinkat(folder, *name, 0);
            else if (fstatat(folder, *name, &status, 0) == 0)
                kept += objects_size_on_disk((uint64_t)status.st_size);
        }
    }
    return kept;
}
