// Nushell's values and errors, as tokens.
#pragma once

#include "protocol/value.h"
#include "protocol/writer.h"

// Chooses the compact encoding, with arrays in place of maps, if it is known to suit this version.
void write_values_for(const char *nushell_version);
bool can_declare_custom_type(void);
// The value and all its parts get `span`.
void write_value(struct writer *writer, const struct value *value, struct source_span span);
void write_failure(struct writer *writer, const struct failure *failure);
// The entry "span" of a map.
void write_span(struct writer *writer, struct source_span span);
// The question to the engine that runs a command of Nushell's, without arguments or input.
void write_bare_call(struct writer *writer, int64_t command, struct source_span head);
// The error value that stands where Ctrl-C cut a list short.
void write_interruption(struct writer *writer, struct source_span span);

struct array_cursor {
    const struct array *array;
    struct source_span span;
    // May be null. Once it holds, each open list or record ends in an interruption and nulls.
    bool (*is_interrupted)(const void *context);
    const void *context;
    int64_t next, next_label; // among the numbers, and the labels
};

// The next part of the array that spans `axis` and the axes after it, as one value.
void write_axes(struct writer *writer, struct array_cursor *cursor, int axis);
