#include "commands/operands.h"

#include "commands/cell.h"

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

// Flags come first, so that a resident operand that contradicts them is an error.
static bool place_like(struct call *call, struct nested *const plain[], struct operands *operands)
{
    const struct value *dtype = call_flag(call, "dtype");
    struct placement *placement = &operands->placement;
    for (int index = 0; index < operands->count; index++)
        if (!plain[index])
            placement->dtype =
                promoted(placement->dtype, vke_tensor_dtype(operands->tensors[index]));
    for (int index = 0; index < operands->count; index++)
        if (plain[index])
            placement->dtype = dtype_beside(plain[index], placement->dtype);
    TRY(!call_flag(call, "device") || choose_device(call, &placement->device));
    return !dtype || dtype_from(call, dtype, &placement->dtype);
}

static bool resolve(struct call *call, const struct value *values, struct operands *operands)
{
    vke_tensor **tensors = NULL;
    struct nested **plain = NULL;
    const vke_tensor *resident = NULL;
    TRY(CALL_NEW(call, tensors, operands->count) && CALL_NEW(call, plain, operands->count));
    for (int index = 0; index < operands->count; index++) {
        if (values[index].kind == VALUE_CUSTOM) {
            TRY(find_matrix(call, &values[index], &tensors[index]));
            resident = resident ? resident : tensors[index];
        } else {
            TRY(CALL_NEW(call, plain[index], 1));
            plain[index]->value = &values[index];
            TRY(nested_measure(call, plain[index]));
        }
    }
    operands->tensors = tensors;
    if (resident)
        operands->placement = placement_of(resident);
    TRY(resident ? place_like(call, plain, operands)
                 : choose_placement(call, &operands->placement));
    for (int index = 0; index < operands->count && !resident; index++)
        allow_for_complex(call, plain[index], &operands->placement.dtype);
    for (int index = 0; index < operands->count; index++) {
        struct source_span span = values[index].span;
        if (plain[index])
            TRY(upload(call, plain[index], operands->placement, &tensors[index]));
        else if (call_flag(call, "dtype"))
            TRY(check_placement(call, span, tensors[index], operands->placement));
        else
            TRY(check_device(call, span, tensors[index], operands->placement.device));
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
    TRY(resolve(call, value, &operands));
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
    return resolve(call, values, operands);
}

static bool read_dtypes(struct call *call, struct shapes *shapes)
{
    const struct value *flag = call_flag(call, "dtypes");
    TRY(CALL_NEW(call, shapes->dtypes, shapes->count));
    TRY(flag ? choose_device(call, &shapes->placement.device)
             : choose_placement(call, &shapes->placement));
    if (flag && (flag->count != (uint32_t)shapes->count || call_flag(call, "dtype")))
        return refuse(call, flag->span, "Invalid argument",
                      "expected a dtype for each of the %d shapes, and no --dtype", shapes->count);
    for (int operand = 0; operand < shapes->count; operand++) {
        shapes->dtypes[operand] = shapes->placement.dtype;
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
