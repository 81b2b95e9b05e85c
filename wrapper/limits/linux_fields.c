#include "wrapper/limits/linux_fields.h"

#include "base/file.h"
#include "base/text.h"

enum {
    MAX_BYTES = 128 << 20 /* smaps has about 1 KiB for each of up to 65530 mappings */
};

char *fields_read(int folder, const char *name)
{
    autoclose int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
    return fd >= 0 ? file_read_descriptor(fd, MAX_BYTES, NULL) : NULL;
}

char *fields_read_again(int fd)
{
    return lseek(fd, 0, SEEK_SET) == 0 ? file_read_descriptor(fd, MAX_BYTES, NULL) : NULL;
}

uint64_t fields_number(const char *text, const char *key)
{
    for (const char *line = text; line != NULL; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (text_starts(line, key))
            return strtoull(line + strlen(key), NULL, 10);
    }
    return 0;
}
