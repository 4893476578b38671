// MessagePack as a stream of tokens, from a file descriptor or from bytes in memory.
// The first surprise breaks the reader: from then on it yields zeros and empty texts, so that
// callers need check only once, at the end of a message.
#pragma once

#include "protocol/pool.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include <mpack.h>

struct reader {
    const char *next;
    size_t left;
    int descriptor;
    char *buffer; // null when all the bytes are in memory
    size_t capacity;
    struct pool *pool; // for what is read
    mpack_token_t token;
    bool has_token, is_broken;
};

// A map key or a variant's tag. One too long to be known is empty.
struct word {
    char text[24];
};

static inline bool word_is(const struct word *word, const char *text)
{
    return strcmp(word->text, text) == 0;
}

struct reader reader_of_bytes(const void *bytes, size_t size);
struct reader reader_of_descriptor(int descriptor, char *buffer, size_t capacity);

mpack_token_type_t reader_peek(struct reader *reader);
// Room for `count` items that are about to be read. Null breaks the reader.
void *reader_allocate(struct reader *reader, size_t count, size_t item_bytes);

// Counts down the entries of a map or array, and stops early once the reader is broken.
static inline bool reader_has_more(const struct reader *reader, uint32_t *left)
{
    return !reader->is_broken && (*left)-- > 0;
}

// Takes these very bytes, if they are next and have already arrived.
static inline bool read_encoded(struct reader *reader, const char *bytes)
{
    size_t count = strlen(bytes);
    if (reader->has_token || reader->left < count || memcmp(reader->next, bytes, count) != 0)
        return false;
    reader->next += count;
    reader->left -= count;
    return true;
}

uint32_t read_map(struct reader *reader);
uint32_t read_array(struct reader *reader);
void read_pair(struct reader *reader); // the start of an array of two
bool read_nil(struct reader *reader);  // takes nothing and gives false if something else is next
bool read_bool(struct reader *reader);
int64_t read_integer(struct reader *reader);
double read_real(struct reader *reader);
void read_word(struct reader *reader, struct word *word);
const char *read_text(struct reader *reader, uint32_t *length); // `length` may be null
// Reads the tag of an enum's variant, and returns whether a payload follows.
bool read_variant(struct reader *reader, struct word *tag);
// Passes over one object, however deep.
void read_past(struct reader *reader);
