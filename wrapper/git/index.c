#include "wrapper/git/index.h"

#include "base/buffer.h"

enum {
    HEADER = 12,
    EXTENSION_HEADER = 8,
    MODE_AT = 24,
    HASH_AT = 40,
    TYPE_BITS = 0170000,
    GITLINK = 0160000,
    EXTENDED = 0x40,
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

/* Of several `link` extensions, git takes the last. */
static char *shared_name(Window *window, size_t hash_length)
{
    Buffer name = {0};
    size_t size = 0;
    while (advance(window, size) >= EXTENSION_HEADER + hash_length) {
        const unsigned char *extension = window->bytes + window->start;
        size = EXTENSION_HEADER + (size_t)number_at(extension + 4);
        if (memcmp(extension, "link", 4) != 0)
            continue;
        buffer_free(&name);
        buffer_add(&name, "sharedindex.");
        for (size_t i = 0; i < hash_length; i++)
            buffer_printf(&name, "%02x", extension[EXTENSION_HEADER + i]);
    }
    return name.data;
}

bool git_index_links(FILE *index, size_t hash_length, List *paths, char **shared)
{
    Window window = {.file = index};
    if (advance(&window, 0) < HEADER || memcmp(window.bytes, "DIRC", 4) != 0)
        return false;
    bool complete = true;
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
        const bool is_link = (number_at(entry + MODE_AT) & TYPE_BITS) == GITLINK;
        if (is_link || compressed) {
            name_length = MIN(kept + added, sizeof name - 1);
            memcpy(name + kept, entry + at, name_length - kept);
            name[name_length] = '\0';
        }
        /* An entry that replaces one of the shared index has no name. */
        if (is_link && *name != '\0' && paths->count < GIT_INDEX_MAX_LINKS)
            list_add(paths, name);
        else if (is_link)
            complete = false;
        length = advance(&window, compressed ? at + added + 1 : (at + added + 8) & ~(size_t)7);
    }
    if (shared != NULL)
        *shared = shared_name(&window, hash_length);
    return complete && !ferror(index);
}
