// Host allocations that die together. A zeroed struct is an empty arena.
#pragma once

#include "runtime/status.h"

struct arena {
    struct arena_block *blocks;
    size_t bytes; // obtained from the system
};

// Zeroed room for `count` items, aligned for any type. Null only when memory has run out.
void *arena_allocate(struct arena *arena, size_t count, size_t item_bytes);
// Returns `items` if it has room for one more after `count`, else a larger copy, else null.
// The capacity is implied by the count, so an array starts as null and grows only through here.
void *arena_grow(struct arena *arena, void *items, size_t count, size_t item_bytes);
// A copy of the items, followed by a zeroed one.
void *arena_copy(struct arena *arena, const void *items, size_t count, size_t item_bytes);
void arena_free(struct arena *arena);

// These set `pointer` and yield a status.
#define ARENA_NEW(arena, pointer, count)                                                           \
    (((pointer) = arena_allocate(arena, (size_t)(count), sizeof *(pointer))) ? VKE_OK              \
                                                                             : fail_host_memory())
#define ARENA_GROW(arena, pointer, count)                                                          \
    (((pointer) = arena_grow(arena, pointer, (size_t)(count), sizeof *(pointer)))                  \
         ? VKE_OK                                                                                  \
         : fail_host_memory())
#define ARENA_COPY(arena, pointer, items, count)                                                   \
    (((pointer) = arena_copy(arena, items, (size_t)(count), sizeof *(pointer)))                    \
         ? VKE_OK                                                                                  \
         : fail_host_memory())
