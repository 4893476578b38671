#include "runtime/cache.h"

#include "runtime/process.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

struct cache_entry {
    struct digest key;
    struct shared *object;
    size_t weight;
    struct cache_entry *prev, *next; // in order of use, oldest first; named as utlist requires
    UT_hash_handle hh;
};

struct digest digest_of(const void *bytes, size_t length)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, length);
    return (struct digest){hash.low64, hash.high64};
}

void shared_initialise(struct shared *object, void (*destroy)(struct shared *object))
{
    atomic_init(&object->references, 1);
    object->destroy = destroy;
}

void shared_retain(struct shared *object)
{
    atomic_fetch_add(&object->references, 1);
}

void shared_release(struct shared *object)
{
    if (object && atomic_fetch_sub(&object->references, 1) == 1)
        object->destroy(object);
}

void cache_initialise(struct cache *cache, size_t weight_limit)
{
    *cache = (struct cache){
        .lock = PTHREAD_MUTEX_INITIALIZER, .weight_limit = weight_limit, .forks = process_forks()};
}

// False if the cache is a parent process's, one of whose threads had the lock and will never let
// go.
static bool lock(struct cache *cache)
{
    return (cache->forks == process_forks() ? pthread_mutex_lock(&cache->lock)
                                            : pthread_mutex_trylock(&cache->lock)) == 0;
}

struct shared *cache_find(struct cache *cache, struct digest key)
{
    struct cache_entry *entry = NULL;
    struct shared *object = NULL;
    if (!lock(cache))
        return NULL;
    HASH_FIND(hh, cache->entries, &key, sizeof key, entry);
    if (entry) {
        DL_DELETE(cache->by_use, entry);
        DL_APPEND(cache->by_use, entry);
        object = entry->object;
        shared_retain(object);
    }
    pthread_mutex_unlock(&cache->lock);
    return object;
}

static struct shared *take(struct cache *cache, struct cache_entry *entry)
{
    struct shared *object = entry->object;
    DL_DELETE(cache->by_use, entry);
    HASH_DELETE(hh, cache->entries, entry);
    cache->weight -= entry->weight;
    free(entry);
    return object;
}

static void shrink(struct cache *cache, size_t weight_limit)
{
    struct cache_entry *entry = NULL, *following = NULL;
    DL_FOREACH_SAFE(cache->by_use, entry, following) {
        if (!cache->entries || cache->weight <= weight_limit)
            break;
        if (!cache->keeps_what_is_held || entry->object->references == 1)
            shared_release(take(cache, entry));
    }
}

void cache_insert(struct cache *cache, struct digest key, struct shared *object, size_t weight)
{
    struct cache_entry *entry = calloc(1, sizeof *entry);
    if (!entry || !lock(cache)) {
        free(entry);
        return;
    }
    *entry = (struct cache_entry){.key = key, .object = object, .weight = weight};

    struct cache_entry *earlier = NULL;
    HASH_FIND(hh, cache->entries, &key, sizeof key, earlier);
    if (!earlier && weight <= cache->weight_limit) {
        shrink(cache, cache->weight_limit - weight);
        HASH_ADD(hh, cache->entries, key, sizeof key, entry);
    }
    if (entry->hh.tbl) {
        DL_APPEND(cache->by_use, entry);
        cache->weight += weight;
        shared_retain(object);
    } else {
        free(entry);
    }
    pthread_mutex_unlock(&cache->lock);
}

bool cache_trim(struct cache *cache)
{
    if (!lock(cache))
        return true;
    shrink(cache, cache->weight_limit);
    bool fits = cache->weight <= cache->weight_limit;
    pthread_mutex_unlock(&cache->lock);
    return fits;
}

struct shared *cache_take_oldest(struct cache *cache, unsigned spared)
{
    if (!lock(cache))
        return NULL;
    struct shared *oldest = HASH_COUNT(cache->entries) > spared ? take(cache, cache->by_use) : NULL;
    pthread_mutex_unlock(&cache->lock);
    return oldest;
}

void cache_clear(struct cache *cache)
{
    if (!lock(cache))
        return;
    shrink(cache, 0);
    pthread_mutex_unlock(&cache->lock);
}

void cache_destroy(struct cache *cache)
{
    cache_clear(cache);
    pthread_mutex_destroy(&cache->lock);
}
