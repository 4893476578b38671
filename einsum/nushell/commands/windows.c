// Padding, convolution and pooling.
#include "commands/cell.h"
#include "commands/commands.h"
#include "commands/names.h"
#include "commands/operands.h"

static const struct named borders[] = {
    {"constant", VKE_BORDER_DEFAULT, "One number"},
    {"edge", VKE_BORDER_CLAMP, "The element at the edge"},
    {"reflect", VKE_BORDER_REFLECT, "Mirrored, without repeating the edge"},
    {"wrap", VKE_BORDER_WRAP, "From the other end"},
    {"zeros", VKE_BORDER_DEFAULT},
    {"replicate", VKE_BORDER_CLAMP},
    {"clamp", VKE_BORDER_CLAMP},
    {"circular", VKE_BORDER_WRAP},
    {0},
};

static const struct named modes[] = {
    {"valid", VKE_WINDOW_VALID, "Wherever all of the window fits"},
    {"same", VKE_WINDOW_SAME, "Centred on each element"},
    {"full", VKE_WINDOW_FULL, "Wherever any of it overlaps"},
    {0},
};

static bool complete_border(struct call *call, struct value *choices)
{
    return complete_named(call, borders, choices);
}

static bool complete_mode(struct call *call, struct value *choices)
{
    return complete_named(call, modes, choices);
}

// From one int for both sides, or a list of one or two.
static bool sides_from(struct call *call, const struct value *value, int64_t sides[2])
{
    struct shape given;
    TRY(shape_from(call, value, &given));
    if (given.rank != 1 && given.rank != 2)
        return refuse(call, value->span, "Invalid argument",
                      "expected a width, or [before after]") ||
               advise(call, "for a pair for each axis, nest them: [[1 1] [0 2]]");
    sides[0] = given.extents[0];
    sides[1] = given.extents[given.rank - 1];
    return true;
}

static bool padded_axes(struct call *call, int rank, struct shape *axes)
{
    const struct value *flag = call_flag(call, "axis");
    *axes = (struct shape){rank};
    for (int axis = 0; axis < rank; axis++)
        axes->extents[axis] = axis;
    TRY(!flag || shape_from(call, flag, axes));
    uint64_t seen = 0;
    for (int64_t *axis = axes->extents; flag && axis < axes->extents + axes->rank; axis++) {
        *axis += *axis < 0 ? rank : 0;
        if (*axis < 0 || *axis >= rank || (seen >> *axis & 1))
            return refuse(call, flag->span, "Invalid axis",
                          "expected distinct axes of the %d that there are", rank);
        seen |= (uint64_t)1 << *axis;
    }
    return true;
}

static bool run_pad(struct call *call, struct value *result)
{
    const struct value *given = call->request->arguments.items, *number = call_flag(call, "value");
    int border = VKE_BORDER_DEFAULT;
    vke_scalar value = vke_integer(0);
    vke_tensor *tensor = NULL, *made = NULL;
    struct shape axes;
    TRY(named_flag(call, "mode", borders, &border) && (!number || number_from(number, &value)));
    if (number && border != VKE_BORDER_DEFAULT)
        return refuse(call, number->span, "Invalid argument", "--value goes with --mode constant");
    TRY(input_operand(call, &tensor) && padded_axes(call, vke_tensor_rank(tensor), &axes));
    bool is_nested =
        given->kind == VALUE_LIST && given->count > 0 && given->items->kind == VALUE_LIST;
    if (is_nested && given->count != 1 && given->count != (uint32_t)axes.rank)
        return refuse(call, given->span, "Size mismatch", "%u pairs for %d axes", given->count,
                      axes.rank);
    int64_t widths[2 * VKE_MAX_RANK] = {0};
    for (int index = 0; index < axes.rank; index++)
        TRY(sides_from(call, is_nested ? &given->items[index % given->count] : given,
                       &widths[2 * axes.extents[index]]));
    return give_made(call, vke_pad(tensor, widths, border, value, &made), &made, result);
}

// One int for all of a window's axes, or one for each. Null if the flag is not given.
static bool per_axis_flag(struct call *call, const char *name, int rank, const int64_t **numbers)
{
    const struct value *flag = call_flag(call, name);
    struct shape *given = NULL;
    if (!flag)
        return true;
    TRY(CALL_NEW(call, given, 1) && shape_from(call, flag, given));
    if (given->rank != 1 && given->rank != rank)
        return refuse(call, flag->span, "Size mismatch",
                      "expected one int, or one for each of the window's %d axes", rank);
    for (int axis = given->rank; axis < rank; axis++)
        given->extents[axis] = given->extents[0];
    *numbers = given->extents;
    return true;
}

static bool window_from_flags(struct call *call, int rank, int mode, vke_window_params *params)
{
    int border = VKE_BORDER_DEFAULT;
    TRY(named_flag(call, "mode", modes, &mode) && named_flag(call, "border", borders, &border));
    *params = (vke_window_params){sizeof *params, mode, border};
    return per_axis_flag(call, "stride", rank, &params->strides) &&
           per_axis_flag(call, "dilation", rank, &params->dilations) &&
           per_axis_flag(call, "padding", rank, &params->padding);
}

