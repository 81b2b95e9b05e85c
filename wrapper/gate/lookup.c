#include "wrapper/gate/lookup.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/text.h"

enum {
    CACHE_ENTRIES = 256,
    CACHED_MILLISECONDS = 10000,
    FAILURE_CACHED_MILLISECONDS = 250
};

typedef struct {
    char name[TARGET_MAX_NAME_BYTES + 1];
    int64_t expiry;
    Addresses addresses;
} CacheEntry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t answered = PTHREAD_COND_INITIALIZER;
static CacheEntry cache[CACHE_ENTRIES];
static List pending; /* names being looked up; kept out of the cache, which they could fill */

static const struct addrinfo *next_of(const struct addrinfo *info, int family)
{
    while (info != NULL && info->ai_family != family)
        info = info->ai_next;
    return info;
}

static Address address_of(const struct sockaddr *address)
{
    const char *bytes = (const char *)address;
    if (address->sa_family == AF_INET)
        return address_from_ipv4(bytes + offsetof(struct sockaddr_in, sin_addr));
    Address result;
    memcpy(result.bytes, bytes + offsetof(struct sockaddr_in6, sin6_addr), sizeof result.bytes);
    return result;
}

/* The addresses keep the system's order, except that the two families take turns (RFC 8305). */
static Addresses ask_system(const char *name)
{
    Addresses addresses = {0};
    struct addrinfo *first;
    if (getaddrinfo(name, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &first) != 0)
        return addresses;
    const struct addrinfo *next[] = {
        first, next_of(first, first->ai_family == AF_INET ? AF_INET6 : AF_INET)};
    for (size_t turn = 0; (next[0] || next[1]) && addresses.count < LOOKUP_MAX_ADDRESSES;
         turn ^= 1) {
        if (next[turn] == NULL)
            continue;
        addresses.items[addresses.count++] = address_of(next[turn]->ai_addr);
        next[turn] = next_of(next[turn]->ai_next, next[turn]->ai_family);
    }
    freeaddrinfo(first);
    return addresses;
}

/* The entry with this name, or else the one to reuse. */
static CacheEntry *find_entry(const char *name)
{
    CacheEntry *oldest = cache;
    for (CacheEntry *entry = cache; entry < cache + CACHE_ENTRIES; entry++) {
        if (text_equal(entry->name, name))
            return entry;
        if (entry->expiry < oldest->expiry)
            oldest = entry;
    }
    return oldest;
}

Addresses lookup(const Target *target)
{
    if (target->is_address)
        return (Addresses){{target->address}, 1};

    pthread_mutex_lock(&lock);
    while (list_has(&pending, target->name))
        pthread_cond_wait(&answered, &lock);
    CacheEntry *entry = find_entry(target->name);
    if (!text_equal(entry->name, target->name) || entry->expiry < clock_milliseconds()) {
        list_add(&pending, target->name);
        pthread_mutex_unlock(&lock);
        const Addresses found = ask_system(target->name);
        pthread_mutex_lock(&lock);
        list_remove(&pending, target->name);
        entry = find_entry(target->name);
        memcpy(entry->name, target->name, sizeof entry->name);
        entry->addresses = found;
        entry->expiry = clock_milliseconds() +
                        (found.count > 0 ? CACHED_MILLISECONDS : FAILURE_CACHED_MILLISECONDS);
        pthread_cond_broadcast(&answered);
    }
    const Addresses addresses = entry->addresses;
    pthread_mutex_unlock(&lock);
    return addresses;
}

static bool list_own_addresses(OwnAddresses *own)
{
    struct ifaddrs *first;
    if (getifaddrs(&first) != 0)
        return false;
    for (const struct ifaddrs *next = first; next != NULL; next = next->ifa_next)
        if (next->ifa_addr != NULL && !(next->ifa_flags & IFF_LOOPBACK) &&
            (next->ifa_addr->sa_family == AF_INET || next->ifa_addr->sa_family == AF_INET6))
            PUSH(own, address_of(next->ifa_addr));
    freeifaddrs(first);
    return true;
}

HostOutcome addresses_filter(Addresses *addresses, const Filter *filter, uint16_t port,
                             bool by_wildcard)
{
    HostOutcome refusal = HOST_ALLOWED;
    size_t kept = 0;
    OwnAddresses own = {0};
    if (by_wildcard && filter_allows_any(filter) && !list_own_addresses(&own)) {
        addresses->count = 0;
        return HOST_LOCAL;
    }
    for (size_t i = 0; i < addresses->count; i++) {
        const Target address = target_from_address(addresses->items[i], port);
        HostOutcome outcome = filter_decide_address(filter, &address, by_wildcard);
        if (outcome == HOST_ALLOWED)
            outcome = filter_decide_near(filter, &address, &own);
        if (outcome == HOST_ALLOWED)
            addresses->items[kept++] = addresses->items[i];
        else
            refusal = outcome;
    }
    free(own.items);
    addresses->count = kept;
    return kept > 0 ? HOST_ALLOWED : refusal;
}
