#include "protocol/pool.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// Blocks double between these sizes, since most messages are tiny and a few are huge.
enum { SMALLEST_BLOCK = 256, LARGEST_BLOCK = 1 << 20 };

struct pool_block {
    struct pool_block *next;
    int64_t words[];
};

void *pool_allocate(struct pool *pool, size_t count, size_t item_bytes)
{
    if (count > SIZE_MAX / 2 / item_bytes)
        return NULL;
    size_t bytes = (count * item_bytes / sizeof(int64_t) + 1) * sizeof(int64_t);
    if (bytes > pool->left) {
        size_t room = pool->taken < LARGEST_BLOCK ? pool->taken + SMALLEST_BLOCK : LARGEST_BLOCK;
        room = room > bytes ? room : bytes;
        struct pool_block *block = calloc(1, sizeof *block + room);
        if (!block)
            return NULL;
        block->next = pool->blocks;
        *pool = (struct pool){block, (char *)block->words, room, pool->taken};
    }
    pool->next += bytes;
    pool->left -= bytes;
    pool->taken += bytes;
    return pool->next - bytes;
}

char *pool_print(struct pool *pool, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *text = length < 0 ? NULL : pool_allocate(pool, (size_t)length + 1, 1);
    if (text)
        vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

void pool_adopt(struct pool *pool, struct pool *other)
{
    struct pool_block **end = &other->blocks;
    while (*end)
        end = &(*end)->next;
    *end = pool->blocks;
    pool->blocks = other->blocks;
    *other = (struct pool){0};
}

void pool_free(struct pool *pool)
{
    for (struct pool_block *block = pool->blocks, *next = NULL; block; block = next) {
        next = block->next;
        free(block);
    }
    *pool = (struct pool){0};
}
