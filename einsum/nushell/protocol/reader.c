#include "protocol/reader.h"

#include <errno.h>
#include <unistd.h>

struct reader reader_of_bytes(const void *bytes, size_t size)
{
    return (struct reader){.next = bytes, .left = size};
}

struct reader reader_of_descriptor(int descriptor, char *buffer, size_t capacity)
{
    struct reader reader = {.next = buffer, .descriptor = descriptor, .capacity = capacity};
    reader.buffer = buffer;
    return reader;
}

// Waits for more bytes, keeping those not yet taken.
static void refill(struct reader *reader)
{
    ssize_t count = 0;
    if (reader->buffer) {
        reader->next = memmove(reader->buffer, reader->next, reader->left);
        do
            count = read(reader->descriptor, reader->buffer + reader->left,
                         reader->capacity - reader->left);
        while (count < 0 && errno == EINTR);
    }
    if (count > 0)
        reader->left += (size_t)count;
    else
        reader->is_broken = true;
}

mpack_token_type_t reader_peek(struct reader *reader)
{
    while (!reader->has_token && !reader->is_broken) {
        // With a fresh state for each token, the bytes of a string are left to take_bytes().
        mpack_tokbuf_t state = MPACK_TOKBUF_INITIAL_VALUE;
        const char *next = reader->next;
        size_t left = reader->left;
        int outcome = left > 0 ? mpack_read(&state, &next, &left, &reader->token) : MPACK_EOF;
        if (outcome == MPACK_OK) {
            reader->next = next;
            reader->left = left;
            reader->has_token = true;
        } else if (outcome == MPACK_EOF) {
            refill(reader);
        } else {
            reader->is_broken = true;
        }
    }
    return reader->is_broken ? MPACK_TOKEN_NIL : reader->token.type;
}

static bool take(struct reader *reader, mpack_token_type_t type)
{
    if (reader_peek(reader) != type)
        reader->is_broken = true;
    reader->has_token = false;
    return !reader->is_broken;
}

// Discards them if `bytes` is null.
static void take_bytes(struct reader *reader, char *bytes, size_t count)
{
    for (size_t done = 0; done < count && !reader->is_broken;) {
        if (reader->left == 0)
            refill(reader);
        size_t part = count - done < reader->left ? count - done : reader->left;
        if (bytes)
            memcpy(bytes + done, reader->next, part);
        reader->next += part;
        reader->left -= part;
        done += part;
    }
}

void *reader_allocate(struct reader *reader, size_t count, size_t item_bytes)
{
    // Every item takes at least a byte.
    bool can_follow = !reader->is_broken && (reader->buffer || count <= reader->left + 1);
    void *items = can_follow ? pool_allocate(reader->pool, count, item_bytes) : NULL;
    if (!items)
        reader->is_broken = true;
    return items;
}

uint32_t read_map(struct reader *reader)
{
    return take(reader, MPACK_TOKEN_MAP) ? reader->token.length : 0;
}

uint32_t read_array(struct reader *reader)
{
    return take(reader, MPACK_TOKEN_ARRAY) ? reader->token.length : 0;
}

void read_pair(struct reader *reader)
{
    if (read_array(reader) != 2)
        reader->is_broken = true;
}

bool read_nil(struct reader *reader)
{
    return reader_peek(reader) == MPACK_TOKEN_NIL && take(reader, MPACK_TOKEN_NIL);
}

bool read_bool(struct reader *reader)
{
    return take(reader, MPACK_TOKEN_BOOLEAN) && reader->token.data.value.lo != 0;
}

int64_t read_integer(struct reader *reader)
{
    if (reader_peek(reader) == MPACK_TOKEN_SINT)
        return take(reader, MPACK_TOKEN_SINT) ? mpack_unpack_sint(reader->token) : 0;
    return take(reader, MPACK_TOKEN_UINT) ? (int64_t)mpack_unpack_uint(reader->token) : 0;
}

double read_real(struct reader *reader)
{
    if (reader_peek(reader) != MPACK_TOKEN_FLOAT)
        return (double)read_integer(reader);
    return take(reader, MPACK_TOKEN_FLOAT) ? mpack_unpack_float(reader->token) : 0;
}

void read_word(struct reader *reader, struct word *word)
{
    size_t length = take(reader, MPACK_TOKEN_STR) ? reader->token.length : 0;
    *word = (struct word){0};
    take_bytes(reader, length < sizeof word->text ? word->text : NULL, length);
}

const char *read_text(struct reader *reader, uint32_t *length)
{
    uint32_t count = take(reader, MPACK_TOKEN_STR) ? reader->token.length : 0;
    char *text = reader_allocate(reader, (size_t)count + 1, 1);
    take_bytes(reader, text, count);
    if (length)
        *length = text ? count : 0;
    return text ? text : "";
}

bool read_variant(struct reader *reader, struct word *tag)
{
    bool has_payload = reader_peek(reader) == MPACK_TOKEN_MAP;
    if (has_payload && read_map(reader) != 1)
        reader->is_broken = true;
    read_word(reader, tag);
    return has_payload;
}

void read_past(struct reader *reader)
{
    for (uint64_t left = 1; left > 0; left--) {
        mpack_token_type_t type = reader_peek(reader);
        if (!take(reader, type))
            return;
        if (type == MPACK_TOKEN_ARRAY)
            left += reader->token.length;
        else if (type == MPACK_TOKEN_MAP)
            left += 2 * (uint64_t)reader->token.length;
        else if (type == MPACK_TOKEN_STR || type == MPACK_TOKEN_BIN || type == MPACK_TOKEN_EXT)
            take_bytes(reader, NULL, reader->token.length);
    }
}
