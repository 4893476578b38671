// MessagePack tokens out to Nushell. Nothing is allocated, so a message is never left half written.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct writer;

// Announces the encoding. Call it once, before all else.
void writer_open(int descriptor);
// Gives this thread the output, for whole messages, until writer_end() sends them.
struct writer *writer_begin(void);
void writer_end(struct writer *writer);

void write_encoded(struct writer *writer, const void *bytes, size_t count); // as they are
void write_map(struct writer *writer, size_t count);
void write_array(struct writer *writer, size_t count);
void write_nil(struct writer *writer);
void write_bool(struct writer *writer, bool truth);
void write_integer(struct writer *writer, int64_t integer);
void write_real(struct writer *writer, double real);
void write_bytes(struct writer *writer, const void *bytes, size_t count);
// Nushell hangs up on what is not UTF-8, so such bytes become question marks.
void write_sized_text(struct writer *writer, const char *text, size_t length);
void write_text(struct writer *writer, const char *text);
// A map's entry whose value is a text.
void write_entry(struct writer *writer, const char *key, const char *text);
// The tag of an enum's variant, whose payload is to follow.
void write_variant(struct writer *writer, const char *tag);
