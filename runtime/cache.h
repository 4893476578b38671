// A bounded, thread-safe map from digests to shared objects, which forgets the least recently used.
// In the child of a fork, a cache that was in use at the fork seems empty and takes nothing.
#pragma once

#include "runtime/status.h"

#include <pthread.h>
#include <stdatomic.h>

// 128 bits of hash: wide enough to stand for what was hashed.
struct digest {
    uint64_t low, high;
};

struct digest digest_of(const void *bytes, size_t length);

// The first member of a reference-counted object.
struct shared {
    atomic_long references;
    void (*destroy)(struct shared *object);
};

// Starts with one reference.
void shared_initialise(struct shared *object, void (*destroy)(struct shared *object));
void shared_retain(struct shared *object);
// Does nothing for null.
void shared_release(struct shared *object);

struct cache {
    pthread_mutex_t lock;
    struct cache_entry *entries, *by_use;
    size_t weight, weight_limit;
    // Objects that others hold too are not forgotten, even beyond the limit, as that would free
    // nothing. `weight` is then that of all that are alive.
    bool keeps_what_is_held;
    unsigned forks; // when it was made
};

void cache_initialise(struct cache *cache, size_t weight_limit);
// A new reference to the object under `key`, or null.
struct shared *cache_find(struct cache *cache, struct digest key);
// Takes a reference of its own. Keeps nothing if the key is taken or memory has run out.
void cache_insert(struct cache *cache, struct digest key, struct shared *object, size_t weight);
// Forgets what it can until it is within its limit, and says whether it is.
bool cache_trim(struct cache *cache);
// Removes the least recently used object and hands over its reference. Null if there are no more
// than are `spared`.
struct shared *cache_take_oldest(struct cache *cache, unsigned spared);
void cache_clear(struct cache *cache);
void cache_destroy(struct cache *cache);
