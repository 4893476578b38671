#include "commands/operands.h"

#include "commands/cell.h"
#include "commands/totals.h"

#include <stdlib.h>

bool is_operand(const struct value *value)
{
    return value->kind == VALUE_CUSTOM || value->kind == VALUE_LIST ||
           number_from(value, &(vke_scalar){0});
}

void allow_for_complex(const struct call *call, const struct nested *nested, vke_dtype *dtype)
{
    if (nested->has_complex && !call_flag(call, "dtype") && !dtype_is_complex(*dtype))
        *dtype = vke_dtype_size(*dtype) == sizeof(double) ? VKE_C128 : VKE_C64;
}

static bool check_device(struct call *call, struct source_span span, const vke_tensor *tensor,
                         const vke_device *device)
{
    const char *selector = vke_device_get_info(device)->selector;
    return vke_tensor_device(tensor) == device ||
           refuse(call, span, "Device mismatch", "this is on device %s, but %s is expected",
                  device_selector(tensor), selector) ||
           advise(call, "move it with `vulkan matrix from-nu --device %s`", selector);
}

static bool check_placement(struct call *call, struct source_span span, const vke_tensor *tensor,
                            struct placement placement)
{
    TRY(check_device(call, span, tensor, placement.device));
    return vke_tensor_dtype(tensor) == placement.dtype ||
           refuse(call, span, "Dtype mismatch", "this has dtype %s, but %s is expected",
                  vke_dtype_name(vke_tensor_dtype(tensor)), vke_dtype_name(placement.dtype)) ||
           advise(call, "convert it with `vulkan matrix cast %s`", vke_dtype_name(placement.dtype));
}

static vke_dtype promoted(vke_dtype left, vke_dtype right)
{
    (void)vke_dtype_promote(left, right, &left); // both are dtypes
    return left;
}

// Plain numbers take the dtype of the matrices beside them, as far as that holds their kind.
static vke_dtype dtype_beside(const struct nested *nested, vke_dtype dtype)
{
    if (dtype_is_integer(dtype) && (nested->has_fractions || nested->has_complex))
        dtype = VKE_F64;
    if (dtype_is_byte(dtype) &&
        !(dtype_holds(dtype, nested->least) && dtype_holds(dtype, nested->greatest)))
        dtype = VKE_I64;
    return nested->has_complex ? promoted(dtype, VKE_C64) : dtype;
}

// Marks the operands that a spec, which may be null, names as in @b or @a1. Nothing else in a spec
// has an '@', and the library refuses a name that is no operand's.
static bool find_indices(struct call *call, const struct value *spec, int count, bool **are_indices)
{
    TRY(CALL_NEW(call, *are_indices, count));
    const char *name = spec ? spec->text : "";
    while ((name = strchr(name, '@'))) {
        name += 1 + strspn(name + 1, " \t\r\n");
        bool is_numbered = name[0] == 'a' && name[1] >= '0' && name[1] <= '9';
        long operand = is_numbered ? strtol(name + 1, NULL, 10) : name[0] - 'a';
        if (operand >= 0 && operand < count)
            (*are_indices)[operand] = true;
    }
    return true;
}

// Flags come first, so that a resident operand that contradicts them is an error.
static bool place_like(struct call *call, struct nested *const plain[], const bool are_indices[],
                       struct operands *operands)
{
    const struct value *dtype = call_flag(call, "dtype");
    struct placement *placement = &operands->placement;
    for (int index = 0; index < operands->count; index++)
        if (!plain[index] && !are_indices[index])
            placement->dtype =
                promoted(placement->dtype, vke_tensor_dtype(operands->tensors[index]));
    for (int index = 0; index < operands->count; index++)
        if (plain[index] && !are_indices[index])
            placement->dtype = dtype_beside(plain[index], placement->dtype);
    TRY(!call_flag(call, "device") || choose_device(call, &placement->device));
    return !dtype || dtype_from(call, dtype, &placement->dtype);
}

