// What Nushell asks of a matrix as a value: to be shown, indexed, compared, saved and dropped.
#include "commands/commands.h"
#include "commands/operands.h"

#include <inttypes.h>
#include <strings.h>

// A matrix of more numbers than this is not downloaded to be shown.
enum { MAX_SHOWN = 10000 };

static bool base_value(struct call *call, vke_tensor *tensor, struct value *result)
{
    struct value shape;
    struct field content = {"omitted", value_string("too large to show: use `vulkan matrix "
                                                    "into-nu` or `vulkan matrix to-npy`")};
    int64_t size = vke_tensor_size(tensor);
    if (size > 0 ? size <= MAX_SHOWN : count_values(tensor) <= MAX_SHOWN) {
        content.name = "data";
        TRY(download(call, tensor, &content.value));
    }
    TRY(shape_value(call, tensor, &shape));
    return CALL_RECORD(call, result, {"shape", shape},
                       {"dtype", value_string(vke_dtype_name(vke_tensor_dtype(tensor)))},
                       {"device", value_string(device_selector(tensor))}, content);
}

static bool follow_index(struct call *call, vke_tensor *tensor, struct value *result)
{
    const struct value *index = &call->request->operand;
    if (vke_tensor_rank(tensor) == 0)
        return refuse(call, index->span, "Data cannot be accessed with a cell path",
                      "matrix doesn't support cell paths");
    int64_t rows = vke_tensor_shape(tensor)[0];
    if (index->integer < 0 || index->integer >= rows)
        return refuse(call, index->span, "Row number too large",
                      "index too large (max: %" PRIu64 ")", (uint64_t)rows - 1) ||
               advise(call, "the shape is %s", tensor_shape_text(call, tensor));
    vke_tensor *row = NULL;
    return keep(call, vke_select(tensor, 0, index->integer, &row), &row) &&
           download(call, row, result);
}

static bool follow_column(struct call *call, vke_tensor *tensor, struct value *result)
{
    const struct value *column = &call->request->operand;
    struct value shape;
    TRY(shape_value(call, tensor, &shape));
    const struct field fields[] = {
        {"shape", shape},
        {"ndim", value_int(vke_tensor_rank(tensor))},
        {"size", value_int(vke_tensor_size(tensor))},
        {"dtype", value_string(vke_dtype_name(vke_tensor_dtype(tensor)))},
        {"device", value_string(device_selector(tensor))},
    };
    int (*compare)(const char *, const char *) = call->request->ignores_case ? strcasecmp : strcmp;
    for (size_t index = 0; index < sizeof fields / sizeof *fields; index++) {
        *result = fields[index].value;
        if (compare(fields[index].name, column->text) == 0)
            return true;
    }
    if (compare("data", column->text) == 0)
        return download(call, tensor, result);
    call_fail(call, column->span, call_print(call, "Cannot find column '%s'", column->text),
              "column '%s' is missing in one or more values", column->text);
    call_add_label(call, call->head, "value originates here");
    return advise(call, "a matrix has shape, ndim, size, dtype, device and data");
}

// Nushell does not say whether --force was given, so nothing is replaced.
static bool save(struct call *call, const vke_tensor *tensor)
{
    const struct value *path = &call->request->operand;
    const char *extension = strrchr(path->text, '.');
    if (!extension || strcmp(extension, ".npy") != 0)
        return refuse(call, path->span, "Cannot save a matrix", "expected a .npy file") ||
               advise(call, "for other formats, use `vulkan matrix into-nu` first");
    return succeeded(call, vke_npy_save(tensor, path->text, 0)) ||
           advise(call, "`save` never replaces a file; `vulkan matrix to-npy --force` does");
}

bool serve_value(struct call *call, struct value *result)
{
    const struct message *request = call->request;
    vke_tensor *tensor = NULL;
    vke_tensor *other = NULL;
    if (request->kind == MESSAGE_DROPPED) {
        drop_matrix(&request->input);
        return true;
    }
    TRY(find_matrix(call, &request->input, &tensor));
    if (request->kind == MESSAGE_BASE_VALUE)
        return base_value(call, tensor, result);
    if (request->kind == MESSAGE_OPERATOR)
        return serve_operator(call, tensor, result);
    if (request->kind == MESSAGE_ORDERING) {
        *result = value_bool(false);
        return request->operand.kind != VALUE_CUSTOM ||
               (find_matrix(call, &request->operand, &other) &&
                compare_equal(call, tensor, other, result));
    }
    if (request->operand.kind == VALUE_INT)
        return follow_index(call, tensor, result);
    if (request->operand.kind != VALUE_STRING)
        return refuse(call, call->head, "Unsupported call", "the call names no column or file");
    return request->kind == MESSAGE_SAVE ? save(call, tensor) : follow_column(call, tensor, result);
}
