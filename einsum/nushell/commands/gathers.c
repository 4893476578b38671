// Taking by position, reducing by group, and histograms.
#include "commands/cell.h"
#include "commands/commands.h"
#include "commands/names.h"
#include "commands/operands.h"
#include "commands/totals.h"

#include <math.h>

enum { DEFAULT_BINS = 10 };

static const struct named take_modes[] = {
    {"raise", VKE_BORDER_DEFAULT, "An index out of range is an error"},
    {"wrap", VKE_BORDER_WRAP, "It wraps round"},
    {"clip", VKE_BORDER_CLAMP, "It takes the nearer end"},
    {"reflect", VKE_BORDER_REFLECT, "It is mirrored"},
    {"clamp", VKE_BORDER_CLAMP},
    {0},
};

static bool complete_take_mode(struct call *call, struct value *choices)
{
    return complete_named(call, take_modes, choices);
}

// Plain numbers become integers, whatever the dtype beside them.
static bool indices_from(struct call *call, const struct value *value, vke_device *device,
                         vke_tensor **indices)
{
    if (value->kind == VALUE_CUSTOM)
        return find_matrix(call, value, indices);
    struct nested nested = {value};
    return nested_measure(call, &nested) &&
           upload(call, &nested, (struct placement){device, widest_integer(device)}, indices);
}

static bool run_take(struct call *call, struct value *result)
{
    int border = VKE_BORDER_DEFAULT, axis = 0;
    bool is_along = call_switch(call, "along");
    vke_tensor *tensor = NULL, *indices = NULL, *made = NULL;
    TRY(named_flag(call, "mode", take_modes, &border));
    if (is_along)
        axis = axis_flag(call, -1);
    TRY(is_along ? input_operand(call, &tensor) : input_along_axis(call, &tensor, &axis));
    TRY(indices_from(call, call->request->arguments.items, vke_tensor_device(tensor), &indices));
    TRY(keep(call,
             (is_along ? vke_take_along_axis : vke_take)(tensor, indices, axis, border, &made),
             &made));
    return give_result(call, made, result);
}

static bool run_scatter(struct call *call, struct value *result)
{
    const struct value *size = call_flag(call, "size"), *input = NULL;
    const struct value *argument = call->request->arguments.items;
    int reduction = VKE_REDUCE_SUM;
    vke_tensor *values = NULL, *indices = NULL, *made = NULL;
    if (size && size->integer < 0)
        return refuse(call, size->span, "Invalid argument", "the size must not be negative");
    TRY(reduce_flag(call, &reduction) && require_input(call, &input) &&
        operand_from(call, input, &values));
    TRY(indices_from(call, argument, vke_tensor_device(values), &indices));
    TRY(input->kind == VALUE_CUSTOM || move_to(call, vke_tensor_device(indices), &values));
    vke_status status =
        vke_scatter(values, indices, axis_flag(call, 0), size ? size->integer : VKE_SIZE_OF_INDICES,
                    reduction, call_switch(call, "drop"), &made);
    return give_made(call, status, &made, result);
}

// Null leaves a side to the elements.
static bool range_from(struct call *call, const struct value *list, double ends[2])
{
    bool is_range = list->count == 2;
    for (int side = 0; is_range && side < 2; side++) {
        vke_scalar number = vke_real(NAN);
        is_range = list->items[side].kind == VALUE_NOTHING ||
                   (number_from(&list->items[side], &number) && number.imaginary == 0);
        ends[side] = real_part(number);
    }
    return is_range ||
           refuse(call, list->span, "Invalid argument", "expected two numbers, as in [0 1]");
}

// Replaces the counts with a density whose integral over the bins is 1.
static bool make_density(struct call *call, vke_tensor *edges, vke_tensor **counts)
{
    vke_tensor *operands[] = {*counts, edges, edges};
    return keep(call, vke_einsum("k,[k+1],[k]->k; a / (b - c) / sum[k](a)", 3, operands, counts),
                counts);
}

static bool count_in_bins(struct call *call, vke_tensor *tensor, vke_tensor *weights,
                          vke_tensor **counts, vke_tensor **edges)
{
    const struct value *bins = call_flag(call, "bins"), *range = call_flag(call, "range");
    double ends[2] = {NAN, NAN};
    if (!bins || bins->kind == VALUE_INT) {
        vke_tensor *made[2];
        TRY(!range || range_from(call, range, ends));
        TRY(succeeded(call, vke_histogram(tensor, weights, bins ? bins->integer : DEFAULT_BINS,
                                          ends[0], ends[1], &made[0], &made[1])));
        *counts = made[0];
        *edges = made[1];
        return keep_all(call, 2, made);
    }
    if (range)
        return refuse(call, range->span, "Invalid argument",
                      "the edges in --bins give the range already");
    return operand_beside(call, bins, tensor, edges) &&
           keep(call, vke_histogram_between(tensor, weights, *edges, counts), counts);
}

