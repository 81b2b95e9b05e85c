/* A project file is hostile input: it comes with a clone, and a sandbox can write it. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/fuzz.h"
#include "wrapper/config/json.h"
#include "wrapper/config/keys.h"
#include "wrapper/config/schema.h"

/* clang-format off */
const char *const fuzz_pieces[] = {
    "{", "}", "[", "]", ",", ":", "\"", "\"a\"", "1", "true", "\\u0000", "\xef\xbb\xbf", "}}",
    "\"readOnly\":true", "\"launcher\":\"a\"", "\"grants\":{\"writable\":[\"a\"]}",
    "\"network\":{\"mode\":\"off\",\"deny\":[\"a.test:1\"]}", "\"network\":{\"publish\":[80]}",
    "\"shell\":{\"environment\":{\"A\":\"b\"}}", "\"programs\":[{\"path\":\"/a\",\"allow\":[\"a\"]}]",
    "\"linux\":{", "\"version\":", NULL};
/* clang-format on */

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    autofree char *text = memcpy(xcalloc(length + 1, 1), bytes, length);
    for (Layer layer = LAYER_USER_PRESET; layer <= LAYER_MANAGED; layer++) {
        AUTO(error_free) Error error = {0};
        autoconfig config = {0};
        const bool valid = schema_read_text(text, length, (Origin){layer, "file"}, &config, &error);
        REQUIRE(valid == (error.lines.count == 0));
        EACH(entry, &config)
            REQUIRE(keys[entry->key].layers & 1U << layer &&
                    schema_objection(entry->key, entry->value, layer) == NULL);
    }
    return 0;
}
