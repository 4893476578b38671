#include "commands/labels.h"

#include <inttypes.h>
#include <stdio.h>

static bool is_column(const struct array *array, const char *name)
{
    for (int64_t column = 0; column < array->shape[1]; column++) {
        char numbered[32];
        if (!array->columns)
            snprintf(numbered, sizeof numbered, "col%" PRId64, column);
        if (strcmp(name, array->columns ? array->columns[column].text : numbered) == 0)
            return true;
    }
    return false;
}

static bool check_label(struct call *call, const struct field *label, const struct array *array)
{
    const struct value *value = &label->value;
    if (value->kind == VALUE_ERROR)
        return call_pass_on(call, value->failure);
    if (value->kind > VALUE_BINARY)
        return refuse(call, value->span, "Invalid label", "a label cannot be a %s",
                      value_type_name(value)) ||
               advise(call, "make it a string first");
    if (is_column(array, label->name))
        return refuse(call, value->span, "Duplicate column",
                      "'%s' names both the labels and a column", label->name) ||
               advise(call, "give the labels as a table, as in `--labels ($list | wrap name)`");
    return true;
}

bool attach_labels(struct call *call, const struct value *labels, struct array *array)
{
    if (array->rank != 2)
        return refuse(call, labels->span, "Invalid dimensions",
                      "labels go with a vector or a matrix of rank 2, not %d", array->rank);
    if (labels->count != array->shape[0])
        return refuse(call, labels->span, "Size mismatch", "%u labels for %" PRId64 " rows",
                      labels->count, array->shape[0]) ||
               advise(call, "`from-nu` skips a table's wholly empty rows, unless it is given "
                            "--keep-empty-rows");
    struct value *records = NULL;
    TRY(CALL_NEW(call, records, labels->count));
    for (uint32_t row = 0; row < labels->count; row++) {
        records[row] = labels->items[row];
        TRY(call_goes_on(call));
        if (records[row].kind != VALUE_RECORD)
            TRY(CALL_RECORD(call, &records[row], {"label", labels->items[row]}));
        for (uint32_t index = 0; index < records[row].count; index++)
            TRY(check_label(call, &records[row].fields[index], array));
    }
    array->labels = records;
    return true;
}
