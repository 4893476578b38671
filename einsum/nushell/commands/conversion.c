// Between Nushell's values and matrices, and between dtypes.
#include "commands/commands.h"
#include "commands/labels.h"
#include "commands/operands.h"

#include <inttypes.h>

static bool apply_shape(struct call *call, const struct value *list, vke_tensor **tensor)
{
    struct shape shape;
    vke_tensor *source = *tensor;
    return !list || (shape_from(call, list, &shape) &&
                     keep(call, vke_reshape(source, shape.rank, shape.extents, tensor), tensor));
}

static bool convert_resident(struct call *call, const struct value *input, vke_tensor **tensor)
{
    const struct value *name = call_flag(call, "dtype");
    vke_device *device = NULL;
    TRY(find_matrix(call, input, tensor));
    vke_dtype dtype = vke_tensor_dtype(*tensor);
    TRY(!name || dtype_from(call, name, &dtype));
    TRY(cast_if_needed(call, dtype, tensor));
    return !call_flag(call, "device") ||
           (choose_device(call, &device) && move_to(call, device, tensor));
}

static bool choose_empty_rows(struct call *call, enum empty_rows *choice)
{
    bool skips = call_switch(call, "skip-empty-rows");
    bool keeps = call_switch(call, "keep-empty-rows");
    if (skips && keeps)
        return refuse(call, call_flag(call, "keep-empty-rows")->span, "Invalid argument",
                      "give --skip-empty-rows or --keep-empty-rows, not both");
    if (skips || keeps)
        *choice = skips ? EMPTY_ROWS_SKIPPED : EMPTY_ROWS_KEPT;
    return true;
}

static struct nested nested_from_flags(const struct call *call, const struct value *input)
{
    return (struct nested){input, call_flag(call, "fill"), .missing = call_flag(call, "missing"),
                           .has_decimal_comma = call_switch(call, "decimal-comma"),
                           .leaves_out_text = call_switch(call, "numeric")};
}

static bool convert_plain(struct call *call, const struct value *input, const struct value *dtype,
                          vke_tensor **tensor)
{
    struct nested nested = nested_from_flags(call, input);
    struct placement placement;
    TRY(choose_empty_rows(call, &nested.empty_rows) && nested_measure(call, &nested));
    if (dtype && dtype->kind == VALUE_STRING && !call_flag(call, "dtype")) {
        TRY(choose_device(call, &placement.device) && dtype_from(call, dtype, &placement.dtype));
    } else {
        TRY(choose_placement(call, &placement));
        allow_for_complex(call, &nested, &placement.dtype);
    }
    return upload(call, &nested, placement, tensor);
}

// The record that a matrix is shown and saved as.
static bool convert_saved(struct call *call, const struct value *record, vke_tensor **tensor)
{
    const struct value *data = value_field(record, "data");
    if (!data)
        return refuse(call, record->span, "No data", "this record has a shape but no `data`") ||
               advise(call, "a large matrix is saved without its elements, unless through "
                            "`vulkan matrix into-nu` or `vulkan matrix to-npy`");
    return convert_plain(call, data, value_field(record, "dtype"), tensor) &&
           apply_shape(call, value_field(record, "shape"), tensor);
}

static bool run_from_nu(struct call *call, struct value *result)
{
    const struct value *input = NULL;
    vke_tensor *tensor = NULL;
    TRY(require_input(call, &input));
    if (input->kind == VALUE_CUSTOM)
        TRY(convert_resident(call, input, &tensor));
    else if (value_field(input, "shape"))
        TRY(convert_saved(call, input, &tensor));
    else
        TRY(convert_plain(call, input, NULL, &tensor));
    return apply_shape(call, call_flag(call, "shape"), &tensor) &&
           give_matrix(call, tensor, result);
}

static bool run_numeric_columns(struct call *call, struct value *result)
{
    const struct value *input = NULL;
    TRY(require_input(call, &input));
    struct nested nested = nested_from_flags(call, input);
    nested.leaves_out_text = true;
    TRY(nested_measure_shape(call, &nested));
    if (!nested.header || nested.shape.rank != 2)
        return refuse(call, input->span, "Invalid input", "expected a table with rows");
    TRY(call_list(call, nested.shape.extents[1], result));
    struct value *next = result->items;
    for (uint32_t index = 0; index < nested.header->count; index++)
        if (!nested.is_ignored[index])
            *next++ = value_string(nested.header->fields[index].name);
    return true;
}

static bool check_columns(struct call *call, const struct value *names, int64_t count)
{
    if (names->count != count)
        return refuse(call, names->span, "Size mismatch", "%u names for %" PRId64 " columns",
                      names->count, count);
    for (uint32_t index = 0; index < names->count; index++) {
        TRY(call_goes_on(call));
        for (uint32_t earlier = 0; earlier < index; earlier++)
            if (strcmp(names->items[index].text, names->items[earlier].text) == 0)
                return refuse(call, names->items[index].span, "Duplicate column",
                              "'%s' is named twice", names->items[index].text);
    }
    return true;
}

static bool run_into_nu(struct call *call, struct value *result)
{
    const struct value *names = call_flag(call, "columns"), *labels = call_flag(call, "labels");
    vke_tensor *tensor = NULL;
    struct array *array = NULL;
    TRY(input_operand(call, &tensor));
    vke_tensor *given = tensor;
    if (labels && vke_tensor_rank(given) == 1)
        TRY(keep(call, vke_unsqueeze(given, 1, &tensor), &tensor));
    int rank = vke_tensor_rank(tensor);
    TRY(!names || check_columns(call, names, rank > 0 ? vke_tensor_shape(tensor)[rank - 1] : 0));
    TRY(download_array(call, tensor, &array));
    array->has_records = names || labels || call_switch(call, "as-records");
    array->columns = names ? names->items : NULL;
    TRY(!labels || attach_labels(call, labels, array));
    *result = (struct value){VALUE_ARRAY, .array = array};
    return true;
}

