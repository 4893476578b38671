#include "protocol/write_value.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The compact form rests on the order of the fields in Nushell's source.
enum { FIRST_COMPACT_MINOR = 111, LAST_COMPACT_MINOR = 115 };

// Before this, the parser refuses `get` on a custom type, and takes `==` to give that type.
enum { FIRST_TYPED_MINOR = 115 };

static bool is_compact, is_typed;

void write_values_for(const char *nushell_version)
{
    long minor =
        strncmp(nushell_version, "0.", 2) == 0 ? strtol(nushell_version + 2, NULL, 10) : LONG_MAX;
    is_compact = minor >= FIRST_COMPACT_MINOR && minor <= LAST_COMPACT_MINOR;
    is_typed = minor >= FIRST_TYPED_MINOR;
}

bool can_declare_custom_type(void)
{
    return is_typed;
}

static void write_named_span(struct writer *writer, const char *key, struct source_span span)
{
    write_text(writer, key);
    write_map(writer, 2);
    write_text(writer, "start");
    write_integer(writer, span.start);
    write_text(writer, "end");
    write_integer(writer, span.end);
}

void write_span(struct writer *writer, struct source_span span)
{
    write_named_span(writer, "span", span);
}

void write_bare_call(struct writer *writer, int64_t command, struct source_span head)
{
    write_variant(writer, "CallDecl");
    write_map(writer, 5);
    write_text(writer, "decl_id");
    write_integer(writer, command);
    write_text(writer, "call");
    write_map(writer, 3);
    write_named_span(writer, "head", head);
    write_text(writer, "positional");
    write_array(writer, 0);
    write_text(writer, "named");
    write_array(writer, 0);
    write_entry(writer, "input", "Empty");
    write_text(writer, "redirect_stdout");
    write_bool(writer, true);
    write_text(writer, "redirect_stderr");
    write_bool(writer, false);
}

// What goes before a payload. write_span() follows it.
static void begin_value(struct writer *writer, const char *tag)
{
    write_variant(writer, tag);
    write_map(writer, 2);
    write_text(writer, strcmp(tag, "List") == 0 ? "vals" : "val");
}

static void write_number(struct writer *writer, struct value number, struct source_span span)
{
    // {"Int": [ and {"Float": [, encoded once for the millions of numbers that they may start.
    static const char int_start[] = "\201\243Int\222";
    static const char float_start[] = "\201\245Float\222";
    bool is_int = number.kind == VALUE_INT;
    if (is_compact)
        write_encoded(writer, is_int ? int_start : float_start,
                      (is_int ? sizeof int_start : sizeof float_start) - 1);
    else
        begin_value(writer, is_int ? "Int" : "Float");
    if (is_int)
        write_integer(writer, number.integer);
    else
        write_real(writer, number.real);
    if (is_compact) {
        write_array(writer, 2);
        write_integer(writer, span.start);
        write_integer(writer, span.end);
    } else {
        write_span(writer, span);
    }
}

static void write_column_name(struct writer *writer, const struct array *array, int64_t column)
{
    char name[32];
    if (!array->columns)
        snprintf(name, sizeof name, "col%" PRId64, column);
    write_text(writer, array->columns ? array->columns[column].text : name);
}

void write_interruption(struct writer *writer, struct source_span span)
{
    write_variant(writer, "Error");
    write_map(writer, 2);
    write_text(writer, "error");
    write_failure(writer, &(struct failure){"Operation interrupted", .label_count = 1,
                                            .labels = {{"interrupted", span}}});
    write_span(writer, span);
}

// A null, in the form that Nushell reads fastest.
static void write_filler(struct writer *writer)
{
    // {"Nothing": [[0, 0]]}
    static const char compact[] = "\201\247Nothing\221\222\0\0";
    if (is_compact)
        write_encoded(writer, compact, sizeof compact - 1);
    else
        write_value(writer, &(struct value){VALUE_NOTHING}, (struct source_span){0});
}

