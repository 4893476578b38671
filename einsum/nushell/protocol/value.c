#include "protocol/value.h"

#include <string.h>

struct value value_bool(bool truth)
{
    return (struct value){.kind = VALUE_BOOL, .truth = truth};
}

struct value value_int(int64_t integer)
{
    return (struct value){.kind = VALUE_INT, .integer = integer};
}

struct value value_float(double real)
{
    return (struct value){.kind = VALUE_FLOAT, .real = real};
}

struct value value_string(const char *text)
{
    return (struct value){.kind = VALUE_STRING, .count = (uint32_t)strlen(text), .text = text};
}

const struct value *value_field(const struct value *record, const char *name)
{
    if (record->kind != VALUE_RECORD)
        return NULL;
    for (uint32_t index = record->count; index > 0; index--)
        if (strcmp(record->fields[index - 1].name, name) == 0)
            return &record->fields[index - 1].value;
    return NULL;
}

const char *value_type_name(const struct value *value)
{
    static const char *const names[] = {
        [VALUE_NOTHING] = "nothing",   [VALUE_BOOL] = "bool",     [VALUE_INT] = "int",
        [VALUE_FLOAT] = "float",       [VALUE_STRING] = "string", [VALUE_FILESIZE] = "filesize",
        [VALUE_DURATION] = "duration", [VALUE_RANGE] = "range",   [VALUE_LIST] = "list",
        [VALUE_RECORD] = "record",     [VALUE_ERROR] = "error",   [VALUE_CUSTOM] = CUSTOM_TYPE_NAME,
        [VALUE_CLOSURE] = "closure",   [VALUE_ARRAY] = "list",    [VALUE_DATE] = "date",
        [VALUE_BINARY] = "binary",
    };
    return value->kind == VALUE_OTHER ? value->text : names[value->kind];
}

struct value array_number(const struct array *array, int64_t index)
{
    switch (array->type) {
    case ARRAY_FLOAT:
        return value_float(((const float *)array->numbers)[index]);
    case ARRAY_DOUBLE:
        return value_float(((const double *)array->numbers)[index]);
    case ARRAY_INT32:
        return value_int(((const int32_t *)array->numbers)[index]);
    default:
        return value_int(((const int64_t *)array->numbers)[index]);
    }
}

struct value value_duration(double seconds)
{
    double nanoseconds = 1e9 * seconds;
    if (!(nanoseconds >= 0 && nanoseconds < 0x1p63))
        return (struct value){VALUE_NOTHING};
    return (struct value){VALUE_DURATION, .integer = (int64_t)nanoseconds};
}
