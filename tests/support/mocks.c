#include "tests/support/mocks.h"

#include "tests/support/world.h"

void furnish(void)
{
    put("../../T/.keep", "");
    put("../../mocks/sandbox-exec",
        RECORD(
            "sandbox-exec") "printf %s \"$2\" | /bin/grep -qsFf \"${0%/*}/../refused\" && { echo 'sandbox-exec: unbound variable' >&2; exit 65; }\n"
                            "while [ \"$1\" != -- ]; do shift; done; shift; exec \"$@\"\n");
    put("../../mocks/osascript", RECORD("osascript"));
    put("../../mocks/open", RECORD("open"));
    put_launcher("work", "{\"shell\": {\"workingDirectory\": \"~/project\"}}");
}
