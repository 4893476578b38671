#include "protocol/writer.h"

#include <endian.h>
#include <errno.h>
#include <mpack.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

struct writer {
    int descriptor;
    size_t length;
    char buffer[1 << 15];
};

static struct writer output;
static pthread_mutex_t output_lock = PTHREAD_MUTEX_INITIALIZER;

// A failure means that Nushell has gone, which the reading side finds out too.
static void flush(struct writer *writer)
{
    for (size_t done = 0; done < writer->length;) {
        ssize_t count = write(writer->descriptor, writer->buffer + done, writer->length - done);
        if (count < 0 && errno != EINTR)
            break;
        done += count < 0 ? 0 : (size_t)count;
    }
    writer->length = 0;
}

void write_encoded(struct writer *writer, const void *bytes, size_t count)
{
    for (size_t done = 0, part = 0; done < count; done += part) {
        if (writer->length == sizeof writer->buffer)
            flush(writer);
        size_t room = sizeof writer->buffer - writer->length;
        part = count - done < room ? count - done : room;
        memcpy(writer->buffer + writer->length, (const char *)bytes + done, part);
        writer->length += part;
    }
}

static inline void put_token(struct writer *writer, mpack_token_t token)
{
    if (sizeof writer->buffer - writer->length < MPACK_MAX_TOKEN_LEN)
        flush(writer);
    mpack_tokbuf_t state = MPACK_TOKBUF_INITIAL_VALUE;
    char *next = writer->buffer + writer->length;
    size_t room = sizeof writer->buffer - writer->length;
    mpack_write(&state, &next, &room, &token);
    writer->length = (size_t)(next - writer->buffer);
}

void writer_open(int descriptor)
{
    static const char encoding[] = "\7msgpack";
    output.descriptor = descriptor;
    write_encoded(&output, encoding, sizeof encoding - 1);
    flush(&output);
}

struct writer *writer_begin(void)
{
    pthread_mutex_lock(&output_lock);
    return &output;
}

void writer_end(struct writer *writer)
{
    flush(writer);
    pthread_mutex_unlock(&output_lock);
}

void write_map(struct writer *writer, size_t count)
{
    put_token(writer, (mpack_token_t){MPACK_TOKEN_MAP, (mpack_uint32_t)count});
}

void write_array(struct writer *writer, size_t count)
{
    put_token(writer, (mpack_token_t){MPACK_TOKEN_ARRAY, (mpack_uint32_t)count});
}

void write_nil(struct writer *writer)
{
    put_token(writer, mpack_pack_nil());
}

void write_bool(struct writer *writer, bool truth)
{
    put_token(writer, mpack_pack_boolean(truth));
}

void write_integer(struct writer *writer, int64_t integer)
{
    if (integer >= 0) {
        put_token(writer, mpack_pack_uint((uint64_t)integer));
        return;
    }
    // libmpack 1.0.5 picks too narrow a form for some negative numbers, so all go as int 64.
    uint64_t bits = htobe64((uint64_t)integer);
    write_encoded(writer, "\xd3", 1);
    write_encoded(writer, &bits, sizeof bits);
}

void write_real(struct writer *writer, double real)
{
    put_token(writer, mpack_pack_float(real));
}

void write_bytes(struct writer *writer, const void *bytes, size_t count)
{
    put_token(writer, mpack_pack_bin((mpack_uint32_t)count));
    write_encoded(writer, bytes, count);
}

// The length of the character at `text`, or 0 if it is not well formed.
static size_t character_length(const unsigned char *text, size_t left)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80)
        return 1;
    size_t length = 0;
    while (length < 5 && (text[0] << length & 0x80))
        length++;
    if (length < 2 || length > 4 || length > left)
        return 0;
    uint32_t code = text[0] & (0x7fU >> length);
    for (size_t index = 1; index < length; index++) {
        if ((text[index] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[index] & 0x3fU);
    }
    bool is_surrogate = code >= 0xd800 && code < 0xe000;
    return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

void write_sized_text(struct writer *writer, const char *text, size_t length)
{
    put_token(writer, (mpack_token_t){MPACK_TOKEN_STR, (mpack_uint32_t)length});
    size_t written = 0;
    for (size_t next = 0; next < length;) {
        size_t bytes = character_length((const unsigned char *)text + next, length - next);
        if (bytes == 0) {
            write_encoded(writer, text + written, next - written);
            write_encoded(writer, "?", 1);
            written = ++next;
        }
        next += bytes;
    }
    write_encoded(writer, text + written, length - written);
}

void write_text(struct writer *writer, const char *text)
{
    write_sized_text(writer, text, strlen(text));
}

void write_entry(struct writer *writer, const char *key, const char *text)
{
    write_text(writer, key);
    write_text(writer, text);
}

void write_variant(struct writer *writer, const char *tag)
{
    write_map(writer, 1);
    write_text(writer, tag);
}