static bool run_histogram(struct call *call, struct value *result)
{
    const struct value *weighting = call_flag(call, "weights");
    vke_tensor *tensor = NULL, *weights = NULL, *counts = NULL, *edges = NULL;
    TRY(input_operand(call, &tensor));
    // Plain edges and weights take its dtype, and sixteen bits would round them.
    TRY(vke_dtype_size(vke_tensor_dtype(tensor)) != 2 || cast_if_needed(call, VKE_F32, &tensor));
    TRY(!weighting || operand_beside(call, weighting, tensor, &weights));
    TRY(count_in_bins(call, tensor, weights, &counts, &edges));
    TRY(!call_switch(call, "density") || make_density(call, edges, &counts));
    TRY(CALL_RECORD(call, result, {"counts"}, {"edges"}));
    return give_matrix(call, counts, &result->fields[0].value) &&
           give_matrix(call, edges, &result->fields[1].value);
}

const struct command gather_commands[] = {
    {.name = "vulkan matrix take",
     .description = "Take elements, rows or columns by their positions.",
     .details = "Without --axis the matrix counts as flat, as in NumPy. A negative index counts "
                "from the end.",
     .search_terms = "gather index_select take_along_axis embedding lookup fancy-indexing",
     .parameters =
         {{REQUIRED, "indices", TYPE_ANY, "Integers, in any shape"},
          {FLAG, "axis", TYPE_INT, "The axis that they count along", 'a'},
          {FLAG, "along", TYPE_NOTHING,
           "Take each row's own indices, as `argsort` gives them. The axis is the last by default"},
          {FLAG, "mode", TYPE_STRING,
           "For an index out of range: raise (the default), wrap, clip or reflect",
           .complete = complete_take_mode}},
     .examples = {{"Rows", "[[1 2] [3 4] [5 6]] | vulkan matrix take [2 0] --axis 0 | get data",
                   "[[5.0 6.0] [1.0 2.0]]"},
                  {"One element of each row",
                   "[[1 2] [3 4]] | vulkan matrix take [[1] [0]] --along | get data",
                   "[[2.0] [3.0]]"}},
     .run = run_take},
    {.name = "vulkan matrix scatter",
     .description = "Reduce by group: each value lands in the cell that its index names.",
     .details = "A cell that nothing lands in has the reduction's value for no elements: 0 for a "
                "sum, and NaN for a mean.",
     .search_terms =
         "group-by groupby bincount index_add scatter_add scatter_reduce segment_sum add.at",
     .output = TYPE_CUSTOM,
     .parameters =
         {{REQUIRED, "indices", TYPE_ANY,
           "Integers: one for each position along the axis, or for each element"},
          {FLAG, "axis", TYPE_INT, "The axis whose positions are grouped; 0 by default", 'a'},
          {FLAG, "size", TYPE_INT, "How many cells there are; by default the greatest index and 1"},
          {FLAG, "reduce", TYPE_STRING, "sum (the default), prod, mean, max, min or logsumexp",
           .complete = complete_reduce},
          {FLAG, "drop", TYPE_NOTHING, "Skip indices that are out of range"}},
     .examples = {{"The mean row of each group",
                   "[[1 2] [3 4] [5 6]] | vulkan matrix scatter [1 0 1] --reduce mean | get data",
                   "[[3.0 4.0] [3.0 4.0]]"},
                  {"Count each index, as bincount does",
                   "1 | vulkan matrix scatter [0 2 2] | get data", "[1.0 0.0 2.0]"}},
     .run = run_scatter},
    {.name = "vulkan matrix histogram",
     .description = "Count the elements in bins, as a record of `counts` and `edges`.",
     .details = "A bin has its lower edge, and the last its upper edge too. NaN is left out. To "
                "count each integer, use `1 | vulkan matrix scatter`.",
     .search_terms = "bincount histc bins frequency distribution digitize",
     .output = TYPE_RECORD,
     .parameters = {{FLAG, "bins", TYPE_ANY, "How many equal bins, 10 by default, or their edges"},
                    {FLAG, "range", TYPE_LIST,
                     "The lowest and the highest edge; by default the extremes"},
                    {FLAG, "weights", TYPE_ANY, "What each element counts for, in place of 1"},
                    {FLAG, "density", TYPE_NOTHING, "Scale the counts so that the area is 1"}},
     .examples = {{"Three bins",
                   "[0 1 1 2.5 3] | vulkan matrix histogram --bins 3 | get counts.data",
                   "[1 2 2]"}},
     .run = run_histogram},
    {0},
};
