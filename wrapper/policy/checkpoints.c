#include "wrapper/policy/checkpoints.h"

#include "base/path.h"
#include "base/text.h"

static bool runs_agent(const Policy *policy)
{
    const char *program = policy->input.command.items[0];
    return config_has(&policy->merged.config, KEY_AGENT_COMMAND,
                      strchr(program, '/') ? path_name(program) : program);
}

/* Whatever is set last decides: the managed policy, then the command line. */
const char *checkpoints_workspace(const Policy *policy)
{
    const Scope *scope = &policy->scope;
    const char *chosen = config_value(&policy->merged.config, KEY_CHECKPOINTS);
    const Verdict verdict = scope_decide(scope, scope->folder);
    if (verdict.zone != ZONE_WRITABLE ||
        !(chosen ? text_equal(chosen, "true") : policy_is_for_shell(policy) || runs_agent(policy)))
        return NULL;
    return intern(scope->workspace ? scope->workspace : verdict.rule->path);
}

static uint64_t limit(const Config *config, Key key, uint64_t usual)
{
    uint64_t value = usual;
    EACH(entry, config) {
        uint64_t given;
        if (entry->key != key ||
            !(key == KEY_UNDO_DAYS ? text_number(entry->value, UINT32_MAX, &given)
                                   : text_size(entry->value, &given)))
            continue;
        const uint64_t stricter = key == KEY_UNDO_FREE ? MAX(value, given) : MIN(value, given);
        value = entry->origin.layer == LAYER_MANAGED ? stricter : given;
    }
    return value;
}

UndoLimits checkpoints_limits(const Policy *policy)
{
    const Config *config = &policy->merged.config;
    const UndoLimits *usual = &undo_default_limits;
    return (UndoLimits){limit(config, KEY_UNDO_SIZE, usual->max_size),
                        limit(config, KEY_UNDO_FILE_SIZE, usual->max_file_size),
                        limit(config, KEY_UNDO_FREE, usual->min_free),
                        limit(config, KEY_UNDO_DAYS, usual->max_days)};
}
