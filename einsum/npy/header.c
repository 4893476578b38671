#include "einsum/npy/header.h"

#include "einsum/npy/dictionary.h"
#include "einsum/shape.h"
#include "runtime/numbers.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAJOR_AT = sizeof NPY_MAGIC - 1,
    MINOR_AT,
    LENGTH_AT,
    NEWEST_MAJOR = 3,
    DATA_ALIGNMENT = 64,
};

static int dictionary_offset(int major)
{
    return LENGTH_AT + (major == 1 ? 2 : 4);
}

vke_status npy_header_measure(const unsigned char *start, int64_t file_bytes, int64_t *bytes)
{
    TRY(file_check_format(start, file_bytes, FILE_NPY));
    if (file_bytes < NPY_PREAMBLE_BYTES)
        return fail(VKE_ERROR_FILE, "it is truncated: it ends within its header");
    int major = start[MAJOR_AT], minor = start[MINOR_AT];
    if (major < 1 || major > NEWEST_MAJOR || minor != 0)
        return fail(VKE_ERROR_FILE, "its format is %d.%d, and only 1.0, 2.0 and 3.0 are known",
                    major, minor);

    int64_t length = 0;
    for (int place = dictionary_offset(major) - 1; place >= LENGTH_AT; place--)
        length = length << 8 | start[place];
    *bytes = larger(dictionary_offset(major) + length, NPY_PREAMBLE_BYTES);
    if (*bytes > file_bytes)
        return fail(VKE_ERROR_FILE,
                    "it is truncated: its header takes %" PRId64 " bytes, but it has only %" PRId64,
                    *bytes, file_bytes);
    if (*bytes > NPY_MAX_HEADER_BYTES)
        return fail(VKE_ERROR_LIMIT, "its header of %" PRId64 " bytes is beyond the limit of 1 MiB",
                    *bytes);
    return VKE_OK;
}

vke_status npy_header_parse(const unsigned char *start, int64_t file_bytes,
                            struct npy_header *header)
{
    *header = (struct npy_header){0};
    TRY(npy_header_measure(start, file_bytes, &header->data_offset));
    TRY(npy_dictionary_parse(start, dictionary_offset(start[MAJOR_AT]), header->data_offset,
                             header));
    header->has_foreign_type = npy_encoding_from_text(header->descr, &header->encoding) != VKE_OK;
    if (header->has_foreign_type)
        return VKE_ERROR_FILE;
    TRY(shape_check(header->rank, header->shape));
    header->data_bytes = shape_size(header->rank, header->shape) * header->encoding.type->bytes;
    // More than that is fine: numpy.save() can append one array to another.
    if (header->data_bytes > file_bytes - header->data_offset)
        return fail(VKE_ERROR_FILE,
                    "it is truncated: %s of shape %s takes %" PRId64 " bytes, but only %" PRId64
                    " follow the header",
                    header->encoding.type->name, shape_text(header->rank, header->shape).text,
                    header->data_bytes, file_bytes - header->data_offset);
    return VKE_OK;
}

// Format 1.0, whose 16-bit length is ample for the highest rank.
vke_status npy_header_format(const struct npy_type *type, int rank, const int64_t *shape,
                             struct text *text)
{
    text_append(text, NPY_MAGIC "\1\0\0\0", (size_t)dictionary_offset(1));
    text_format(text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                type->bytes > 1 ? NPY_HOST_ORDER : '|', type->code);
    for (int axis = 0; axis < rank; axis++)
        text_format(text, "%s%" PRId64, axis > 0 ? ", " : "", shape[axis]);
    text_format(text, "%s), }", rank == 1 ? "," : "");
    text_format(text, "%*s\n", (int)(DATA_ALIGNMENT - 1 - text->length % DATA_ALIGNMENT), "");
    TRY(text_status(text));
    size_t length = text->length - (size_t)dictionary_offset(1);
    memcpy(text->data + LENGTH_AT, (uint8_t[]){(uint8_t)length, (uint8_t)(length >> 8)}, 2);
    return VKE_OK;
}