// A resident index settles the device, but the dtype only where there are indices alone.
static bool place_operands(struct call *call, struct nested *const plain[],
                           const bool are_indices[], struct operands *operands)
{
    const vke_tensor *resident = NULL, *resident_index = NULL;
    bool has_values = false;
    for (int index = operands->count - 1; index >= 0; index--) {
        if (!plain[index])
            *(are_indices[index] ? &resident_index : &resident) = operands->tensors[index];
        has_values |= !are_indices[index];
    }
    if (resident || (resident_index && !has_values)) {
        operands->placement = placement_of(resident ? resident : resident_index);
        return place_like(call, plain, are_indices, operands);
    }
    TRY(choose_placement(call, &operands->placement));
    if (resident_index && !call_flag(call, "device"))
        operands->placement.device = vke_tensor_device(resident_index);
    for (int index = 0; index < operands->count; index++)
        if (plain[index])
            allow_for_complex(call, plain[index], &operands->placement.dtype);
    return true;
}

static bool resolve(struct call *call, const struct value *spec, const struct value *values,
                    struct operands *operands)
{
    vke_tensor **tensors = NULL;
    struct nested **plain = NULL;
    bool *are_indices = NULL;
    TRY(CALL_NEW(call, tensors, operands->count) && CALL_NEW(call, plain, operands->count));
    for (int index = 0; index < operands->count; index++) {
        if (values[index].kind == VALUE_CUSTOM) {
            TRY(find_matrix(call, &values[index], &tensors[index]));
        } else {
            TRY(CALL_NEW(call, plain[index], 1));
            plain[index]->value = &values[index];
            TRY(nested_measure(call, plain[index]));
        }
    }
    operands->tensors = tensors;
    TRY(find_indices(call, spec, operands->count, &are_indices) &&
        place_operands(call, plain, are_indices, operands));
    for (int index = 0; index < operands->count; index++) {
        struct source_span span = values[index].span;
        struct placement placement = operands->placement;
        if (are_indices[index])
            placement.dtype = widest_integer(placement.device);
        if (plain[index])
            TRY(upload(call, plain[index], placement, &tensors[index]));
        else if (call_flag(call, "dtype") && !are_indices[index])
            TRY(check_placement(call, span, tensors[index], placement));
        else
            TRY(check_device(call, span, tensors[index], placement.device));
    }
    return true;
}

bool require_input(struct call *call, const struct value **input)
{
    TRY(call_input(call, input));
    return *input || refuse(call, call->head, "Pipeline empty", "no input value was piped in");
}

bool operand_from(struct call *call, const struct value *value, vke_tensor **tensor)
{
    struct operands operands = {1};
    TRY(resolve(call, NULL, value, &operands));
    *tensor = operands.tensors[0];
    return true;
}

bool input_operand(struct call *call, vke_tensor **tensor)
{
    const struct value *input = NULL;
    return require_input(call, &input) && operand_from(call, input, tensor);
}

bool input_along_axis(struct call *call, vke_tensor **tensor, int *axis)
{
    *axis = axis_flag(call, 0);
    return input_operand(call, tensor) &&
           (call_flag(call, "axis") || flatten(call, *tensor, tensor));
}

bool operand_beside(struct call *call, const struct value *value, const vke_tensor *partner,
                    vke_tensor **tensor)
{
    struct placement placement = placement_of(partner);
    if (value->kind == VALUE_CUSTOM)
        return find_matrix(call, value, tensor) &&
               check_device(call, value->span, *tensor, placement.device);
    struct nested nested = {value};
    TRY(nested_measure(call, &nested));
    placement.dtype = dtype_beside(&nested, placement.dtype);
    return upload(call, &nested, placement, tensor);
}

bool operand_like(struct call *call, const struct value *value, const vke_tensor *partner,
                  vke_tensor **tensor)
{
    if (value->kind == VALUE_CUSTOM)
        return find_matrix(call, value, tensor) &&
               check_placement(call, value->span, *tensor, placement_of(partner));
    struct nested nested = {value};
    return nested_measure(call, &nested) && upload(call, &nested, placement_of(partner), tensor);
}

