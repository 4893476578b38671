#include "commands/nested.h"

#include "commands/cell.h"
#include "commands/remedies.h"

#include <inttypes.h>
#include <math.h>

struct walk {
    struct call *call;
    const struct nested *nested;
    int64_t place[VKE_MAX_RANK];
    const char *column; // of the cell at hand, in a table
    vke_dtype dtype;
    void *numbers; // null while only checking
    int64_t count;
    bool has_complex, has_fractions;
    double least, greatest;
};

static bool is_missing(const struct nested *nested, const struct value *cell)
{
    return is_empty_cell(cell) || (nested->missing && is_named_cell(cell, nested->missing));
}

// In a list, nulls may be meant for --fill, so there only empty texts make an empty row. Skipping
// that was asked for takes nulls too, cells that are named as missing, and those of a flat list.
static bool is_empty_row(const struct nested *nested, const struct value *row)
{
    bool takes_any_cell = nested->empty_rows == EMPTY_ROWS_SKIPPED;
    if (row->kind != VALUE_RECORD && row->kind != VALUE_LIST)
        return takes_any_cell && is_missing(nested, row);
    for (uint32_t index = 0; index < row->count; index++) {
        bool is_record = row->kind == VALUE_RECORD;
        const struct value *cell = is_record ? &row->fields[index].value : &row->items[index];
        TRY(takes_any_cell ? is_missing(nested, cell)
                           : is_empty_cell(cell) && (is_record || cell->kind == VALUE_STRING));
    }
    return row->count > 0;
}

// The place that the first `depth` axes lead to.
static const char *place_text(const struct walk *walk, int depth)
{
    struct call *call = walk->call;
    if (depth == 0)
        return "the value";
    if (depth == 1)
        return call_print(call, "row %" PRId64, walk->place[0]);
    if (depth == walk->nested->shape.rank && walk->column)
        return call_print(call, "%s, column '%s'", place_text(walk, depth - 1), walk->column);
    if (depth == 2 && walk->nested->shape.rank == 2)
        return call_print(call, "row %" PRId64 ", column %" PRId64, walk->place[0], walk->place[1]);
    return call_print(call, "item %s", shape_text(call, depth, walk->place));
}

static const char *cell_place(const struct walk *walk)
{
    return place_text(walk, walk->nested->shape.rank);
}

static bool is_in_empty_row(const struct walk *walk)
{
    return walk->nested->shape.rank > 0 &&
           is_empty_row(
               &(struct nested){.empty_rows = EMPTY_ROWS_SKIPPED, .missing = walk->nested->missing},
               &walk->nested->value->items[walk->place[0]]);
}

static bool refuse_cell(const struct walk *walk, const struct value *cell)
{
    struct call *call = walk->call;
    if (cell->kind == VALUE_ERROR)
        return call_pass_on(call, cell->failure);
    if (is_missing(walk->nested, cell))
        return refuse(call, cell->span, "Empty cell", "%s is empty", cell_place(walk)) ||
               advise(call,
                      "pass --fill <number> to `vulkan matrix from-nu`, such as --fill 0 or "
                      "--fill NaN%s",
                      is_in_empty_row(walk) ? "; or leave such rows out with --skip-empty-rows"
                                            : "");
    if (cell->kind == VALUE_STRING)
        return refuse(call, cell->span, "Not a number", "%s holds '%.80s', which is not a number",
                      cell_place(walk), cell->text) ||
               advise(
                   call, "%s",
                   remedy_for_text(call, walk->nested, walk->place[0], walk->column, cell->text));
    const char *remedy = "convert it to a number, or leave it out";
    if (cell->kind == VALUE_RANGE)
        remedy = "use `vulkan matrix arange`, or make it a list with `each {}`";
    else if (cell->kind == VALUE_BINARY ||
             (cell->kind == VALUE_OTHER && strcmp(cell->text, "byte stream") == 0))
        remedy = "parse it first, for instance with `from csv`, or use `vulkan matrix from-npy` or "
                 "`vulkan matrix from-binary`";
    return refuse(call, cell->span, "Can't convert to float.", "can't convert %s to float",
                  value_type_name(cell)) ||
           advise(call, "at %s: %s", cell_place(walk), remedy);
}