static bool run_cast(struct call *call, struct value *result)
{
    vke_tensor *tensor = NULL;
    vke_tensor *cast = NULL;
    vke_dtype dtype = VKE_F64;
    TRY(dtype_from(call, call_argument(call, 0), &dtype) && input_operand(call, &tensor));
    return give_made(call, vke_cast(tensor, dtype, &cast), &cast, result);
}

#define CELL_FLAGS                                                                                 \
    {FLAG, "missing", TYPE_LIST, "Texts and numbers that count as empty cells, such as [NA '-']"}, \
    {                                                                                              \
        FLAG, "decimal-comma", TYPE_NOTHING, "Read text such as 1.250,5 as 1250.5"                 \
    }

const struct command conversion_commands[] = {
    {.name = "vulkan matrix from-nu",
     .description = "Put a number, nested lists or a table on a device.",
     .details = "A table's columns are those of its first row. Numbers may be written as text. "
                "Booleans are 1 and 0, durations nanoseconds, and file sizes bytes.\nAn "
                "empty cell is an error without --fill. Wholly empty rows are skipped, unless the "
                "table has one column.\nA complex number is a record {re, im}. A matrix is moved, "
                "cast or reshaped as the flags say.",
     .search_terms = "upload convert into csv table tensor asarray loadtxt genfromtxt to_numpy",
     .output = TYPE_CUSTOM,
     .parameters = {DEVICE_FLAG,
                    DTYPE_FLAG,
                    {FLAG, "shape", TYPE_INTS,
                     "The shape to give the elements, in row-major order"},
                    {FLAG, "fill", TYPE_NUMBER, "The number that empty cells stand for"},
                    {FLAG, "numeric", TYPE_NOTHING, "Leave out the columns that hold no numbers"},
                    CELL_FLAGS,
                    {FLAG, "skip-empty-rows", TYPE_NOTHING,
                     "Leave out wholly empty rows, even of one column or of a flat list"},
                    {FLAG, "keep-empty-rows", TYPE_NOTHING,
                     "Take wholly empty rows as empty cells, even of several columns"}},
     .examples =
         {{"From nested lists", "[[1 2 3] [4 5 6]] | vulkan matrix from-nu | get shape", "[2 3]"},
          {"From a table with an empty cell",
           "[[x y]; [1 ' 2.5'] [3 '']] | vulkan matrix from-nu --fill 0 | vulkan matrix "
           "into-nu",
           "[[1.0 2.5] [3.0 0.0]]"},
          {"From a table with names and missing values",
           "[[city rain]; [Oslo 763] [Lima NA]] | vulkan matrix from-nu --numeric --missing [NA] "
           "--fill 0 | get data",
           "[[763.0] [0.0]]"},
          {"From one column, without its empty cells",
           "[[x]; [5] [''] [7]] | vulkan matrix from-nu --skip-empty-rows | vulkan matrix into-nu",
           "[[5.0] [7.0]]"},
          {"With a dtype and a shape",
           "[1 2 3 4] | vulkan matrix from-nu --dtype i32 --shape [2 2] | vulkan matrix "
           "into-nu",
           "[[1 2] [3 4]]"}},
     .run = run_from_nu},
    {.name = "vulkan matrix numeric-columns",
     .description = "Name the columns of a table that `from-nu --numeric` takes.",
     .search_terms = "select_dtypes header names csv table",
     .output = TYPE_STRINGS,
     .parameters = {CELL_FLAGS},
     .examples = {{"All but the column of text",
                   "[[city rain sun]; [Oslo 763 1668]] | vulkan matrix numeric-columns",
                   "[rain sun]"}},
     .run = run_numeric_columns},
    {.name = "vulkan matrix into-nu",
     .description = "Fetch a matrix as lists that nest as its shape does.",
     .search_terms = "download convert export list table tolist dataframe",
     .parameters = {{FLAG, "as-records", TYPE_NOTHING,
                     "Make the last axis a record of col0, col1, ...", 'r'},
                    {FLAG, "columns", TYPE_STRINGS, "Make the last axis a record of these names"},
                    {FLAG, "labels", TYPE_LIST,
                     "Start each row with its label. A list becomes the column `label`, and a "
                     "table keeps its columns"}},
     .examples =
         {{"As lists", "vulkan matrix identity 2 | vulkan matrix into-nu", "[[1.0 0.0] [0.0 1.0]]"},
          {"As a table", "vulkan matrix identity 2 | vulkan matrix into-nu --columns [x y]",
           "[{x: 1.0 y: 0.0} {x: 0.0 y: 1.0}]"},
          {"With a column of labels",
           "[763 16] | vulkan matrix into-nu --columns [rain] --labels [[city]; [Oslo] [Lima]]",
           "[{city: Oslo rain: 763.0} {city: Lima rain: 16.0}]"}},
     .run = run_into_nu},
    {.name = "vulkan matrix cast",
     .description = "Convert a matrix to another dtype.",
     .details = "A cast to an integer truncates and saturates, and NaN gives 0. For the real part "
                "of a complex matrix, use `vulkan matrix map real`.",
     .search_terms = "astype dtype precision convert",
     .output = TYPE_CUSTOM,
     .parameters = {{REQUIRED, "dtype", TYPE_STRING,
                     "f16, bf16, f32, f64, u8, i8, i32, i64, c64 or c128",
                     .complete = complete_dtype}},
     .examples = {{"To integers", "[1.9 -2.5] | vulkan matrix cast i32 | vulkan matrix into-nu",
                   "[1 -2]"}},
     .run = run_cast},
    {0},
};
