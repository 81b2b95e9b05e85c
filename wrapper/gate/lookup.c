#include "wrapper/gate/lookup.h"

#include <netdb.h>
#include <pthread.h>
#include <sys/socket.h>

#include "base/text.h"
#include "wrapper/gate/socket.h"

enum {
    SLOTS = 256,
    KEPT_MILLISECONDS = 10000,
    FAILURE_KEPT_MILLISECONDS = 250
};

typedef struct {
    char name[TARGET_MAX_NAME_BYTES + 1];
    bool under_way;
    int64_t expiry;
    Addresses addresses;
} Slot;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t answered = PTHREAD_COND_INITIALIZER;
static Slot slots[SLOTS];

static bool is_ipv4(const struct addrinfo *info)
{
    return info->ai_family == AF_INET;
}

static const struct addrinfo *next_of(const struct addrinfo *info, bool ipv4)
{
    while (info != NULL && is_ipv4(info) != ipv4)
        info = info->ai_next;
    return info;
}

/* In the system's order, but with the two families taking turns (RFC 8305). */
static Addresses ask_system(const char *name)
{
    Addresses addresses = {0};
    struct addrinfo *first;
    if (getaddrinfo(name, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &first) != 0)
        return addresses;
    const struct addrinfo *next[] = {first, next_of(first, !is_ipv4(first))};
    for (size_t turn = 0; (next[0] || next[1]) && addresses.count < LOOKUP_MAX_ADDRESSES;
         turn ^= 1) {
        if (next[turn] == NULL)
            continue;
        addresses.items[addresses.count++] = address_of(next[turn]->ai_addr);
        next[turn] = next_of(next[turn]->ai_next, is_ipv4(next[turn]));
    }
    freeaddrinfo(first);
    return addresses;
}

/* The slot with this name, or else the one to reuse. NULL if every one is under way. */
static Slot *find_slot(const char *name)
{
    Slot *oldest = NULL;
    for (Slot *slot = slots; slot < slots + SLOTS; slot++) {
        if (text_equal(slot->name, name))
            return slot;
        if (!slot->under_way && (oldest == NULL || slot->expiry < oldest->expiry))
            oldest = slot;
    }
    return oldest;
}

Addresses lookup(const Target *target)
{
    if (target->is_address)
        return (Addresses){{target->address}, 1};

    pthread_mutex_lock(&lock);
    Slot *slot;
    while ((slot = find_slot(target->name)) == NULL || slot->under_way)
        pthread_cond_wait(&answered, &lock);
    if (!text_equal(slot->name, target->name) || slot->expiry < clock_milliseconds()) {
        memcpy(slot->name, target->name, sizeof slot->name);
        slot->under_way = true;
        pthread_mutex_unlock(&lock);
        const Addresses found = ask_system(target->name);
        pthread_mutex_lock(&lock);
        slot->addresses = found;
        slot->expiry = clock_milliseconds() +
                       (found.count > 0 ? KEPT_MILLISECONDS : FAILURE_KEPT_MILLISECONDS);
        slot->under_way = false;
        pthread_cond_broadcast(&answered);
    }
    const Addresses addresses = slot->addresses;
    pthread_mutex_unlock(&lock);
    return addresses;
}

HostOutcome addresses_filter(Addresses *addresses, const Filter *filter, uint16_t port,
                             bool by_wildcard)
{
    HostOutcome refusal = HOST_ALLOWED;
    size_t kept = 0;
    for (size_t i = 0; i < addresses->count; i++) {
        const Target address = target_from_address(addresses->items[i], port);
        const HostOutcome outcome = filter_decide_address(filter, &address, by_wildcard);
        if (outcome == HOST_ALLOWED)
            addresses->items[kept++] = addresses->items[i];
        else
            refusal = outcome;
    }
    addresses->count = kept;
    return kept > 0 ? HOST_ALLOWED : refusal;
}
