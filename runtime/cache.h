// A bounded, thread-safe map from digests to shared objects, which forgets the least recently used.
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
};

void cache_initialise(struct cache *cache, size_t weight_limit);
// A new reference to the object under `key`, or null.
struct shared *cache_find(struct cache *cache, struct digest key);
// Takes a reference of its own. Keeps nothing if the key is taken or memory has run out.
void cache_insert(struct cache *cache, struct digest key, struct shared *object, size_t weight);
void cache_clear(struct cache *cache);
void cache_destroy(struct cache *cache);
