#include "protocol/read_value.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

// Beyond the rank of any tensor. It bounds the recursion; what lies deeper is passed over.
enum { MAX_DEPTH = 80 };

static void read_nested(struct reader *reader, int depth, struct value *value);

static struct value other(const char *type_name)
{
    return (struct value){.kind = VALUE_OTHER, .text = type_name};
}

struct source_span read_span(struct reader *reader)
{
    struct source_span span = {0};
    struct word key;
    for (uint32_t left = read_map(reader); reader_has_more(reader, &left);) {
        read_word(reader, &key);
        if (word_is(&key, "start"))
            span.start = (uint32_t)read_integer(reader);
        else if (word_is(&key, "end"))
            span.end = (uint32_t)read_integer(reader);
        else
            read_past(reader);
    }
    return span;
}

static struct value read_list(struct reader *reader, int depth)
{
    uint32_t count = read_array(reader);
    struct value list = {VALUE_LIST, .items = reader_allocate(reader, count, sizeof list)};
    while (list.items && reader_has_more(reader, &count))
        read_nested(reader, depth + 1, &list.items[list.count++]);
    return list;
}

static struct value read_record(struct reader *reader, int depth)
{
    uint32_t count = read_map(reader);
    struct value record = {VALUE_RECORD,
                           .fields = reader_allocate(reader, count, sizeof(struct field))};
    while (record.fields && reader_has_more(reader, &count)) {
        struct field *field = &record.fields[record.count++];
        field->name = read_text(reader, NULL);
        read_nested(reader, depth + 1, &field->value);
    }
    return record;
}

// Nushell sends bytes as an array of integers.
struct value read_binary(struct reader *reader)
{
    uint32_t count = read_array(reader);
    char *bytes = reader_allocate(reader, count, 1);
    struct value binary = {VALUE_BINARY, .text = bytes};
    while (bytes && reader_has_more(reader, &count))
        bytes[binary.count++] = (char)read_integer(reader);
    return binary;
}

struct value read_custom(struct reader *reader)
{
    uint8_t *ticket = reader_allocate(reader, 1, sizeof(struct ticket));
    uint32_t bytes = 0;
    struct word key;
    for (uint32_t left = read_map(reader); ticket && reader_has_more(reader, &left);) {
        read_word(reader, &key);
        if (!word_is(&key, "data") || reader_peek(reader) != MPACK_TOKEN_ARRAY) {
            read_past(reader);
            continue;
        }
        bytes = read_array(reader);
        for (uint32_t index = 0; index < bytes && !reader->is_broken; index++)
            ticket[index % sizeof(struct ticket)] = (uint8_t)read_integer(reader);
    }
    if (bytes != sizeof(struct ticket))
        return other("custom value");
    return (struct value){VALUE_CUSTOM, .ticket = (const struct ticket *)ticket};
}

static void read_label(struct reader *reader, struct failure *failure)
{
    struct error_label label = {""};
    struct word key;
    for (uint32_t left = read_map(reader); reader_has_more(reader, &left);) {
        read_word(reader, &key);
        if (word_is(&key, "text"))
            label.text = read_text(reader, NULL);
        else if (word_is(&key, "span"))
            label.span = read_span(reader);
        else
            read_past(reader);
    }
    if (failure->label_count < MAX_ERROR_LABELS)
        failure->labels[failure->label_count++] = label;
}

// Nushell wraps what a closure of `each` raised in an error of its own, so the innermost is kept.
static void read_error(struct reader *reader, int depth, struct failure *failure)
{
    struct failure cause = {0};
    struct word key;
    *failure = (struct failure){"Error"};
    for (uint32_t left = read_map(reader); reader_has_more(reader, &left);) {
        read_word(reader, &key);
        if (read_nil(reader))
            continue;
        if (word_is(&key, "msg"))
            failure->title = read_text(reader, NULL);
        else if (word_is(&key, "help"))
            failure->help = read_text(reader, NULL);
        else if (word_is(&key, "labels"))
            for (uint32_t labels = read_array(reader); reader_has_more(reader, &labels);)
                read_label(reader, failure);
        else if (word_is(&key, "inner") && depth < MAX_DEPTH)
            for (uint32_t causes = read_array(reader); reader_has_more(reader, &causes);)
                read_error(reader, depth + 1, &cause);
        else
            read_past(reader);
    }
    if (cause.title)
        *failure = cause;
}

struct value read_failure(struct reader *reader)
{
    struct failure *failure = reader_allocate(reader, 1, sizeof *failure);
    if (!failure)
        return other("error");
    read_error(reader, 0, failure);
    return (struct value){VALUE_ERROR, .failure = failure};
}

// "start..end" or "start..second..end", where the end may be missing or follow a "<".
static bool parse_range(const char *text, struct range *range)
{
    int64_t numbers[3] = {0};
    int count = 0;
    errno = 0;
    for (range->bound = RANGE_OPEN; *text && count < 3; count++) {
        char *end = NULL;
        bool is_exclusive = *text == '<';
        numbers[count] = strtoll(text + is_exclusive, &end, 10);
        if (*end == '\0')
            range->bound = is_exclusive ? RANGE_EXCLUSIVE : RANGE_INCLUSIVE;
        else if (strncmp(end, "..", 2) != 0)
            return false;
        text = *end ? end + 2 : end;
    }
    if (count == 0 || errno != 0)
        return false;
    range->start = numbers[0];
    range->end = numbers[count - 1];
    range->step = range->end < range->start ? -1 : 1;
    bool has_second = count == (range->bound == RANGE_OPEN ? 2 : 3);
    return !has_second || !__builtin_sub_overflow(numbers[1], numbers[0], &range->step);
}

