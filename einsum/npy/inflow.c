#include "einsum/npy/inflow.h"

#include "einsum/npy/file.h"
#include "einsum/shape.h"
#include "runtime/numbers.h"

#include <stdlib.h>
#include <string.h>

// Few enough that a chunk is still in the processor's cache when it is converted.
enum { CHUNK_ELEMENTS = 32768 };

static vke_status read_from_file(struct inflow *inflow, void *data, int64_t bytes)
{
    TRY(file_read(inflow->file, inflow->offset, data, bytes));
    inflow->offset += bytes;
    return VKE_OK;
}

struct inflow inflow_of_file(int file, int64_t offset)
{
    return (struct inflow){read_from_file, file, offset};
}

vke_status inflow_read_header(struct inflow *inflow, int64_t file_bytes, struct npy_header *header)
{
    unsigned char preamble[NPY_PREAMBLE_BYTES];
    int64_t bytes = 0;
    TRY(inflow->read(inflow, preamble, smaller(file_bytes, NPY_PREAMBLE_BYTES)));
    TRY(npy_header_measure(preamble, file_bytes, &bytes));
    unsigned char *start = malloc((size_t)bytes);
    if (!start)
        return fail_host_memory();
    memcpy(start, preamble, NPY_PREAMBLE_BYTES);
    vke_status status =
        inflow->read(inflow, start + NPY_PREAMBLE_BYTES, bytes - NPY_PREAMBLE_BYTES);
    if (status == VKE_OK)
        status = npy_header_parse(start, file_bytes, header);
    free(start);
    return status;
}

struct layout loaded_layout(const struct npy_header *header, int64_t strides[VKE_MAX_RANK])
{
    for (int axis = 0; header->is_column_major && axis < header->rank; axis++)
        strides[axis] = shape_size(axis, header->shape);
    return (struct layout){header->encoding.type->dtype, header->rank, header->shape,
                           header->is_column_major ? strides : NULL};
}

int64_t loaded_bytes(const struct npy_header *header)
{
    return shape_size(header->rank, header->shape) *
           dtype_facts[header->encoding.type->dtype].bytes;
}

// `room` holds two chunks in the tensor's dtype, which is no narrower than the file's.
static vke_status read_chunks(struct inflow *inflow, struct npy_encoding encoding,
                              const struct storage *storage, struct meter *meter, char *room)
{
    int64_t bytes = dtype_facts[encoding.type->dtype].bytes, size = storage->bytes / bytes;
    bool is_plain = npy_encoding_is_plain(encoding);
    char *mapped = buffer_map(storage->buffer);
    for (int64_t first = 0; first < size; first += CHUNK_ELEMENTS) {
        int64_t count = smaller(CHUNK_ELEMENTS, size - first);
        char *decoded = mapped ? mapped + first * bytes : room + CHUNK_ELEMENTS * bytes;
        TRY(inflow->read(inflow, is_plain ? decoded : room, count * encoding.type->bytes));
        if (!is_plain)
            TRY(npy_decode(encoding, room, first, count, decoded));
        if (!mapped)
            TRY(buffer_write(storage->buffer, first * bytes, decoded, count * bytes));
        TRY(meter_advance(meter, storage->device, count * bytes));
    }
    return VKE_OK;
}

vke_status inflow_read_tensor(struct inflow *inflow, const struct npy_header *header,
                              vke_device *device, struct meter *meter, vke_tensor **tensor)
{
    int64_t strides[VKE_MAX_RANK], bytes = loaded_bytes(header);
    struct layout layout = loaded_layout(header, strides);
    struct buffer *buffer = NULL;
    TRY(buffer_create(device->runtime, bytes, &buffer));
    TRY(tensor_adopt(device, buffer, bytes, false, &layout, 0, tensor));
    char *room = malloc((size_t)dtype_facts[layout.dtype].bytes * 2 * CHUNK_ELEMENTS);
    vke_status status = room
                            ? read_chunks(inflow, header->encoding, (*tensor)->storage, meter, room)
                            : fail_host_memory();
    free(room);
    return tensor_keep_if(status, tensor);
}
