// Scans, differences and sorting along one axis.
#include "commands/commands.h"
#include "commands/operands.h"

static bool scan(struct call *call, vke_status (*function)(vke_tensor *, int, vke_tensor **),
                 struct value *result)
{
    vke_tensor *tensor = NULL, *made = NULL;
    int axis = 0;
    TRY(input_along_axis(call, &tensor, &axis));
    return give_made(call, function(tensor, axis, &made), &made, result);
}

static bool run_cumsum(struct call *call, struct value *result)
{
    return scan(call, vke_cumsum, result);
}

static bool run_cumprod(struct call *call, struct value *result)
{
    return scan(call, vke_cumprod, result);
}

static bool run_diff(struct call *call, struct value *result)
{
    const struct value *order = call_flag(call, "order");
    vke_tensor *tensor = NULL, *made = NULL;
    TRY(input_operand(call, &tensor));
    return give_made(
        call, vke_diff(tensor, axis_flag(call, -1), order ? axis_from(order->integer) : 1, &made),
        &made, result);
}

static bool sort(struct call *call, vke_status (*function)(vke_tensor *, int, bool, vke_tensor **),
                 struct value *result)
{
    vke_tensor *tensor = NULL, *made = NULL;
    TRY(input_operand(call, &tensor));
    return give_made(call,
                     function(tensor, axis_flag(call, -1), call_switch(call, "descending"), &made),
                     &made, result);
}

static bool run_sort(struct call *call, struct value *result)
{
    return sort(call, vke_sort, result);
}

static bool run_argsort(struct call *call, struct value *result)
{
    return sort(call, vke_argsort, result);
}

static bool run_top(struct call *call, struct value *result)
{
    vke_tensor *tensor = NULL, *made[2];
    TRY(input_operand(call, &tensor));
    TRY(succeeded(call, vke_top(tensor, axis_flag(call, -1), call_argument(call, 0)->integer,
                                call_switch(call, "smallest"), &made[0], &made[1])));
    TRY(keep_all(call, 2, made) && CALL_RECORD(call, result, {"values"}, {"indices"}));
    return give_matrix(call, made[0], &result->fields[0].value) &&
           give_matrix(call, made[1], &result->fields[1].value);
}

#define SCAN_AXIS_FLAG                                                                             \
    {                                                                                              \
        FLAG, "axis", TYPE_INT, "The axis to run along. Without it the matrix counts as flat", 'a' \
    }
#define LAST_AXIS_FLAG                                                                             \
    {                                                                                              \
        FLAG, "axis", TYPE_INT, "The axis; the last by default", 'a'                               \
    }
#define DESCENDING_FLAG                                                                            \
    {                                                                                              \
        FLAG, "descending", TYPE_NOTHING, "The greatest first", 'd'                                \
    }
#define ORDER_DETAILS "Equal elements keep their order, and NaN counts as the greatest."

const struct command order_commands[] = {
    {.name = "vulkan matrix cumsum",
     .description = "Give the running sums.",
     .search_terms = "cumulative prefix scan accumulate integral",
     .output = TYPE_CUSTOM,
     .parameters = {SCAN_AXIS_FLAG},
     .examples = {{"Down each column", "[[1 2] [3 4]] | vulkan matrix cumsum --axis 0 | get data",
                   "[[1.0 2.0] [4.0 6.0]]"}},
     .run = run_cumsum},
    {.name = "vulkan matrix cumprod",
     .description = "Give the running products.",
     .search_terms = "cumulative prefix scan accumulate compound",
     .output = TYPE_CUSTOM,
     .parameters = {SCAN_AXIS_FLAG},
     .examples = {{"Factorials", "[1 2 3 4] | vulkan matrix cumprod | get data",
                   "[1.0 2.0 6.0 24.0]"}},
     .run = run_cumprod},
    {.name = "vulkan matrix diff",
     .description = "Subtract from each element the one before it.",
     .search_terms = "difference delta derivative ediff1d",
     .output = TYPE_CUSTOM,
     .parameters = {LAST_AXIS_FLAG,
                    {FLAG, "order", TYPE_INT, "How many times over; 1 by default", 'n'}},
     .examples = {{"Second differences", "[1 4 9 16] | vulkan matrix diff --order 2 | get data",
                   "[2.0 2.0]"}},
     .run = run_diff},
    {.name = "vulkan matrix sort",
     .description = "Sort along an axis.",
     .details = ORDER_DETAILS,
     .search_terms = "order arrange median quantile",
     .output = TYPE_CUSTOM,
     .parameters = {LAST_AXIS_FLAG, DESCENDING_FLAG},
     .examples = {{"Each row", "[[3 1 2] [0 9 4]] | vulkan matrix sort | get data",
                   "[[1.0 2.0 3.0] [0.0 4.0 9.0]]"}},
     .run = run_sort},
    {.name = "vulkan matrix argsort",
     .description = "Give the positions that sort a matrix along an axis.",
     .details = ORDER_DETAILS " `take --along` applies them.",
     .search_terms = "order rank permutation index",
     .output = TYPE_CUSTOM,
     .parameters = {LAST_AXIS_FLAG, DESCENDING_FLAG},
     .examples = {{"From the least", "[30 10 20] | vulkan matrix argsort | get data", "[1 2 0]"}},
     .run = run_argsort},
    {.name = "vulkan matrix top",
     .description =
         "Take the greatest elements along an axis, as a record of `values` and `indices`.",
     .details = ORDER_DETAILS,
     .search_terms = "topk nlargest nsmallest argpartition nearest knn best",
     .output = TYPE_RECORD,
     .parameters = {{REQUIRED, "count", TYPE_INT, "How many to take"},
                    LAST_AXIS_FLAG,
                    {FLAG, "smallest", TYPE_NOTHING, "Take the least instead, the least first"}},
     .examples = {{"Where the two greatest are",
                   "[5 9 1 7] | vulkan matrix top 2 | get indices.data", "[1 3]"}},
     .run = run_top},
    {0},
};
