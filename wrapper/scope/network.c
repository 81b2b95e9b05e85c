#include "wrapper/scope/network.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "wrapper/scope/names.h"

static size_t name_length(const char *rule)
{
    const char *colon = strrchr(rule, ':');
    return colon && !strchr(colon, ']') ? (size_t)(colon - rule) : strlen(rule);
}

bool network_rule_covers(const char *outer, const char *inner)
{
    const size_t wide = name_length(outer);
    const size_t narrow = name_length(inner);
    const bool is_web = text_equal(inner + narrow, ":80") || text_equal(inner + narrow, ":443");
    if (!text_equal(outer + wide, inner + narrow) && !(outer[wide] == '\0' && is_web))
        return false;
    if (*outer == '*')
        return narrow >= wide && strncasecmp(outer + 1, inner + narrow - (wide - 1), wide - 1) == 0;
    return wide == narrow && strncasecmp(outer, inner, wide) == 0;
}

/* Where the policy lists hosts, a rule counts only as far as it lies within them. */
static void add_allowed(const Config *config, const char *rule, List *allowed)
{
    bool limited = false;
    EACH(entry, config) {
        if (entry->key != KEY_ALLOW || entry->origin.layer != LAYER_MANAGED)
            continue;
        limited = true;
        if (network_rule_covers(entry->value, rule))
            list_add_new(allowed, rule);
        else if (network_rule_covers(rule, entry->value))
            list_add_new(allowed, entry->value);
    }
    if (!limited)
        list_add_new(allowed, rule);
}

static Network mode_of(const Entry *entry)
{
    /* Limiting hosts means nothing on an open network. */
    if (entry->key == KEY_ALLOW && entry->origin.layer == LAYER_MANAGED)
        return NETWORK_FILTER;
    return entry->key == KEY_NETWORK_MODE
               ? (Network)name_find(network_names, NETWORK_COUNT, entry->value)
               : NETWORK_OPEN;
}

static void add_port(Ports *ports, const char *text)
{
    const uint16_t port = (uint16_t)strtol(text, NULL, 10);
    EACH(known, ports)
        if (*known == port)
            return;
    PUSH(ports, port);
}

void network_resolve(const Config *config, Scope *scope)
{
    scope->network = NETWORK_OPEN;
    EACH(entry, config) {
        const bool tightens = entry->origin.layer >= LAYER_PROJECT;
        if (tightens ? mode_of(entry) > scope->network : entry->key == KEY_NETWORK_MODE)
            scope->network = mode_of(entry);
    }
    EACH(entry, config) {
        if (scope->network == NETWORK_FILTER && entry->key == KEY_ALLOW &&
            entry->origin.layer != LAYER_MANAGED)
            add_allowed(config, entry->value, &scope->allowed_hosts);
        if (scope->network == NETWORK_FILTER && entry->key == KEY_DENY)
            list_add_new(&scope->denied_hosts, entry->value);
        if (scope->network == NETWORK_FILTER &&
            (entry->key == KEY_PUBLISH || entry->key == KEY_HOST_PORTS))
            add_port(entry->key == KEY_PUBLISH ? &scope->published : &scope->host_ports,
                     entry->value);
    }
}