static bool run_convolve(struct call *call, struct value *result)
{
    const struct value *groups = call_flag(call, "groups");
    bool has_channels = groups || call_switch(call, "channels");
    struct operands operands;
    vke_window_params params;
    vke_tensor *made = NULL;
    TRY(require_input(call, &(const struct value *){NULL}) && gather_operands(call, 0, &operands));
    if (operands.count != 2)
        return refuse(call, call->head, "Invalid input", "expected one matrix, not a list of them");
    vke_tensor *tensor = operands.tensors[0], *kernel = operands.tensors[1];
    bool is_valid = has_channels || call_flag(call, "padding");
    TRY(window_from_flags(call, vke_tensor_rank(kernel) - (has_channels ? 2 : 0),
                          is_valid ? VKE_WINDOW_VALID : VKE_WINDOW_FULL, &params));
    vke_status status =
        has_channels
            ? vke_convolve_channels(tensor, kernel, groups ? groups->integer : 1, &params, &made)
            : (call_switch(call, "correlate") ? vke_correlate : vke_convolve)(tensor, kernel,
                                                                              &params, &made);
    return give_made(call, status, &made, result);
}

static bool run_pool(struct call *call, struct value *result)
{
    int reduction = VKE_REDUCE_MAX;
    struct shape window;
    vke_window_params params;
    vke_tensor *tensor = NULL, *made = NULL;
    TRY(shape_from(call, call->request->arguments.items, &window) && reduce_flag(call, &reduction));
    TRY(window_from_flags(call, window.rank, VKE_WINDOW_VALID, &params) &&
        input_operand(call, &tensor));
    return give_made(call, vke_pool(tensor, window.rank, window.extents, reduction, &params, &made),
                     &made, result);
}

#define WINDOW_FLAGS                                                                               \
    {FLAG, "stride", TYPE_ANY, "How far the window moves: an int, or one for each of its axes"},   \
        {FLAG, "padding", TYPE_ANY, "How far beyond each end it goes, likewise"},                  \
        {FLAG, "dilation", TYPE_ANY, "The distance between its elements, likewise"},               \
        {FLAG, "mode", TYPE_STRING, "Where it goes: valid, same or full",                          \
         .complete = complete_mode},                                                               \
    {                                                                                              \
        FLAG, "border", TYPE_STRING,                                                               \
            "What lies beyond the ends: constant (the default), edge, reflect or wrap",            \
            .complete = complete_border                                                            \
    }

const struct command window_commands[] = {
    {.name = "vulkan matrix pad",
     .description = "Add a border around a matrix.",
     .details = "The widths are as in NumPy, and a negative one cuts.",
     .search_terms = "border margin extend crop",
     .output = TYPE_CUSTOM,
     .parameters = {{REQUIRED, "widths", TYPE_ANY,
                     "An int, [before after], or such a pair for each axis"},
                    {FLAG, "axis", TYPE_ANY, "The axis or axes to pad, if not all", 'a'},
                    {FLAG, "mode", TYPE_STRING, "constant (the default), edge, reflect or wrap",
                     .complete = complete_border},
                    {FLAG, "value", TYPE_NUMBER, "The constant; 0 by default"}},
     .examples = {{"Zeros on both sides", "[1 2] | vulkan matrix pad 1 | get data",
                   "[0.0 1.0 2.0 0.0]"},
                  {"Mirror the start",
                   "[1 2 3] | vulkan matrix pad [2 0] --mode reflect | get data",
                   "[3.0 2.0 1.0 2.0 3.0]"}},
     .run = run_pad},
    {.name = "vulkan matrix convolve",
     .description = "Slide a kernel along the last axes of a matrix, and sum the products.",
     .details = "As in NumPy and SciPy, the kernel is turned round, and the mode is `full`. With "
                "--padding it is `valid`.\n"
                "With --channels it is a layer as in PyTorch: [..., C, H, W] with weights [O, C, "
                "U, V] gives [..., O, Y, X], nothing is turned round, and the mode is `valid`.",
     .search_terms = "convolution conv1d conv2d conv3d correlate filter blur fir stencil",
     .output = TYPE_CUSTOM,
     .parameters = {{REQUIRED, "kernel", TYPE_ANY,
                     "The weights, with an axis for each that they slide along"},
                    WINDOW_FLAGS,
                    {FLAG, "correlate", TYPE_NOTHING, "Do not turn the kernel round"},
                    {FLAG, "channels", TYPE_NOTHING,
                     "The kernel's first axes are output and input channels"},
                    {FLAG, "groups", TYPE_INT,
                     "The same, with the channels in this many separate groups"}},
     .examples =
         {{"The product of two polynomials", "[1 2 3] | vulkan matrix convolve [1 1] | get data",
           "[1.0 3.0 5.0 3.0]"},
          {"Smooth, keeping the length",
           "[4 8 0] | vulkan matrix convolve [0.25 0.5 0.25] --mode same --border edge | get data",
           "[5.0 5.0 2.0]"}},
     .run = run_convolve},
    {.name = "vulkan matrix pool",
     .description = "Reduce each window of the last axes to one number.",
     .details = "The stride is the window's size unless it is given. Padding changes no maximum, "
                "and counts as 0 in a mean.",
     .search_terms = "max_pool2d avg_pool2d rolling moving-average sliding_window_view downsample",
     .output = TYPE_CUSTOM,
     .parameters = {{REQUIRED, "window", TYPE_ANY,
                     "Its size along the last axis, or a list for the last several"},
                    {FLAG, "reduce", TYPE_STRING,
                     "max (the default), min, mean, sum, prod or logsumexp",
                     .complete = complete_reduce},
                    WINDOW_FLAGS},
     .examples = {{"The greatest of each 2 by 2",
                   "[[1 2 3 4] [8 7 6 5]] | vulkan matrix pool [2 2] | get data", "[[8.0 6.0]]"},
                  {"A moving average",
                   "[1 3 5 9] | vulkan matrix pool 2 --stride 1 --reduce mean | get data",
                   "[2.0 4.0 7.0]"}},
     .run = run_pool},
    {0},
};
