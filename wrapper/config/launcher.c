#include "wrapper/config/launcher.h"

#include <ctype.h>

#include "banner/catalogue.h"
#include "base/buffer.h"

#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/schema.h"

enum {
    LONGEST_SHORT_NAME = 64
};

/* Latin-1's capitals lie 0x20 below its small letters, as ASCII's do. */
static void add_lower_case(Buffer *result, const char *bytes, size_t length, uint32_t character)
{
    buffer_append(result, bytes, length);
    if ((character >= 'A' && character <= 'Z') || (character >= 0xc0 && character <= 0xde))
        result->data[result->length - 1] |= 0x20;
}

static bool is_name_character(uint32_t c)
{
    const bool symbol = c == 0xd7 || c == 0xf7 || (c >= 0x2000 && c <= 0x303f) || c >= 0xfe00;
    return c < 0xc0 ? c < 0x80 && (isalnum((int)c) || c == '_') : !symbol;
}

char *launcher_short_name(const char *name)
{
    Buffer result = {0};
    bool gap = false;
    while (*name != '\0' && result.length < LONGEST_SHORT_NAME) {
        uint32_t character;
        const size_t length = text_decode(name, &character);
        if (length > 0 && is_name_character(character)) {
            if (gap && result.length > 0)
                buffer_add(&result, "-");
            add_lower_case(&result, name, length, character);
            gap = false;
        } else {
            gap = true;
        }
        name += length > 0 ? length : 1;
    }
    return buffer_finish(&result);
}

char *launcher_path(const char *config_folder, const char *short_name)
{
    return xasprintf("%s/launchers/%s.json", config_folder, short_name);
}

List launcher_names(const char *config_folder)
{
    autofree char *folder = path_join(config_folder, "launchers");
    return json_documents_in(folder);
}

char *launcher_find(const char *config_folder, const char *name, Error *error)
{
    autolist names = launcher_names(config_folder);
    autofree char *short_name = launcher_short_name(name);
    if (list_has(&names, name))
        return xstrdup(name);
    if (list_has(&names, short_name))
        return steal(&short_name);

    autofree char *path = launcher_path(config_folder, short_name);
    fail(error, _("there is no launcher \"%s\" (%s)"), name, path);
    if (names.count > 0) {
        autofree char *known = list_join(&names, ", ");
        advise(error, _("Your launchers: %s"), known);
    }
    return NULL;
}

bool launcher_read(const char *config_folder, const char *short_name, Config *layer, Error *error)
{
    autofree char *path = launcher_path(config_folder, short_name);
    return schema_read_file((Origin){LAYER_LAUNCHER, intern(path)}, layer, error);
}