// Before Nushell 0.114 a range is a map and not a text.
static bool read_range_fields(struct reader *reader, struct range *range)
{
    struct word key;
    if (!read_variant(reader, &key))
        return false;
    if (!word_is(&key, "IntRange")) {
        read_past(reader);
        return false;
    }
    for (uint32_t left = read_map(reader); reader_has_more(reader, &left);) {
        read_word(reader, &key);
        if (word_is(&key, "start")) {
            range->start = read_integer(reader);
        } else if (word_is(&key, "step")) {
            range->step = read_integer(reader);
        } else if (!word_is(&key, "end")) {
            read_past(reader);
        } else if (read_variant(reader, &key)) {
            range->bound = word_is(&key, "Included") ? RANGE_INCLUSIVE : RANGE_EXCLUSIVE;
            range->end = read_integer(reader);
        }
    }
    return true;
}

static struct value read_range(struct reader *reader)
{
    struct range *range = reader_allocate(reader, 1, sizeof *range);
    bool is_whole = range && (reader_peek(reader) == MPACK_TOKEN_STR
                                  ? parse_range(read_text(reader, NULL), range)
                                  : read_range_fields(reader, range));
    return is_whole ? (struct value){VALUE_RANGE, .range = range} : other("range of floats");
}

static struct value read_unused(struct reader *reader, const struct word *tag)
{
    read_past(reader);
    if (word_is(tag, "Closure"))
        return (struct value){VALUE_CLOSURE};
    char *name = reader_allocate(reader, 1, sizeof tag->text);
    for (size_t index = 0; name && index < sizeof tag->text; index++)
        name[index] = (char)tolower((unsigned char)tag->text[index]);
    return other(name ? name : "");
}

static struct value read_payload(struct reader *reader, const struct word *tag, int depth)
{
    if (word_is(tag, "Float"))
        return (struct value){VALUE_FLOAT, .real = read_real(reader)};
    if (word_is(tag, "Int"))
        return (struct value){VALUE_INT, .integer = read_integer(reader)};
    if (word_is(tag, "List") && depth < MAX_DEPTH)
        return read_list(reader, depth);
    if (word_is(tag, "Record") && depth < MAX_DEPTH)
        return read_record(reader, depth);
    if (word_is(tag, "String") || word_is(tag, "Glob") || word_is(tag, "Date")) {
        struct value string = {word_is(tag, "Date") ? VALUE_DATE : VALUE_STRING};
        string.text = read_text(reader, &string.count);
        return string;
    }
    if (word_is(tag, "Bool"))
        return value_bool(read_bool(reader));
    if (word_is(tag, "Filesize"))
        return (struct value){VALUE_FILESIZE, .integer = read_integer(reader)};
    if (word_is(tag, "Duration"))
        return (struct value){VALUE_DURATION, .integer = read_integer(reader)};
    if (word_is(tag, "Binary"))
        return read_binary(reader);
    if (word_is(tag, "Range"))
        return read_range(reader);
    if (word_is(tag, "Custom"))
        return read_custom(reader);
    return word_is(tag, "Error") ? read_failure(reader) : read_unused(reader, tag);
}

// Numbers come by the million, all spelt alike, so what lies between their three tokens is matched
// as bytes. Any other spelling is left as it was, for the general way.
static bool read_usual_number(struct reader *reader, struct value *value)
{
    // With this much at hand, nothing is overwritten by a refill.
    enum { LONGEST_NUMBER = 64 };
    const char *start = reader->next;
    size_t left = reader->left;
    if (left < LONGEST_NUMBER)
        return false;
    if (read_encoded(reader, "\201\245Float\202\243val"))
        *value = (struct value){VALUE_FLOAT, .real = read_real(reader)};
    else if (read_encoded(reader, "\201\243Int\202\243val"))
        *value = (struct value){VALUE_INT, .integer = read_integer(reader)};
    else
        return false;
    if (read_encoded(reader, "\244span\202\245start")) {
        value->span.start = (uint32_t)read_integer(reader);
        if (read_encoded(reader, "\243end")) {
            value->span.end = (uint32_t)read_integer(reader);
            return true;
        }
    }
    reader->next = start;
    reader->left = left;
    return false;
}

static void read_nested(struct reader *reader, int depth, struct value *value)
{
    if (read_usual_number(reader, value))
        return;
    struct word tag;
    struct word key;
    struct source_span span = {0};
    if (!read_variant(reader, &tag))
        reader->is_broken = true;
    *value = (struct value){VALUE_NOTHING};
    for (uint32_t left = read_map(reader); reader_has_more(reader, &left);) {
        read_word(reader, &key);
        if (word_is(&key, "span"))
            span = read_span(reader);
        else if (word_is(&key, "val") || word_is(&key, "vals") || word_is(&key, "error"))
            *value = read_payload(reader, &tag, depth);
        else
            read_past(reader);
    }
    value->span = span;
}

struct value read_value(struct reader *reader)
{
    struct value value;
    read_nested(reader, 0, &value);
    return value;
}

struct value read_values(struct reader *reader)
{
    return read_list(reader, 0);
}
