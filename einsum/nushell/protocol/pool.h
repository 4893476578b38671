// Allocations that die together. A zeroed struct is an empty pool.
#pragma once

#include <stdarg.h>
#include <stddef.h>

struct pool {
    struct pool_block *blocks;
    char *next;
    size_t left;  // bytes at `next`
    size_t taken; // bytes handed out
};

// Zeroed room for `count` items, aligned to 8 bytes. These return null when memory has run out.
void *pool_allocate(struct pool *pool, size_t count, size_t item_bytes);
char *pool_print(struct pool *pool, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
// Makes all that `other` holds last as long as `pool`, and empties it.
void pool_adopt(struct pool *pool, struct pool *other);
void pool_free(struct pool *pool);
