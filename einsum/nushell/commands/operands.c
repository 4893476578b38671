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

static bool check_placement(struct call *call, struct source_span span, const vke_tensor *tensor,
                            struct placement placement)
{
    if (vke_tensor_device(tensor) != placement.device)
        return refuse(call, span, "Device mismatch", "this is on device %s, but %s is expected",
                      device_selector(tensor), vke_device_get_info(placement.device)->selector) ||
               advise(call, "move it with `vulkan matrix from-nu --device %s`",
                      vke_device_get_info(placement.device)->selector);
    if (vke_tensor_dtype(tensor) != placement.dtype)
        return refuse(call, span, "Dtype mismatch", "this has dtype %s, but %s is expected",
                      vke_dtype_name(vke_tensor_dtype(tensor)), vke_dtype_name(placement.dtype)) ||
               advise(call, "operands share one dtype: convert it with `vulkan matrix cast %s`",
                      vke_dtype_name(placement.dtype));
    return true;
}

// Flags come first, so that a resident operand that contradicts them is an error.
static bool place_like(struct call *call, const vke_tensor *resident, struct placement *placement)
{
    const struct value *dtype = call_flag(call, "dtype");
    *placement = placement_of(resident);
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
    TRY(resident ? place_like(call, resident, &operands->placement)
                 : choose_placement(call, &operands->placement));
    for (int index = 0; index < operands->count && !resident; index++)
        allow_for_complex(call, plain[index], &operands->placement.dtype);
    for (int index = 0; index < operands->count; index++)
        TRY(plain[index]
                ? upload(call, plain[index], operands->placement, &tensors[index])
                : check_placement(call, values[index].span, tensors[index], operands->placement));
    operands->tensors = tensors;
    return true;
}

bool require_input(struct call *call, const struct value **input)
{
    TRY(call_input(call, input));
    return *input || refuse(call, call->head, "Pipeline empty", "no input value was piped in");
}

bool input_operand(struct call *call, vke_tensor **tensor)
{
    const struct value *input = NULL;
    struct operands operands = {1};
    TRY(require_input(call, &input) && resolve(call, input, &operands));
    *tensor = operands.tensors[0];
    return true;
}

bool operand_beside(struct call *call, const struct value *value, const vke_tensor *partner,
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

bool shapes_from_flag(struct call *call, const struct value *flag, int **ranks, int64_t ***shapes)
{
    if (call_argument(call, 1) || call->request->input.kind == VALUE_CUSTOM)
        return refuse(call, flag->span, "Invalid argument", "give operands or --shapes, not both");
    TRY(CALL_NEW(call, *ranks, flag->count) && CALL_NEW(call, *shapes, flag->count));
    for (uint32_t operand = 0; operand < flag->count; operand++) {
        const struct value *shape = &flag->items[operand];
        bool is_shape = shape->kind == VALUE_LIST;
        TRY(CALL_NEW(call, (*shapes)[operand], shape->count));
        for (uint32_t axis = 0; is_shape && axis < shape->count; axis++) {
            is_shape = shape->items[axis].kind == VALUE_INT;
            (*shapes)[operand][axis] = shape->items[axis].integer;
        }
        if (!is_shape)
            return refuse(call, shape->span, "Invalid argument",
                          "expected a list of ints for each operand, as in [[2 3] [3 4]]");
        (*ranks)[operand] = (int)shape->count;
    }
    return true;
}

bool operands_from_shapes(struct call *call, const struct value *flag, struct operands *operands)
{
    int *ranks = NULL;
    int64_t **shapes = NULL;
    operands->count = (int)flag->count;
    TRY(shapes_from_flag(call, flag, &ranks, &shapes));
    TRY(choose_placement(call, &operands->placement));
    TRY(CALL_NEW(call, operands->tensors, operands->count));
    for (int index = 0; index < operands->count; index++) {
        vke_tensor **tensor = &operands->tensors[index];
        TRY(keep(call,
                 vke_zeros(operands->placement.device, operands->placement.dtype, ranks[index],
                           shapes[index], tensor),
                 tensor));
    }
    return true;
}
