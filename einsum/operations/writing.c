#include "einsum/operations/writing.h"

#include <string.h>

void write_label(struct text *spec, int axis)
{
    // From U+0100 on, in UTF-8.
    const unsigned char label[] = {(unsigned char)(0xC4 + axis / 64),
                                   (unsigned char)(0x80 + axis % 64)};
    text_append(spec, label, sizeof label);
}

void write_labels(struct text *spec, int rank, axis_set left_out, const char *instead)
{
    for (int axis = 0; axis < rank; axis++) {
        if (axes_contain(left_out, axis))
            text_append(spec, instead, strlen(instead));
        else
            write_label(spec, axis);
    }
}

vke_status without_position(vke_status status)
{
    if (status == VKE_OK || !vke_last_error_span(NULL, NULL))
        return status;
    const char *message = vke_last_error(), *position = strstr(message, " (at position ");
    return fail(status, "%.*s", (int)(position ? (size_t)(position - message) : strlen(message)),
                message);
}

vke_status run_written(struct text *spec, int count, vke_tensor *const operands[],
                       vke_tensor **result)
{
    vke_status status = text_status(spec);
    if (status == VKE_OK)
        status = vke_einsum(spec->data, count, operands, result);
    text_free(spec);
    return without_position(status);
}

vke_status run_written_into(struct text *spec, int count, vke_tensor *const operands[],
                            vke_tensor *target)
{
    vke_status status = text_status(spec);
    if (status == VKE_OK)
        status = vke_einsum_into(spec->data, count, operands, target);
    text_free(spec);
    return without_position(status);
}
