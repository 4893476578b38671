// Taking, joining, moving and repeating blocks of elements.
#include "commands/commands.h"
#include "commands/operands.h"

// Nushell takes `1..-1` to count down. As in its own `slice`, it runs up to the last element here.
static vke_status slice_range(vke_tensor *tensor, int axis, struct range range, vke_tensor **view)
{
    bool is_open = range.bound == RANGE_OPEN;
    if (range.step == -1 && !is_open && range.start >= 0 && range.end < 0)
        range.step = 1;
    bool ascends = range.step > 0;
    int64_t stop = range.end;
    bool includes_end = range.bound == RANGE_INCLUSIVE;
    if (is_open || (includes_end && range.end == (ascends ? -1 : 0)))
        stop = ascends ? INT64_MAX : INT64_MIN;
    else if (includes_end && __builtin_add_overflow(range.end, ascends ? 1 : -1, &stop))
        stop = range.end;
    return vke_slice(tensor, axis, range.start, stop, range.step, view);
}

static bool run_slice(struct call *call, struct value *result)
{
    const struct value *parts = &call->request->arguments;
    const struct value *flag = call_flag(call, "axis");
    vke_tensor *tensor = NULL;
    TRY(input_operand(call, &tensor));
    int rank = vke_tensor_rank(tensor);
    int64_t axis = flag ? axis_from(flag->integer) : 0;
    axis += axis < 0 ? rank : 0;
    if (axis < 0 || axis + parts->count > rank)
        return refuse(call, call->head, "Invalid axis",
                      "the parts to take reach beyond the %d axes of the matrix", rank);
    for (uint32_t index = 0; index < parts->count; index++) {
        const struct value *part = &parts->items[index];
        vke_tensor *source = tensor;
        if (part->kind == VALUE_INT)
            TRY(keep(call, vke_select(source, (int)axis, part->integer, &tensor), &tensor));
        else if (part->kind == VALUE_RANGE)
            TRY(keep(call, slice_range(source, (int)axis++, *part->range, &tensor), &tensor));
        else if (part->kind == VALUE_NOTHING)
            axis++;
        else
            return refuse(call, part->span, "Invalid argument",
                          "expected an int, a range of ints or null");
    }
    return give_matrix(call, tensor, result);
}

static bool run_concat(struct call *call, struct value *result)
{
    struct operands operands;
    vke_tensor *made = NULL;
    TRY(gather_operands(call, 0, &operands));
    vke_status status = vke_concat(operands.count, operands.tensors, axis_flag(call, 0), &made);
    return give_made(call, status, &made, result);
}

static bool run_roll(struct call *call, struct value *result)
{
    const struct value *flag = call_flag(call, "axis");
    struct shape shifts;
    struct shape given = {1};
    vke_tensor *tensor = NULL;
    TRY(shape_from(call, &call->request->arguments.items[0], &shifts));
    TRY((!flag || shape_from(call, flag, &given)) && input_operand(call, &tensor));
    if (shifts.rank != given.rank)
        return refuse(call, call->head, "Invalid argument",
                      "give one --axis for each shift: there are %d shifts", shifts.rank);
    int axes[VKE_MAX_RANK];
    for (int index = 0; index < given.rank; index++)
        axes[index] = axis_from(given.extents[index]);

    vke_tensor *source = tensor;
    vke_tensor *rolled = NULL;
    vke_tensor *made = NULL;
    TRY(flag || flatten(call, tensor, &source));
    TRY(keep(call, vke_roll(source, shifts.rank, shifts.extents, axes, &rolled), &rolled));
    vke_status status =
        vke_reshape(rolled, vke_tensor_rank(tensor), vke_tensor_shape(tensor), &made);
    return give_made(call, status, &made, result);
}