bool gather_operands(struct call *call, uint32_t first, struct operands *operands)
{
    const struct value *arguments = &call->request->arguments;
    const struct value *piped = NULL;
    TRY(call_input(call, &piped));
    uint32_t piped_count = piped != NULL;
    if (piped && piped->kind == VALUE_LIST && piped->count > 0 &&
        piped->items[0].kind == VALUE_CUSTOM) {
        piped_count = piped->count;
        piped = piped->items;
    }
    struct value *values = NULL;
    TRY(CALL_NEW(call, values, (size_t)piped_count + arguments->count));
    *operands = (struct operands){0};
    for (uint32_t index = 0; index < piped_count; index++)
        values[operands->count++] = piped[index];
    for (uint32_t index = first; index < arguments->count; index++)
        values[operands->count++] = arguments->items[index];
    return resolve(call, first > 0 ? call_argument(call, 0) : NULL, values, operands);
}

static bool read_dtypes(struct call *call, struct shapes *shapes)
{
    const struct value *flag = call_flag(call, "dtypes");
    bool *are_indices = NULL;
    TRY(CALL_NEW(call, shapes->dtypes, shapes->count) &&
        find_indices(call, call_argument(call, 0), shapes->count, &are_indices));
    TRY(flag ? choose_device(call, &shapes->placement.device)
             : choose_placement(call, &shapes->placement));
    if (flag && (flag->count != (uint32_t)shapes->count || call_flag(call, "dtype")))
        return refuse(call, flag->span, "Invalid argument",
                      "expected a dtype for each of the %d shapes, and no --dtype", shapes->count);
    for (int operand = 0; operand < shapes->count; operand++) {
        shapes->dtypes[operand] = are_indices[operand] ? widest_integer(shapes->placement.device)
                                                       : shapes->placement.dtype;
        if (flag && flag->items[operand].kind != VALUE_STRING)
            return refuse(call, flag->items[operand].span, "Invalid dtype",
                          "expected the name of a dtype, as in [f16 f32]");
        TRY(!flag || dtype_from(call, &flag->items[operand], &shapes->dtypes[operand]));
    }
    return true;
}

bool shapes_from_flag(struct call *call, const struct value *flag, struct shapes *shapes)
{
    if (call_argument(call, 1) || call->request->input.kind == VALUE_CUSTOM)
        return refuse(call, flag->span, "Invalid argument", "give operands or --shapes, not both");
    *shapes = (struct shapes){(int)flag->count, .placement.dtype = VKE_F32};
    TRY(CALL_NEW(call, shapes->ranks, flag->count) && CALL_NEW(call, shapes->extents, flag->count));
    for (uint32_t operand = 0; operand < flag->count; operand++) {
        const struct value *shape = &flag->items[operand];
        bool is_shape = shape->kind == VALUE_LIST;
        TRY(CALL_NEW(call, shapes->extents[operand], shape->count));
        for (uint32_t axis = 0; is_shape && axis < shape->count; axis++) {
            is_shape = shape->items[axis].kind == VALUE_INT;
            shapes->extents[operand][axis] = shape->items[axis].integer;
        }
        if (!is_shape)
            return refuse(call, shape->span, "Invalid argument",
                          "expected a list of ints for each operand, as in [[2 3] [3 4]]");
        shapes->ranks[operand] = (int)shape->count;
    }
    return read_dtypes(call, shapes);
}

bool operands_from_shapes(struct call *call, const struct value *flag, struct operands *operands)
{
    struct shapes shapes;
    TRY(shapes_from_flag(call, flag, &shapes));
    *operands = (struct operands){shapes.count, .placement = shapes.placement};
    TRY(CALL_NEW(call, operands->tensors, operands->count));
    for (int index = 0; index < operands->count; index++) {
        vke_tensor **tensor = &operands->tensors[index];
        TRY(keep(call,
                 vke_zeros(shapes.placement.device, shapes.dtypes[index], shapes.ranks[index],
                           shapes.extents[index], tensor),
                 tensor));
    }
    return true;
}
