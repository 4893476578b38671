// A matrix as text for people.
#include "commands/commands.h"
#include "commands/operands.h"
#include "display/display.h"

#include <stdlib.h>

static bool has_colours(struct call *call, bool *is_on)
{
    struct value answer;
    TRY(call_run(call, "config use-colors", &answer));
    *is_on = answer.kind == VALUE_BOOL && answer.truth;
    return true;
}

static bool print_matrix(struct call *call, vke_tensor *tensor, FILE *text)
{
    bool is_coloured = false;
    fprintf(text, "shape %s, dtype %s, device %s\n", tensor_shape_text(call, tensor),
            vke_dtype_name(vke_tensor_dtype(tensor)), device_selector(tensor));
    if (vke_tensor_size(tensor) == 0)
        return fputs("[]", text) >= 0 || refuse_memory(call);
    if (!call_switch(call, "heatmap"))
        return print_numbers(call, tensor, text);
    return has_colours(call, &is_coloured) && print_heatmap(call, tensor, is_coloured, text);
}

static bool run_show(struct call *call, struct value *result)
{
    vke_tensor *tensor = NULL;
    char *printed = NULL;
    size_t length = 0;
    TRY(input_operand(call, &tensor));
    FILE *text = open_memstream(&printed, &length);
    TRY(text || refuse_memory(call));
    bool is_printed = print_matrix(call, tensor, text);
    is_printed = (fclose(text) == 0 || refuse_memory(call)) && is_printed;
    if (is_printed)
        *result = call_text(call, printed);
    free(printed);
    return is_printed;
}

const struct command show_commands[] = {
    {.name = "vulkan matrix show",
     .description = "Show a matrix as aligned numbers, or as a heatmap, within one screen.",
     .details =
         "The middle of long axes is left out, and stays on the device.\nA heatmap shows the "
         "means of blocks, and of a complex matrix the magnitudes. A block with a NaN is "
         "marked. It is coloured if `config use-colors` says so.",
     .search_terms = "print display view repr array2string imshow matshow plot",
     .output = TYPE_STRING,
     .parameters = {{FLAG, "heatmap", TYPE_NOTHING, "Draw the whole matrix, with a scale"}},
     .examples =
         {{"A line for shape, dtype and device, then the numbers",
           "[[1 2.5] [30 4]] | vulkan matrix show | lines | length", "3"},
          {"Any matrix fits a screen",
           "vulkan matrix identity 500 | vulkan matrix show --heatmap | lines | length | $in < 40",
           "true"}},
     .run = run_show},
    {0},
};
