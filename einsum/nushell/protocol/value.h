// Nushell's values and errors. A value owns nothing: its parts live in a pool, or are static.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// What `describe` prints for the plugin's own values.
#define CUSTOM_TYPE_NAME "vulkan matrix"

// Bytes of Nushell's source text.
struct source_span {
    uint32_t start, end;
};

struct error_label {
    const char *text;
    struct source_span span;
};

enum { MAX_ERROR_LABELS = 3 };

struct failure {
    const char *title;
    const char *help; // may be null
    int label_count;
    struct error_label labels[MAX_ERROR_LABELS];
};

// A range of integers.
struct range {
    int64_t start, step, end;
    enum { RANGE_OPEN, RANGE_INCLUSIVE, RANGE_EXCLUSIVE } bound;
};

// What a custom value carries. Values outlive the process that made them, so they name it.
struct ticket {
    uint64_t process, number;
};

// Dense row-major numbers, which are sent as nested lists without a value being built for each.
struct array {
    enum { ARRAY_FLOAT, ARRAY_DOUBLE, ARRAY_INT32, ARRAY_INT64 } type;
    bool is_complex;             // pairs, sent as {re, im}
    bool has_records;            // the last axis is sent as a record
    const struct value *columns; // the strings that name its fields; null for col0, col1, ...
    int rank;
    const int64_t *shape;
    const void *numbers;
    const struct value *labels; // for each of those records, one of fields to go first; may be null
};

enum value_kind {
    VALUE_NOTHING,
    VALUE_BOOL,
    VALUE_INT,
    VALUE_FLOAT,
    VALUE_STRING,
    VALUE_FILESIZE, // in bytes
    VALUE_DURATION, // in nanoseconds
    VALUE_DATE,     // `text`, as RFC 3339 has it
    VALUE_BINARY,   // `count` bytes at `text`
    // The kinds above have no parts, and can be sent back as they came.
    VALUE_RANGE,
    VALUE_LIST,
    VALUE_RECORD,
    VALUE_CUSTOM,
    VALUE_ERROR,
    VALUE_CLOSURE,
    VALUE_OTHER, // received only; `text` names its type
    VALUE_ARRAY, // sent only
};

struct value {
    enum value_kind kind;
    uint32_t count; // items, fields, or bytes of text before its terminating zero
    struct source_span span;
    union {
        bool truth;
        int64_t integer;
        double real;
        const char *text;
        struct value *items;
        struct field *fields;
        const struct range *range;
        const struct ticket *ticket;
        const struct failure *failure;
        const struct array *array;
    };
};

struct field {
    const char *name;
    struct value value;
};

struct value value_bool(bool truth);
struct value value_int(int64_t integer);
struct value value_float(double real);
struct value value_string(const char *text);
struct value value_duration(double seconds); // null if no duration is that long

// For a record that has room for one more.
static inline void value_add_field(struct value *record, const char *name, struct value value)
{
    record->fields[record->count++] = (struct field){name, value};
}

// The last field of that name. Null if there is none, or the value is no record.
const struct value *value_field(const struct value *record, const char *name);
// The type as Nushell names it.
const char *value_type_name(const struct value *value);
// An int or a float. Each part of a complex number counts as one.
struct value array_number(const struct array *array, int64_t index);
