// The same elements in another shape. Values never change, so these can share their input's memory.
#include "commands/commands.h"
#include "commands/operands.h"

#include <inttypes.h>

static bool run_transpose(struct call *call, struct value *result)
{
    vke_tensor *tensor = NULL;
    vke_tensor *view = NULL;
    struct shape order;
    int axes[VKE_MAX_RANK];
    TRY(input_operand(call, &tensor) && shape_from(call, &call->request->arguments, &order));
    for (int index = 0; index < order.rank; index++)
        axes[index] = axis_from(order.extents[index]);
    vke_status status =
        order.rank ? vke_permute(tensor, order.rank, axes, &view) : vke_transpose(tensor, &view);
    return give_made(call, status, &view, result);
}

static bool give_flat(struct call *call, vke_tensor *tensor, struct value *result)
{
    vke_tensor *flat = NULL;
    return flatten(call, tensor, &flat) && give_matrix(call, flat, result);
}

// In the words of Nushell's own `matrix reshape`.
static bool read_new_shape(struct call *call, const vke_tensor *tensor, struct shape *shape)
{
    if (!call_argument(call, 0))
        return refuse(call, call->head, "Missing dimensions",
                      "at least one dimension is required, or use --flatten");
    TRY(shape_from_arguments(call, 1, shape));
    if (shape->extents[0] == 0)
        return refuse(call, call_argument(call, 0)->span, "Invalid dimensions",
                      "dimensions must be positive");
    uint64_t size = 1;
    bool overflows = false;
    for (int axis = 0; axis < shape->rank; axis++)
        overflows |= __builtin_mul_overflow(size, (uint64_t)shape->extents[axis], &size);
    if (!overflows && size == (uint64_t)vke_tensor_size(tensor))
        return true;
    return refuse(call, call->head, "Shape mismatch",
                  "cannot reshape %" PRId64 " elements into shape %s (would have %s elements)",
                  vke_tensor_size(tensor), shape_text(call, shape->rank, shape->extents),
                  overflows ? "too many" : call_print(call, "%" PRIu64, size));
}

static bool run_reshape(struct call *call, struct value *result)
{
    vke_tensor *tensor = NULL;
    vke_tensor *made = NULL;
    struct shape shape;
    TRY(input_operand(call, &tensor));
    if (call_switch(call, "flatten"))
        return give_flat(call, tensor, result);
    TRY(read_new_shape(call, tensor, &shape));
    return give_made(call, vke_reshape(tensor, shape.rank, shape.extents, &made), &made, result);
}

static bool run_flatten(struct call *call, struct value *result)
{
    const struct value *axis = call_flag(call, "axis");
    vke_tensor *tensor = NULL;
    vke_tensor *made = NULL;
    TRY(input_operand(call, &tensor));
    if (!axis)
        return give_flat(call, tensor, result);
    return give_made(call, vke_flatten(tensor, axis_from(axis->integer), &made), &made, result);
}

static bool run_unsqueeze(struct call *call, struct value *result)
{
    vke_tensor *tensor = NULL;
    vke_tensor *view = NULL;
    int axis = axis_from(call_argument(call, 0)->integer);
    TRY(input_operand(call, &tensor));
    return give_made(call, vke_unsqueeze(tensor, axis, &view), &view, result);
}

static bool run_pixel_shuffle(struct call *call, struct value *result)
{
    vke_tensor *tensor = NULL;
    vke_tensor *made = NULL;
    int64_t factor = call_argument(call, 0)->integer;
    TRY(input_operand(call, &tensor));
    return give_made(call, vke_pixel_shuffle(tensor, factor, &made), &made, result);
}

const struct command shape_commands[] = {
    {.name = "vulkan matrix transpose",
     .description = "Reverse the order of the axes, or put them in a given order.",
     .search_terms = "permute swap axes swapaxes moveaxis",
     .output = TYPE_CUSTOM,
     .parameters = {{REST, "axes", TYPE_INT, "The input's axes, in their new order"}},
     .examples = {{"Rows become columns",
                   "[[1 2] [3 4]] | vulkan matrix transpose | vulkan matrix into-nu",
                   "[[1.0 3.0] [2.0 4.0]]"},
                  {"Transpose each matrix of a batch",
                   "vulkan matrix zeros 5 2 3 | vulkan matrix transpose 0 2 1 | get shape",
                   "[5 3 2]"}},
     .run = run_transpose},
    {.name = "vulkan matrix reshape",
     .description = "Give the elements another shape, in row-major order.",
     .search_terms = "resize view dimensions squeeze",
     .output = TYPE_CUSTOM,
     .parameters = {{REST, "dimensions", TYPE_INT, "The size of each axis"},
                    {FLAG, "flatten", TYPE_NOTHING, "Make one axis of all", 'f'}},
     .examples = {{"A vector as a matrix",
                   "[1 2 3 4] | vulkan matrix reshape 2 2 | vulkan matrix into-nu",
                   "[[1.0 2.0] [3.0 4.0]]"}},
     .run = run_reshape},
    {.name = "vulkan matrix flatten",
     .description = "Make one axis of all, or of two neighbours.",
     .search_terms = "ravel merge vector",
     .output = TYPE_CUSTOM,
     .parameters = {{FLAG, "axis", TYPE_INT, "Join only this axis with the next", 'a'}},
     .examples = {{"To a vector", "[[1 2] [3 4]] | vulkan matrix flatten | vulkan matrix into-nu",
                   "[1.0 2.0 3.0 4.0]"},
                  {"Join two axes",
                   "vulkan matrix zeros 2 3 4 | vulkan matrix flatten --axis 1 | get shape",
                   "[2 12]"}},
     .run = run_flatten},
    {.name = "vulkan matrix unsqueeze",
     .description = "Insert an axis of size 1.",
     .search_terms = "expand_dims newaxis",
     .output = TYPE_CUSTOM,
     .parameters = {{REQUIRED, "axis", TYPE_INT, "Its place in the result; -1 is the last"}},
     .examples = {{"A vector as a column",
                   "[1 2] | vulkan matrix unsqueeze 1 | vulkan matrix into-nu", "[[1.0] [2.0]]"}},
     .run = run_unsqueeze},
    {.name = "vulkan matrix pixel-shuffle",
     .description = "Turn [..., C*r*r, H, W] into [..., C, H*r, W*r].",
     .search_terms = "depth-to-space upscale image",
     .output = TYPE_CUSTOM,
     .parameters = {{REQUIRED, "factor", TYPE_INT, "r, by which height and width grow"}},
     .examples = {{"Four channels become a block of 2 by 2",
                   "[[[1]] [[2]] [[3]] [[4]]] | vulkan matrix pixel-shuffle 2 | vulkan matrix "
                   "into-nu",
                   "[[[1.0 2.0] [3.0 4.0]]]"}},
     .run = run_pixel_shuffle},
    {0},
};
