#include "wrapper/git/index.h"

#include "base/buffer.h"

enum {
    HEADER = 12,
    EXTENSION_HEADER = 8,
    MODE_AT = 24,
    SIZE_AT = 36,
    HASH_AT = 40,
    TYPE_BITS = 0170000,
    GITLINK = 0160000,
    EXTENDED = 0x40,
    NAME_BITS = 0xfff,
    MAX_EXTENSIONS = 64,
    COMPRESSED_VERSION = 4,
    MAX_ENTRY_BYTES = 2 * PATH_MAX,
    WINDOW_BYTES = 65536
};

/* Every start reads the index. A small window is several times faster than fresh memory for all. */
typedef struct {
    FILE *file;
    size_t start;
    size_t end;
    unsigned char bytes[WINDOW_BYTES];
} Window;

/* Moves on by `skipped` bytes, and gives how many follow: a whole entry's worth, or all the rest.
 */
static size_t advance(Window *window, size_t skipped)
{
    window->start += skipped;
    if (window->start + MAX_ENTRY_BYTES <= window->end)
        return window->end - window->start;
    if (window->start > window->end &&
        fseeko(window->file, (off_t)(window->start - window->end), SEEK_CUR) != 0)
        return window->start = window->end = 0;
    const size_t left = window->end - MIN(window->start, window->end);
    memmove(window->bytes, window->bytes + window->end - left, left);
    window->start = 0;
    return window->end = left + fread(window->bytes + left, 1, WINDOW_BYTES - left, window->file);
}

static uint32_t number_at(const unsigned char *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* How much of the previous name an entry of version 4 drops. */
static size_t read_dropped(const unsigned char *bytes, size_t length, size_t *at)
{
    size_t value = 0;
    while (*at < length && value < PATH_MAX) {
        const unsigned char byte = bytes[(*at)++];
        value = value << 7 | (byte & 0x7f);
        if ((byte & 0x80) == 0)
            return value;
        value++;
    }
    return SIZE_MAX;
}

/* Finds the shared part of a split index. Of several `link` extensions, git takes the last. */
static bool read_extensions(Window *window, size_t hash_length, char **shared)
{
    Buffer name = {0};
    size_t size = 0;
    int count = 0;
    for (; count < MAX_EXTENSIONS && advance(window, size) >= EXTENSION_HEADER + hash_length;
         count++) {
        const unsigned char *extension = window->bytes + window->start;
        size = EXTENSION_HEADER + (size_t)number_at(extension + 4);
        if (memcmp(extension, "link", 4) != 0)
            continue;
        buffer_free(&name);
        buffer_add(&name, "sharedindex.");
        for (size_t i = 0; i < hash_length; i++)
            buffer_printf(&name, "%02x", extension[EXTENSION_HEADER + i]);
    }
    *shared = name.data;
    return count < MAX_EXTENSIONS;
}

/* git follows such a name out of the work tree, although it would never write one. */
static bool leaves_work_tree(const char *name)
{
    autofree char *framed = xasprintf("/%s/", name);
    return strstr(framed, "//") != NULL || strstr(framed, "/../") != NULL ||
           strcasestr(framed, "/.git/") != NULL;
}

bool git_index_entries(FILE *index, size_t hash_length, GitVisit *visit, void *context,
                       char **shared)
{
    Window window = {.file = index};
    if (advance(&window, 0) < HEADER || memcmp(window.bytes, "DIRC", 4) != 0)
        return false;
    const bool compressed = number_at(window.bytes + 4) == COMPRESSED_VERSION;
    char name[PATH_MAX] = "";
    size_t name_length = 0;
    uint32_t left = number_at(window.bytes + 8);
    for (size_t length = advance(&window, HEADER); left > 0 && HASH_AT + hash_length + 2 < length;
         left--) {
        const unsigned char *entry = window.bytes + window.start;
        size_t at = HASH_AT + hash_length;
        at += entry[at] & EXTENDED ? 4 : 2;
        const size_t dropped = compressed ? read_dropped(entry, length, &at) : name_length;
        const unsigned char *end = at < length ? memchr(entry + at, '\0', length - at) : NULL;
        if (end == NULL)
            return false;
        const size_t kept = name_length - MIN(dropped, name_length);
        const size_t added = (size_t)(end - entry) - at;
        /* git takes the length from the flags, so a name with a NUL in it could hide an entry. */
        const unsigned char *flags = entry + HASH_AT + hash_length;
        if ((size_t)((flags[0] << 8 | flags[1]) & NAME_BITS) != MIN(kept + added, NAME_BITS) ||
            kept + added >= sizeof name)
            return false;
        if (compressed) {
            name_length = kept + added;
            memcpy(name + kept, entry + at, added + 1);
        }
        visit(&(GitEntry){compressed ? name : (const char *)entry + at, number_at(entry + MODE_AT),
                          number_at(entry + SIZE_AT)},
              context);
        length = advance(&window, compressed ? at + added + 1 : (at + added + 8) & ~(size_t)7);
    }
    autofree char *unused = NULL;
    return read_extensions(&window, hash_length, shared ? shared : &unused) && left == 0 &&
           !ferror(index);
}

typedef struct {
    List *paths;
    bool complete;
} Gitlinks;

static void add_link(const GitEntry *entry, void *context)
{
    Gitlinks *links = context;
    if ((entry->mode & TYPE_BITS) != GITLINK)
        return;
    if (!leaves_work_tree(entry->name) && links->paths->count < GIT_INDEX_MAX_LINKS)
        list_add(links->paths, entry->name);
    else
        links->complete = false;
}

bool git_index_links(FILE *index, size_t hash_length, List *paths, char **shared)
{
    Gitlinks links = {paths, true};
    return git_index_entries(index, hash_length, add_link, &links, shared) && links.complete;
}
