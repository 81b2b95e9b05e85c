/* Which hosts a filtered sandbox may reach. The gate and `why` both decide through this. */
#pragma once

#include "base/list.h"
#include "wrapper/config/config.h"
#include "wrapper/scope/target.h"

typedef struct {
    Target target;
    Origin origin;
} HostRule;

typedef struct {
    HostRule *items;
    size_t count;
} HostRules;

typedef struct {
    uint16_t *items;
    size_t count;
} Ports;

typedef struct {
    HostRules allow;
    HostRules deny;   /* without a port, these mean every port */
    HostRules limits; /* if the managed policy lists hosts, no others can be allowed */
    Ports published;
    Ports host_ports;
    bool ask;
    bool is_open; /* for the gate of an open network, which is there only for the secrets */
    bool gate_has_ended;
    bool only_by_flag; /* without the command line, the network would be open */
} Filter;

typedef enum {
    HOST_ALLOWED,
    HOST_UNLISTED,
    HOST_DENIED,
    HOST_BEYOND_POLICY,
    HOST_LOCAL,   /* it leads to this machine, or its link */
    HOST_PRIVATE, /* it leads to a private network, and only a wildcard allows it */
    HOST_NO_GATE,
    HOST_OUTCOME_COUNT
} HostOutcome;

typedef struct {
    HostOutcome outcome;
    const HostRule *rule; /* may be NULL */
} HostVerdict;

typedef struct {
    Address *items;
    size_t count;
} OwnAddresses;

/* The verdict on a name and port, before anything is looked up. */
HostVerdict filter_decide(const Filter *filter, const Target *target);
/* The verdict on an address that an allowed name has led to. */
HostOutcome filter_decide_address(const Filter *filter, const Target *address, bool by_wildcard);
/* A further verdict on such an address: "*" opens neither this machine's own, nor their subnets. */
HostOutcome filter_decide_near(const Filter *filter, const Target *address,
                               const OwnAddresses *own);
bool filter_allows_any(const Filter *filter);
/* The best verdict that the name gets on any port. */
HostOutcome filter_decide_name(const Filter *filter, const Target *target);
/* Whether the managed policy lets a user add this rule. */
bool filter_may_allow(const Filter *filter, const Target *rule);

/* Why a host is refused, and how to allow it: two sentences. The caller frees them. */
char *filter_explain(HostOutcome outcome, const Target *target);

/* Both add only what is not there yet. */
void host_rules_add(HostRules *rules, const Target *target, Origin origin);
void ports_add(Ports *ports, uint16_t port);
/* False if it is not there. */
bool ports_remove(Ports *ports, uint16_t port);
bool ports_have(const Ports *ports, uint16_t port);
/* Removes the rules that `target` includes; with `only_live`, only those made since the start. */
void host_rules_remove(HostRules *rules, const Target *target, bool only_live);
List host_rules_format(const HostRules *rules);
void filter_free(Filter *filter);