// `from csv` reads 1.250 as 1.25, and 1.000 as 1.0.
static bool may_have_been_grouped(const struct value *cell)
{
    return cell->kind == VALUE_FLOAT && fabs(cell->real) >= 1 && fabs(cell->real) < 1000 &&
           round(cell->real * 1000) / 1000 == cell->real;
}

static bool visit_cell(struct walk *walk, const struct value *cell)
{
    const struct nested *nested = walk->nested;
    vke_scalar number;
    TRY(call_goes_on(walk->call));
    if ((nested->fill || nested->missing) && is_missing(nested, cell)) {
        if (!nested->fill)
            return refuse_cell(walk, cell);
        cell = nested->fill;
    } else if (nested->has_decimal_comma && may_have_been_grouped(cell)) {
        return refuse(walk->call, cell->span, "Ambiguous number",
                      "%s has already been read as %g, but may have been written %.3f for %.0f",
                      cell_place(walk), cell->real, cell->real, cell->real * 1000) ||
               advise(walk->call, "keep every cell as text: add --no-infer to `from csv`");
    }
    if (!number_from_cell(cell, nested->has_decimal_comma, &number))
        return refuse_cell(walk, cell);
    if (cell->kind == VALUE_RECORD)
        walk->has_complex = true;
    if (!number.is_integer && !(number.real - trunc(number.real) == 0))
        walk->has_fractions = true;
    walk->least = fmin(walk->least, real_part(number));
    walk->greatest = fmax(walk->greatest, real_part(number));
    const char *misfit =
        walk->numbers ? store_number(number, walk->dtype, walk->numbers, walk->count) : NULL;
    walk->count++;
    return !misfit ||
           refuse(walk->call, cell->span, "Unsuitable dtype", "%s %s, and does not fit %s",
                  cell_place(walk), misfit, vke_dtype_name(walk->dtype)) ||
           advise(walk->call, "choose another dtype, with --dtype or `vulkan matrix cast`");
}

// A CSV file may use a name twice, so the same position is tried first.
static const struct value *find_column(const struct value *row, const char *name, uint32_t position)
{
    if (row->kind == VALUE_RECORD && position < row->count &&
        strcmp(row->fields[position].name, name) == 0)
        return &row->fields[position].value;
    return value_field(row, name);
}

static bool visit_record(struct walk *walk, const struct value *row, int depth)
{
    struct call *call = walk->call;
    const struct value *header = walk->nested->header;
    for (uint32_t index = 0; index < header->count; index++) {
        if (walk->nested->is_ignored[index])
            continue;
        walk->column = header->fields[index].name;
        const struct value *cell = find_column(row, walk->column, index);
        if (!cell)
            return refuse(call, row->span, "Missing column", "%s is missing column '%s'",
                          place_text(walk, depth), walk->column) ||
                   advise(call, "mend the row, or give it a value with `default 0 '%s'`",
                          walk->column);
        TRY(visit_cell(walk, cell));
    }
    for (uint32_t index = 0; index < row->count; index++) {
        const struct field *field = &row->fields[index];
        if (!find_column(header, field->name, index) && !is_empty_cell(&field->value))
            return refuse(call, row->span, "Extra column",
                          "%s has a column '%s', which the first row lacks",
                          place_text(walk, depth), field->name) ||
                   advise(call, "mend the row, or `select` the columns to keep");
    }
    return true;
}