static void write_fields(struct writer *writer, const struct value *record, struct source_span span)
{
    for (uint32_t index = 0; index < record->count; index++) {
        write_text(writer, record->fields[index].name);
        write_value(writer, &record->fields[index].value, span);
    }
}

void write_axes(struct writer *writer, struct array_cursor *cursor, int axis)
{
    const struct array *array = cursor->array;
    bool is_pair = axis == array->rank && array->is_complex;
    if (axis >= array->rank && !is_pair) {
        write_number(writer, array_number(array, cursor->next++), cursor->span);
        return;
    }
    bool is_record = is_pair || (array->has_records && axis == array->rank - 1);
    int64_t count = is_pair ? 2 : array->shape[axis];
    bool is_cut = false;
    begin_value(writer, is_record ? "Record" : "List");
    struct value labels = {VALUE_RECORD};
    if (is_record && !is_pair && array->labels)
        labels = array->labels[cursor->next_label++];
    (is_record ? write_map : write_array)(writer, (size_t)count + labels.count);
    write_fields(writer, &labels, cursor->span);
    for (int64_t index = 0; index < count; index++) {
        if (is_pair)
            write_text(writer, index == 0 ? "re" : "im");
        else if (is_record)
            write_column_name(writer, array, index);
        if (is_cut) {
            write_filler(writer);
        } else if (!is_pair && cursor->is_interrupted && cursor->is_interrupted(cursor->context)) {
            write_interruption(writer, cursor->span);
            is_cut = true;
        } else {
            write_axes(writer, cursor, axis + 1);
        }
    }
    write_span(writer, cursor->span);
}

static void write_custom(struct writer *writer, const struct ticket *ticket)
{
    begin_value(writer, "Custom");
    write_map(writer, 4);
    write_entry(writer, "type", "PluginCustomValue");
    write_entry(writer, "name", CUSTOM_TYPE_NAME);
    write_text(writer, "data");
    write_bytes(writer, ticket, sizeof *ticket);
    write_text(writer, "notify_on_drop");
    write_bool(writer, true);
}

void write_value(struct writer *writer, const struct value *value, struct source_span span)
{
    switch (value->kind) {
    case VALUE_INT:
    case VALUE_FLOAT:
        write_number(writer, *value, span);
        return;
    case VALUE_ARRAY:
        write_axes(writer, &(struct array_cursor){value->array, span}, 0);
        return;
    case VALUE_BOOL:
        begin_value(writer, "Bool");
        write_bool(writer, value->truth);
        break;
    case VALUE_FILESIZE:
    case VALUE_DURATION:
        begin_value(writer, value->kind == VALUE_FILESIZE ? "Filesize" : "Duration");
        write_integer(writer, value->integer);
        break;
    case VALUE_STRING:
    case VALUE_DATE:
        begin_value(writer, value->kind == VALUE_DATE ? "Date" : "String");
        write_sized_text(writer, value->text, value->count);
        break;
    case VALUE_BINARY:
        begin_value(writer, "Binary");
        write_bytes(writer, value->text, value->count);
        break;
    case VALUE_LIST:
        begin_value(writer, "List");
        write_array(writer, value->count);
        for (uint32_t index = 0; index < value->count; index++)
            write_value(writer, &value->items[index], span);
        break;
    case VALUE_RECORD:
        begin_value(writer, "Record");
        write_map(writer, value->count);
        write_fields(writer, value, span);
        break;
    case VALUE_CUSTOM:
        write_custom(writer, value->ticket);
        break;
    default:
        write_variant(writer, "Nothing");
        write_map(writer, 1);
    }
    write_span(writer, span);
}

void write_failure(struct writer *writer, const struct failure *failure)
{
    write_map(writer, failure->help ? 3 : 2);
    write_entry(writer, "msg", failure->title);
    if (failure->help)
        write_entry(writer, "help", failure->help);
    write_text(writer, "labels");
    write_array(writer, (size_t)failure->label_count);
    for (int index = 0; index < failure->label_count; index++) {
        write_map(writer, 2);
        write_entry(writer, "text", failure->labels[index].text);
        write_span(writer, failure->labels[index].span);
    }
}
