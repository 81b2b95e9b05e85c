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
};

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
static char *shared_name(const unsigned char *bytes, size_t length, size_t at, size_t hash_length)
{
    const unsigned char *hash = NULL;
    for (; at + EXTENSION_HEADER + hash_length <= length;
         at += EXTENSION_HEADER + (size_t)number_at(bytes + at + 4))
        if (memcmp(bytes + at, "link", 4) == 0)
            hash = bytes + at + EXTENSION_HEADER;
    if (hash == NULL)
        return NULL;
    Buffer name = {0};
    buffer_add(&name, "sharedindex.");
    for (size_t i = 0; i < hash_length; i++)
        buffer_printf(&name, "%02x", hash[i]);
    return buffer_finish(&name);
}

bool git_index_links(const unsigned char *bytes, size_t length, size_t hash_length, List *paths,
                     char **shared)
{
    if (length < HEADER || memcmp(bytes, "DIRC", 4) != 0)
        return false;
    bool complete = true;
    const bool compressed = number_at(bytes + 4) == COMPRESSED_VERSION;
    char name[PATH_MAX] = "";
    size_t name_length = 0;
    size_t start = HEADER;
    for (uint32_t left = number_at(bytes + 8);
         left > 0 && start + HASH_AT + hash_length + 2 < length; left--) {
        size_t at = start + HASH_AT + hash_length;
        at += bytes[at] & EXTENDED ? 4 : 2;
        const size_t dropped = compressed ? read_dropped(bytes, length, &at) : name_length;
        const unsigned char *end = at < length ? memchr(bytes + at, '\0', length - at) : NULL;
        if (end == NULL)
            return false;
        const size_t kept = name_length - MIN(dropped, name_length);
        const size_t added = (size_t)(end - bytes) - at;
        name_length = MIN(kept + added, sizeof name - 1);
        memcpy(name + kept, bytes + at, name_length - kept);
        name[name_length] = '\0';
        const bool is_link = (number_at(bytes + start + MODE_AT) & TYPE_BITS) == GITLINK;
        /* An entry that replaces one of the shared index has no name. */
        if (is_link && *name != '\0' && paths->count < GIT_INDEX_MAX_LINKS)
            list_add(paths, name);
        else if (is_link)
            complete = false;
        start = compressed ? at + added + 1 : start + ((at + added - start + 8) & ~(size_t)7);
    }
    if (shared != NULL)
        *shared = shared_name(bytes, length, start, hash_length);
    return complete;
}