static bool visit(struct walk *walk, const struct value *value, int depth)
{
    struct call *call = walk->call;
    const struct shape *shape = &walk->nested->shape;
    if (depth == shape->rank)
        return visit_cell(walk, value);
    if (value->kind == VALUE_ERROR)
        return call_pass_on(call, value->failure);
    bool is_table_row = walk->nested->header && depth == shape->rank - 1;
    if (value->kind != (is_table_row ? VALUE_RECORD : VALUE_LIST))
        return refuse(call, value->span, "Invalid matrix input", "%s is not a %s",
                      place_text(walk, depth), is_table_row ? "record" : "list") ||
               advise(call, "every row must have the form of the first");
    if (is_table_row)
        return visit_record(walk, value, depth);
    if (depth > 0 && value->count != shape->extents[depth])
        return refuse(call, value->span, "Inconsistent row lengths",
                      "%s has %u elements, expected %" PRId64, place_text(walk, depth),
                      value->count, shape->extents[depth]) ||
               advise(call, "pad or trim the row to the length of the first");
    for (uint32_t index = 0; index < value->count; index++) {
        walk->place[depth] = index;
        if (depth > 0 || !walk->nested->skips_empty_rows ||
            !is_empty_row(walk->nested, &value->items[index]))
            TRY(visit(walk, &value->items[index], depth + 1));
    }
    return true;
}

static bool add_axis(struct call *call, struct shape *shape, int64_t extent)
{
    if (shape->rank == VKE_MAX_RANK)
        return refuse(call, call->head, "Beyond a limit",
                      "the lists are nested deeper than the limit of %d axes", VKE_MAX_RANK);
    shape->extents[shape->rank++] = extent;
    return true;
}

// Separators at the ends of lines leave a column with neither name nor content.
static bool is_stray_column(const struct value *table, const struct value *header,
                            uint32_t position)
{
    const char *name = header->fields[position].name;
    struct value text = value_string(name);
    TRY(is_empty_cell(&text));
    for (uint32_t row = 0; row < table->count; row++) {
        const struct value *cell = find_column(&table->items[row], name, position);
        TRY(!cell || is_empty_cell(cell));
    }
    return true;
}

static bool has_one_column(const struct value *table, const struct value *row)
{
    uint32_t count = row->kind == VALUE_LIST ? row->count : 0;
    for (uint32_t index = 0; row->kind == VALUE_RECORD && index < row->count; index++)
        count += !is_stray_column(table, row, index);
    return count == 1;
}

// A column that mixes text with numbers is kept, and so refused at its first text. So is one of
// numbers in a form that we do not read, which must not be lost in silence.
static bool holds_numbers(const struct nested *nested, uint32_t position)
{
    const char *name = nested->header->fields[position].name;
    for (uint32_t row = 0; row < nested->value->count; row++) {
        const struct value *cell = find_column(&nested->value->items[row], name, position);
        if (cell && !is_missing(nested, cell) &&
            (number_from_cell(cell, nested->has_decimal_comma, &(vke_scalar){0}) ||
             cell->kind == VALUE_ERROR ||
             (cell->kind == VALUE_STRING && looks_numeric(cell->text))))
            return true;
    }
    return false;
}

static bool measure_columns(struct call *call, struct nested *nested, const struct value *header)
{
    int64_t count = 0;
    int64_t named_by_numbers = 0;
    nested->header = header;
    TRY(CALL_NEW(call, nested->is_ignored, header->count));
    for (uint32_t index = 0; index < header->count; index++) {
        struct value name = value_string(header->fields[index].name);
        nested->is_ignored[index] =
            nested->shape.rank == 1 &&
            (nested->leaves_out_text ? !holds_numbers(nested, index)
                                     : is_stray_column(nested->value, header, index));
        count += !nested->is_ignored[index];
        named_by_numbers += !nested->is_ignored[index] &&
                            number_from_cell(&name, nested->has_decimal_comma, &(vke_scalar){0});
        TRY(call_goes_on(call));
    }
    if (count == 0 && header->count > 0 && nested->leaves_out_text)
        return refuse(call, header->span, "No numbers", "no column holds numbers") ||
               advise(call, "%s", remedy_for_columns(call, header->fields[0].name));
    if (count > 0 && named_by_numbers == count)
        return refuse(call, header->span, "No header",
                      "every column is named by a number, such as '%s': a row of data may have "
                      "been taken for the header",
                      header->fields[0].name) ||
               advise(call, "for a file without a header, use `open --raw data.csv | from csv "
                            "--noheaders`; if these are the names, use `each { values }`");
    return add_axis(call, &nested->shape, count);
}

