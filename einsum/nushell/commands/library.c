#include "commands/library.h"

#include <inttypes.h>
#include <stdio.h>

// A longer spec is not repeated in an error.
enum { MAX_SHOWN_SPEC = 200 };

void explain_status(struct call *call, vke_status status)
{
    static const char *const titles[] = {
        [VKE_ERROR_ARGUMENT] = "Invalid argument",
        [VKE_ERROR_SPEC] = "Invalid spec",
        [VKE_ERROR_SHAPE] = "Shape mismatch",
        [VKE_ERROR_DTYPE] = "Unsuitable dtype",
        [VKE_ERROR_LIMIT] = "Beyond a limit",
        [VKE_ERROR_UNSUPPORTED] = "Unsupported",
        [VKE_ERROR_NO_DEVICE] = "No such device",
        [VKE_ERROR_MEMORY] = "Out of memory",
        [VKE_ERROR_DEVICE] = "Device error",
        [VKE_ERROR_FILE] = "File error",
        [VKE_ERROR_CANCELLED] = "Operation interrupted",
        [VKE_ERROR_INTERNAL] = "Internal error",
        [VKE_ERROR_INDEX] = "Index out of bounds",
    };
    bool has_title = (size_t)status < sizeof titles / sizeof *titles;
    // A position is left out: it would count in a spec that the command built, not the user.
    const char *message = vke_last_error();
    const char *position = strstr(message, " (at position ");
    int length = (int)(position ? (size_t)(position - message) : strlen(message));
    call_fail(call, call->head, has_title ? titles[status] : "Internal error", "%.*s", length,
              message);
    if (status == VKE_ERROR_DTYPE)
        call->failure.help = "`vulkan matrix cast` changes a matrix's dtype";
}

static void release_tensor(void *tensor)
{
    vke_tensor_release(tensor);
}

bool keep(struct call *call, vke_status status, vke_tensor **tensor)
{
    return succeeded(call, status) && call_defer(call, release_tensor, *tensor);
}

bool keep_all(struct call *call, int count, vke_tensor *tensors[])
{
    bool are_kept = true;
    for (int index = 0; index < count; index++)
        are_kept &= keep(call, VKE_OK, &tensors[index]);
    return are_kept;
}

static size_t clamp_into(size_t position, size_t offset, size_t length)
{
    size_t within = position < offset ? 0 : position - offset;
    return within < length ? within : length;
}

bool spec_succeeded(struct call *call, vke_status status, const struct value *text, size_t offset)
{
    if (succeeded(call, status))
        return true;
    size_t start = 0;
    size_t end = 0;
    if (!vke_last_error_span(&start, &end))
        return false;
    if (offset == 0)
        call->failure.labels[0].text = call_print(call, "%s", vke_last_error());
    start = clamp_into(start, offset, text->count);
    end = clamp_into(end, offset, text->count);
    struct source_span span = text->span;
    // Positions carry over only where the source is the text itself between two quotes.
    if (span.end - span.start == text->count + 2)
        span = (struct source_span){span.start + 1 + (uint32_t)start,
                                    span.start + 1 + (uint32_t)(end > start ? end : start + 1)};
    else if (text->count <= MAX_SHOWN_SPEC)
        call->failure.help =
            call_print(call, "at the marks: %.*s>>%.*s<<%s", (int)start, text->text,
                       (int)(end - start), text->text + start, text->text + end);
    if (span.end > span.start)
        call->failure.labels[0].span = span;
    return false;
}

bool flatten(struct call *call, vke_tensor *tensor, vke_tensor **flat)
{
    return keep(call, vke_reshape(tensor, 1, &(int64_t){vke_tensor_size(tensor)}, flat), flat);
}

struct shape shape_of(const vke_tensor *tensor)
{
    struct shape shape = {vke_tensor_rank(tensor)};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.extents[axis] = vke_tensor_shape(tensor)[axis];
    return shape;
}

bool shapes_are_equal(const vke_tensor *left, const vke_tensor *right)
{
    struct shape first = shape_of(left);
    struct shape second = shape_of(right);
    return first.rank == second.rank &&
           memcmp(first.extents, second.extents, sizeof first.extents) == 0;
}

const char *shape_text(struct call *call, int rank, const int64_t *extents)
{
    const char *text = "";
    for (int axis = 0; axis < rank; axis++)
        text = call_print(call, "%s%s%" PRIu64, text, axis ? ", " : "", (uint64_t)extents[axis]);
    return call_print(call, "[%s]", text);
}

const char *tensor_shape_text(struct call *call, const vke_tensor *tensor)
{
    return shape_text(call, vke_tensor_rank(tensor), vke_tensor_shape(tensor));
}

bool shape_value(struct call *call, const vke_tensor *tensor, struct value *list)
{
    TRY(call_list(call, vke_tensor_rank(tensor), list));
    for (uint32_t axis = 0; axis < list->count; axis++)
        list->items[axis] = value_int(vke_tensor_shape(tensor)[axis]);
    return true;
}

bool shape_from(struct call *call, const struct value *value, struct shape *shape)
{
    bool is_list = value->kind == VALUE_LIST;
    const struct value *items = is_list ? value->items : value;
    uint32_t count = is_list ? value->count : 1;
    if (count > VKE_MAX_RANK)
        return refuse(call, value->span, "Beyond a limit", "%u axes are beyond the limit of %d",
                      count, VKE_MAX_RANK);
    *shape = (struct shape){(int)count};
    for (uint32_t axis = 0; axis < count; axis++) {
        if (items[axis].kind != VALUE_INT)
            return refuse(call, items[axis].span, "Invalid argument",
                          "expected an int or a list of ints");
        shape->extents[axis] = items[axis].integer;
    }
    return true;
}

bool shape_from_arguments(struct call *call, int first, struct shape *shape)
{
    const struct value *arguments = &call->request->arguments;
    TRY(shape_from(call, arguments, shape));
    for (int axis = first; axis < shape->rank; axis++)
        if (shape->extents[axis] <= 0)
            return refuse(call, arguments->items[axis].span, "Invalid dimensions",
                          "dimensions must be positive integers");
    return true;
}

int axis_from(int64_t number)
{
    if (number < -INT_MAX)
        return -INT_MAX;
    return number > INT_MAX ? INT_MAX : (int)number;
}

int axis_flag(const struct call *call, int otherwise)
{
    const struct value *flag = call_flag(call, "axis");
    return flag ? axis_from(flag->integer) : otherwise;
}

bool dtype_from(struct call *call, const struct value *name, vke_dtype *dtype)
{
    return vke_dtype_from_name(name->text, dtype) == VKE_OK ||
           refuse(call, name->span, "Invalid dtype", "%s", vke_last_error());
}

bool dtype_is_integer(vke_dtype dtype)
{
    return dtype == VKE_I32 || dtype == VKE_I64 || dtype_is_byte(dtype);
}

bool dtype_is_byte(vke_dtype dtype)
{
    return dtype == VKE_U8 || dtype == VKE_I8;
}

bool dtype_is_complex(vke_dtype dtype)
{
    return dtype == VKE_C64 || dtype == VKE_C128;
}
