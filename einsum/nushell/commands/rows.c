// Reading and replacing one row or column.
#include "commands/commands.h"
#include "commands/operands.h"

#include <inttypes.h>

// The words of Nushell's own `matrix` for each.
static const struct line {
    int axis;
    const char *suffix, *name, *across;
} row = {0, "row", "row", "columns"}, column = {1, "col", "column", "rows"};

static bool find_matrix_with(struct call *call, const struct line *line, const char *verb,
                             vke_tensor **tensor)
{
    TRY(input_operand(call, tensor));
    int rank = vke_tensor_rank(*tensor);
    return (line == &row ? rank > 0 : rank == 2) ||
           refuse(call, call->head, "Invalid dimensions",
                  "%s-%s requires a 2D matrix, got %d dimensions", verb, line->suffix, rank);
}

static bool select_line(struct call *call, const struct line *line, vke_tensor *tensor,
                        vke_tensor **view)
{
    const struct value *index = call_argument(call, 0);
    int64_t extent = vke_tensor_shape(tensor)[line->axis];
    if (index->integer >= 0 && index->integer < extent)
        return keep(call, vke_select(tensor, line->axis, index->integer, view), view);
    call_fail(call, index->span, "Index out of bounds",
              "%s index %" PRIu64 " is out of bounds, matrix has %" PRId64 " %ss", line->name,
              (uint64_t)index->integer, extent, line->name);
    TRY(index->integer < 0 && index->integer >= -extent);
    return advise(call, "as in `matrix`, no %s counts from the end: for %" PRId64 ", give %" PRId64,
                  line->name, index->integer, index->integer + extent);
}

static bool get_line(struct call *call, const struct line *line, struct value *result)
{
    vke_tensor *tensor = NULL;
    vke_tensor *view = NULL;
    vke_tensor *flat = NULL;
    TRY(find_matrix_with(call, line, "get", &tensor) && select_line(call, line, tensor, &view));
    TRY(flatten(call, view, &flat));
    return download(call, flat, result);
}

static bool read_replacement(struct call *call, const struct line *line, const vke_tensor *tensor,
                             vke_tensor **replacement)
{
    const struct value *value = &call->request->arguments.items[1];
    // A row of a tensor is all that its first position holds.
    struct shape shape = shape_of(tensor);
    uint64_t size = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        size *= axis == line->axis ? 1 : (uint64_t)shape.extents[axis];

    struct nested nested = {value};
    bool is_list = value->kind == VALUE_LIST;
    bool has_numbers = value->kind == VALUE_CUSTOM || (is_list && nested_measure(call, &nested));
    if (!has_numbers && !is_list)
        return refuse(call, value->span, "Invalid replacement", "expected a list of numbers");
    // A wrong length is reported before a wrong element.
    TRY(has_numbers || value->count != size);
    TRY(!has_numbers || operand_like(call, value, tensor, replacement));
    uint64_t count = has_numbers ? (uint64_t)vke_tensor_size(*replacement) : value->count;
    return count == size ||
           refuse(call, value->span, "Size mismatch",
                  "replacement has %" PRIu64 " elements, but %s has %" PRIu64 " %s", count,
                  line->name, size, line->across);
}

static bool set_line(struct call *call, const struct line *line, struct value *result)
{
    vke_tensor *tensor = NULL;
    vke_tensor *replacement = NULL;
    vke_tensor *copy = NULL;
    vke_tensor *view = NULL;
    TRY(find_matrix_with(call, line, "set", &tensor));
    TRY(read_replacement(call, line, tensor, &replacement));
    TRY(keep(call, vke_cast(tensor, vke_tensor_dtype(tensor), &copy), &copy));
    TRY(select_line(call, line, copy, &view));
    if (vke_tensor_rank(replacement) > 1 && !shapes_are_equal(replacement, view))
        return refuse(call, call_argument(call, 1)->span, "Shape mismatch",
                      "replacement has shape %s, but the %s has %s",
                      tensor_shape_text(call, replacement), line->name,
                      tensor_shape_text(call, view));
    vke_tensor *shaped = NULL;
    TRY(keep(call, vke_reshape(replacement, vke_tensor_rank(view), vke_tensor_shape(view), &shaped),
             &shaped));
    TRY(succeeded(call, vke_einsum_into("...->...", 1, &shaped, view)));
    return give_matrix(call, copy, result);
}

static bool run_get_row(struct call *call, struct value *result)
{
    return get_line(call, &row, result);
}

static bool run_get_column(struct call *call, struct value *result)
{
    return get_line(call, &column, result);
}

static bool run_set_row(struct call *call, struct value *result)
{
    return set_line(call, &row, result);
}

static bool run_set_column(struct call *call, struct value *result)
{
    return set_line(call, &column, result);
}

const struct command row_commands[] = {
    {.name = "vulkan matrix get-row",
     .description = "Fetch one row as a flat list.",
     .search_terms = "index select extract",
     .output = TYPE_LIST,
     .parameters = {{REQUIRED, "index", TYPE_INT, "The row, counting from 0"}},
     .examples = {{"The second row", "[[1 2] [3 4]] | vulkan matrix get-row 1", "[3.0 4.0]"}},
     .run = run_get_row},
    {.name = "vulkan matrix get-col",
     .description = "Fetch one column as a list.",
     .search_terms = "column index select extract",
     .output = TYPE_LIST,
     .parameters = {{REQUIRED, "index", TYPE_INT, "The column, counting from 0"}},
     .examples = {{"The second column", "[[1 2] [3 4]] | vulkan matrix get-col 1", "[2.0 4.0]"}},
     .run = run_get_column},
    {.name = "vulkan matrix set-row",
     .description = "Make a copy of a matrix with one row replaced.",
     .search_terms = "update replace assign",
     .output = TYPE_CUSTOM,
     .parameters = {{REQUIRED, "index", TYPE_INT, "The row, counting from 0"},
                    {REQUIRED, "replacement", TYPE_ANY, "A list of numbers, or a matrix"}},
     .examples = {{"Replace the first row",
                   "[[1 2] [3 4]] | vulkan matrix set-row 0 [8 9] | vulkan matrix into-nu",
                   "[[8.0 9.0] [3.0 4.0]]"}},
     .run = run_set_row},
    {.name = "vulkan matrix set-col",
     .description = "Make a copy of a matrix with one column replaced.",
     .search_terms = "column update replace assign",
     .output = TYPE_CUSTOM,
     .parameters = {{REQUIRED, "index", TYPE_INT, "The column, counting from 0"},
                    {REQUIRED, "replacement", TYPE_ANY, "A list of numbers, or a matrix"}},
     .examples = {{"Replace the first column",
                   "[[1 2] [3 4]] | vulkan matrix set-col 0 [8 9] | vulkan matrix into-nu",
                   "[[8.0 2.0] [9.0 4.0]]"}},
     .run = run_set_column},
    {0},
};
