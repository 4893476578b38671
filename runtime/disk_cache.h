// Disposable files under $VKE_CACHE_DIR, else $XDG_CACHE_HOME/vkeinsum, else ~/.cache/vkeinsum.
// An empty VKE_CACHE_DIR turns the cache off. Any trouble with it costs time, never an error, and
// processes may share it.
#pragma once

#include "runtime/cache.h"

enum disk_entry {
    DISK_BOUNDED, // removed, least recently used first, once those of this kind fill the cache
    DISK_KEPT,    // for what is small, rare and costly to make again
};

// The contents stored under `key`, for the caller to free, or null if absent or damaged.
void *disk_cache_load(enum disk_entry kind, struct digest key, size_t *bytes);
void disk_cache_store(enum disk_entry kind, struct digest key, const void *contents, size_t bytes);
