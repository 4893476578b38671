// Elements as raw bytes, row-major and little-endian.
#include "commands/commands.h"
#include "commands/operands.h"

#include <inttypes.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "nothing here swaps bytes");

// The most that one value of the protocol holds.
#define MAX_BINARY_BYTES UINT32_MAX

// The bytes of the shape's known axes, and which axis is left to settle, or -1.
static bool measure(struct call *call, const struct shape *shape, vke_dtype dtype, size_t *bytes,
                    int *open_axis)
{
    *bytes = vke_dtype_size(dtype);
    *open_axis = -1;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->extents[axis] == -1 && *open_axis < 0)
            *open_axis = axis;
        else if (shape->extents[axis] < 0 ||
                 __builtin_mul_overflow(*bytes, shape->extents[axis], bytes))
            return refuse(call, call_flag(call, "shape")->span, "Invalid dimensions",
                          "expected sizes that fit in memory, of which one may be -1");
    }
    return true;
}

static bool run_from_binary(struct call *call, struct value *result)
{
    const struct value *name = call_flag(call, "dtype"), *extents = call_flag(call, "shape");
    struct shape shape = {1, {-1}};
    vke_dtype dtype = VKE_U8;
    vke_device *device = NULL;
    TRY((!name || dtype_from(call, name, &dtype)) &&
        (!extents || shape_from(call, extents, &shape)));
    size_t needed = 0, count = 0;
    int open_axis = -1;
    const void *bytes = NULL;
    TRY(measure(call, &shape, dtype, &needed, &open_axis) && choose_device(call, &device));
    size_t most = open_axis < 0 ? needed : vke_device_get_info(device)->memory_bytes;
    TRY(call_input_bytes(call, most, &bytes, &count));

    struct source_span span = extents ? extents->span : call->head;
    if (count > most && open_axis >= 0)
        return refuse(call, span, "Out of memory", "more bytes came than the device holds");
    if (open_axis < 0 && count != needed)
        return refuse(call, span, "Size mismatch", "%s of shape %s takes %zu bytes, but %s came",
                      vke_dtype_name(dtype), shape_text(call, shape.rank, shape.extents), needed,
                      count > needed ? "more" : call_print(call, "only %zu", count)) ||
               advise(call, "a size of -1 stands for what is left; `bytes at` cuts a header off");
    if (open_axis >= 0 && (needed == 0 || count % needed != 0))
        return refuse(call, span, "Size mismatch",
                      "%zu bytes are not a whole number of %s of %zu bytes", count,
                      shape.rank > 1 ? "parts" : "elements", needed);
    if (open_axis >= 0)
        shape.extents[open_axis] = (int64_t)(count / needed);
    vke_tensor *tensor = NULL;
    return give_made(call,
                     vke_tensor_from_host(device, dtype, shape.rank, shape.extents, bytes, &tensor),
                     &tensor, result);
}

static bool run_into_binary(struct call *call, struct value *result)
{
    vke_tensor *tensor = NULL;
    void *numbers = NULL;
    TRY(input_operand(call, &tensor));
    int64_t bytes = vke_tensor_size(tensor) * (int64_t)vke_dtype_size(vke_tensor_dtype(tensor));
    if (bytes > MAX_BINARY_BYTES)
        return refuse(call, call->head, "Beyond a limit",
                      "%" PRId64 " bytes are beyond the limit of 4 GiB for one value", bytes) ||
               advise(call, "take parts with `vulkan matrix slice`, or use `vulkan matrix to-npy`");
    TRY(read_numbers(call, tensor, &numbers));
    *result = (struct value){VALUE_BINARY, (uint32_t)bytes, .text = numbers};
    return true;
}

const struct command binary_commands[] = {
    {.name = "vulkan matrix from-binary",
     .description = "Take raw bytes as the elements of a matrix, row-major and little-endian.",
     .details = "The bytes may be a binary, a file from `open --raw`, or the output of a program.",
     .search_terms = "frombuffer fromfile raw bytes image pixels audio sound pcm",
     .output = TYPE_CUSTOM,
     .parameters = {{FLAG, "dtype", TYPE_STRING, "What the bytes hold; u8 by default",
                     .complete = complete_dtype},
                    {FLAG, "shape", TYPE_INTS,
                     "One size may be -1, for what is left. By default there is one axis"},
                    DEVICE_FLAG},
     .examples =
         {{"A tiny grey image",
           "0x[00 01 02 ff] | vulkan matrix from-binary --dtype u8 --shape [2 2] | get data",
           "[[0 1] [2 255]]"},
          {"Stereo sound of any length",
           "0x[0000803f 000000bf] | vulkan matrix from-binary --dtype f32 --shape [-1 2] | get "
           "data",
           "[[1.0 -0.5]]"}},
     .run = run_from_binary},
    {.name = "vulkan matrix into-binary",
     .description = "Fetch the elements of a matrix as raw bytes, row-major and little-endian.",
     .details = "They keep their dtype: `vulkan matrix cast` changes it first.",
     .search_terms = "tobytes tofile raw bytes image pixels audio sound pcm",
     .output = TYPE_BINARY,
     .examples = {{"Pixels, saturated to bytes",
                   "[65 66.5 300] | vulkan matrix cast u8 | vulkan matrix into-binary | $in == "
                   "0x[41 42 ff]",
                   "true"}},
     .run = run_into_binary},
    {0},
};
