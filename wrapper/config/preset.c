#include "wrapper/config/preset.h"

#include <string.h>

#include "base/embedded.h"
#include "base/text.h"
#include "wrapper/config/schema.h"

extern const Embedded preset_files[];

static bool read_embedded(const Embedded *file, Origin origin, Config *layer, Error *error)
{
    autojson *document = json_parse(file->text, strlen(file->text), file->name, error);
    return document != NULL && schema_read(document, origin, layer, error);
}

bool preset_add_defaults(Config *config, Error *error)
{
    autoconfig layer = {0};
    for (const Embedded *file = preset_files; file->name != NULL; file++)
        if (text_starts(file->name, "defaults/") &&
            !read_embedded(file, (Origin){LAYER_BUILT_IN, NULL}, &layer, error))
            return false;
    config_append(config, &layer);
    return true;
}
