#include "runtime/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_BLOCK = 4096, LARGEST_SHARED_BLOCK = 1 << 20, FIRST_CAPACITY = 4 };

struct arena_block {
    struct arena_block *next;
    size_t used, capacity;
    alignas(max_align_t) unsigned char data[];
};

void *arena_allocate(struct arena *arena, size_t count, size_t item_bytes)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);

    struct arena_block *block = arena->blocks;
    if (!block || block->capacity - block->used < bytes) {
        size_t capacity = arena->bytes < LARGEST_SHARED_BLOCK ? arena->bytes + SMALLEST_BLOCK
                                                              : LARGEST_SHARED_BLOCK;
        if (capacity < bytes)
            capacity = bytes;
        block = malloc(sizeof *block + capacity);
        if (!block)
            return NULL;
        *block = (struct arena_block){.next = arena->blocks, .capacity = capacity};
        arena->blocks = block;
        arena->bytes += capacity;
    }
    block->used += bytes;
    return memset(block->data + block->used - bytes, 0, bytes);
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t item_bytes)
{
    bool is_full = !items || (count >= FIRST_CAPACITY && (count & (count - 1)) == 0);
    if (!is_full)
        return items;
    void *grown = arena_allocate(arena, count ? 2 * count : FIRST_CAPACITY, item_bytes);
    if (grown && items)
        memcpy(grown, items, count * item_bytes);
    return grown;
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t item_bytes)
{
    void *copy = arena_allocate(arena, count + 1, item_bytes);
    return copy && count > 0 ? memcpy(copy, items, count * item_bytes) : copy;
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    arena->bytes = 0;
}