static bool run_meshgrid(struct call *call, struct value *result)
{
    const struct value *indexing = call_flag(call, "indexing");
    bool is_ij = indexing && strcmp(indexing->text, "ij") == 0;
    if (indexing && !is_ij && strcmp(indexing->text, "xy") != 0)
        return refuse(call, indexing->span, "Invalid argument", "expected xy or ij");
    struct operands vectors;
    vke_tensor **grids = NULL;
    TRY(gather_operands(call, 0, &vectors));
    TRY(CALL_NEW(call, grids, vectors.count) && call_list(call, vectors.count, result));
    TRY(succeeded(call, vke_meshgrid(vectors.count, vectors.tensors,
                                     is_ij ? VKE_GRID_IJ : VKE_GRID_XY, grids)));
    int given = 0;
    for (int index = 0; index < vectors.count; index++) {
        given += given == index && give_matrix(call, grids[index], &result->items[index]);
        vke_tensor_release(grids[index]);
    }
    for (int index = 0; index < given && given < vectors.count; index++)
        drop_matrix(&result->items[index]);
    return given == vectors.count;
}

const struct command block_commands[] = {
    {.name = "vulkan matrix slice",
     .description = "Take a part of a matrix, without a copy.",
     .details = "Each axis in turn gets a range, null for all of it, or an int for one position, "
                "which removes the axis.\nNegative positions count from the end.",
     .search_terms = "index range select crop submatrix reverse flip",
     .output = TYPE_CUSTOM,
     .parameters = {{REST, "parts", TYPE_ANY, "What to take of each axis"},
                    {FLAG, "axis", TYPE_INT, "The axis to start at (default 0)", 'a'}},
     .examples = {{"The last two columns",
                   "[[1 2 3] [4 5 6]] | vulkan matrix slice null 1.. | vulkan matrix into-nu",
                   "[[2.0 3.0] [5.0 6.0]]"},
                  {"Every other element of the last row",
                   "[[1 2 3] [4 5 6]] | vulkan matrix slice (-1) 0..2.. | vulkan matrix into-nu",
                   "[4.0 6.0]"},
                  {"Backwards", "[1 2 3] | vulkan matrix slice 2..0 | vulkan matrix into-nu",
                   "[3.0 2.0 1.0]"}},
     .run = run_slice},
    {.name = "vulkan matrix concat",
     .description = "Join matrices along an axis.",
     .search_terms = "concatenate append stack hstack vstack cat",
     .output = TYPE_CUSTOM,
     .parameters = {{REST, "operands", TYPE_ANY, "The matrices that follow the input"},
                    {FLAG, "axis", TYPE_INT, "The axis to join along (default 0)", 'a'}},
     .examples = {{"Side by side",
                   "[[1] [2]] | vulkan matrix concat [[3] [4]] --axis 1 | vulkan matrix into-nu",
                   "[[1.0 3.0] [2.0 4.0]]"}},
     .run = run_concat},
    {.name = "vulkan matrix roll",
     .description = "Shift the elements, those past the end coming back at the start.",
     .search_terms = "rotate shift cycle",
     .output = TYPE_CUSTOM,
     .parameters = {{REQUIRED, "shift", TYPE_ANY, "By how many places, or a list of such"},
                    {FLAG, "axis", TYPE_ANY,
                     "The axis, or one for each shift (default: all elements in row-major order)",
                     'a'}},
     .examples = {{"One place to the right",
                   "[[1 2 3] [4 5 6]] | vulkan matrix roll 1 --axis 1 | vulkan matrix into-nu",
                   "[[3.0 1.0 2.0] [6.0 4.0 5.0]]"}},
     .run = run_roll},
    {.name = "vulkan matrix meshgrid",
     .description = "Make a list of coordinate grids, one for each vector.",
     .search_terms = "grid coordinates cartesian",
     .output = TYPE_LIST,
     .parameters = {{REST, "vectors", TYPE_ANY, "The coordinates along each axis"},
                    {FLAG, "indexing", TYPE_STRING,
                     "xy (the default): the first vector runs along a row; ij: down a column"},
                    DEVICE_FLAG,
                    DTYPE_FLAG},
     .examples = {{"The x and y of each point",
                   "vulkan matrix meshgrid [1 2] [8 9] | each { vulkan matrix into-nu }",
                   "[[[1.0 2.0] [1.0 2.0]] [[8.0 8.0] [9.0 9.0]]]"}},
     .run = run_meshgrid},
    {0},
};
