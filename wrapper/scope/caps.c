#include "wrapper/scope/caps.h"

#include "base/text.h"

static uint64_t resolve(const Config *config, Key key, Origin *origin)
{
    uint64_t cap = 0;
    for (int tightening = 0; tightening <= 1; tightening++) {
        EACH(entry, config) {
            uint64_t value;
            if (entry->key != key || layer_only_tightens(entry->origin.layer) != tightening ||
                !(key == KEY_MEMORY ? text_size(entry->value, &value)
                                    : text_number(entry->value, UINT32_MAX, &value)) ||
                (tightening && cap != 0 && value > cap))
                continue;
            cap = value;
            *origin = entry->origin;
        }
    }
    return cap;
}

Caps caps_resolve(const Config *config)
{
    Caps caps = {0};
    caps.memory = resolve(config, KEY_MEMORY, &caps.memory_origin);
    caps.processes = resolve(config, KEY_PROCESSES, &caps.processes_origin);
    return caps;
}