// Settles which rows count, and gives the first of them that is not empty, else the first. Null if
// none counts.
static const struct value *measure_rows(struct nested *nested, int64_t *rows)
{
    const struct value *list = nested->value;
    const struct value *first = NULL;
    *rows = 0;
    for (uint32_t index = 0; index < list->count; index++)
        if (!is_empty_row(nested, &list->items[index]) && (*rows)++ == 0)
            first = &list->items[index];
    if (*rows == list->count)
        return first;
    const struct value *model = first ? first : list->items;
    nested->skips_empty_rows = nested->empty_rows == EMPTY_ROWS_BY_WIDTH
                                   ? !has_one_column(list, model)
                                   : nested->empty_rows == EMPTY_ROWS_SKIPPED;
    if (nested->skips_empty_rows)
        return first;
    *rows = list->count;
    return model;
}

// The first item at each depth gives the shape that all must have.
bool nested_measure_shape(struct call *call, struct nested *nested)
{
    if (nested->value->kind != VALUE_LIST)
        return true;
    int64_t rows = 0;
    const struct value *first = measure_rows(nested, &rows);
    TRY(add_axis(call, &nested->shape, rows));
    for (; first && first->kind == VALUE_LIST; first = first->count > 0 ? first->items : NULL)
        TRY(add_axis(call, &nested->shape, first->count));
    return !first || first->kind != VALUE_RECORD || is_complex_record(first) ||
           measure_columns(call, nested, first);
}

// A spreadsheet's last row of totals would pass for data once its label is left out.
static bool check_for_totals(struct call *call, const struct nested *nested)
{
    struct value words[] = {value_string("total"), value_string("totals"), value_string("total:"),
                            value_string("grand total"), value_string("sum")};
    struct value names = {VALUE_LIST, sizeof words / sizeof *words, .items = words};
    uint32_t row = nested->value->count - 1;
    while (row > 0 && is_empty_row(nested, &nested->value->items[row]))
        row--;
    for (uint32_t index = 0; index < nested->header->count; index++) {
        const char *column = nested->header->fields[index].name;
        const struct value *cell = find_column(&nested->value->items[row], column, index);
        if (nested->is_ignored[index] && cell && is_named_cell(cell, &names))
            return refuse(call, cell->span, "Row of totals",
                          "row %u, the last, is labelled '%s', and may sum up the others", row,
                          cell->text) ||
                   advise(call,
                          "leave it out with `drop nth %u`; if it is data, use `reject '%s'` first",
                          row, column);
    }
    return true;
}

bool nested_measure(struct call *call, struct nested *nested)
{
    struct walk walk = {call, nested};
    TRY(nested_measure_shape(call, nested));
    TRY(!nested->leaves_out_text || !nested->header || check_for_totals(call, nested));
    TRY(visit(&walk, nested->value, 0));
    nested->size = walk.count;
    nested->has_complex = walk.has_complex;
    nested->has_fractions = walk.has_fractions;
    nested->least = walk.least;
    nested->greatest = walk.greatest;
    return true;
}

bool nested_store(struct call *call, const struct nested *nested, vke_dtype dtype, void *numbers)
{
    struct walk walk = {call, nested, .dtype = dtype, .numbers = numbers};
    return visit(&walk, nested->value, 0);
}
