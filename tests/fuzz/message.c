/* What init and the gate send, which are as good as inside, and a scope as commands read it. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "tests/support/fuzz.h"
#include "wrapper/config/json.h"
#include "wrapper/ipc/message.h"
#include "wrapper/scope/serial.h"

/* clang-format off */
const char *const fuzz_pieces[] = {
    "{\"name\":\"a\",\"label\":\"a\",\"shell\":\"/a\",\"home\":\"/h\",\"folder\":\"/f\",",
    "\"network\":{\"mode\":\"filter\"", ",\"allowRules\":[{\"host\":\"a.test\",\"layer\":\"live\"}]",
    "\"rules\":[{\"path\":\"/\",\"zone\":\"blocked\",\"purpose\":\"home\",\"kind\":\"file\",\"layer\":\"live\"}]",
    "\"notices\":[{\"kind\":\"preset\",\"subject\":\"a\"}]", "\"watched\":[", "}", "}}", ",", "]", "1",
    "\001", "\377", NULL};
/* clang-format on */

enum {
    MAX_UNREAD_BYTES = 4096
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    int ends[2];
    REQUIRE(socket_pair_open(ends) &&
            file_write_all(ends[1], bytes, length < MAX_UNREAD_BYTES ? length : MAX_UNREAD_BYTES));
    close(ends[1]);
    for (bool received = true; received;) {
        automessage message;
        received = message_receive(ends[0], &message);
        REQUIRE(!received || (message.kind < MESSAGE_KIND_LIMIT && message.fd < 0 &&
                              (message.text == NULL || strlen(message.text) < length)));
    }
    close(ends[0]);

    autojson *json = cJSON_ParseWithLength((const char *)bytes, length);
    autoscope scope = {0};
    if (scope_from_json(json, &scope)) {
        autojson *written = scope_to_json(&scope);
        autoscope again = {0};
        REQUIRE(scope_from_json(written, &again) && again.rules.count == scope.rules.count);
    }
    return 0;
}
