// vke_npy_load() and vke_npy_load_as().
#include "einsum/npy/file.h"
#include "einsum/npy/header.h"
#include "einsum/npy/mapping.h"
#include "einsum/shape.h"
#include "einsum/tensor.h"
#include "runtime/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Few enough that a chunk is still in the processor's cache when it is converted.
enum { CHUNK_ELEMENTS = 32768 };
enum { HUGE_PAGE_BYTES = 2 << 20 };

struct source {
    int file;
    int64_t bytes;
    struct npy_header header;
    struct layout layout; // of the tensor
    int64_t strides[VKE_MAX_RANK];
};

static vke_status read_header(struct source *source)
{
    unsigned char preamble[NPY_PREAMBLE_BYTES];
    int64_t bytes = 0;
    TRY(file_read(source->file, 0, preamble, smaller(source->bytes, NPY_PREAMBLE_BYTES)));
    TRY(npy_header_measure(preamble, source->bytes, &bytes));
    unsigned char *start = malloc((size_t)bytes);
    if (!start)
        return fail_host_memory();
    // The length is not read a second time, as the file may be changing.
    memcpy(start, preamble, NPY_PREAMBLE_BYTES);
    vke_status status = file_read(source->file, NPY_PREAMBLE_BYTES, start + NPY_PREAMBLE_BYTES,
                                  bytes - NPY_PREAMBLE_BYTES);
    if (status == VKE_OK)
        status = npy_header_parse(start, source->bytes, &source->header);
    free(start);
    return status;
}

static void describe_layout(struct source *source)
{
    const struct npy_header *header = &source->header;
    source->layout = (struct layout){header->encoding.type->dtype, header->rank, header->shape,
                                     header->is_column_major ? source->strides : NULL};
    for (int axis = 0; header->is_column_major && axis < header->rank; axis++)
        source->strides[axis] = shape_size(axis, header->shape);
}

// `room` holds two chunks in the tensor's dtype, which is no narrower than the file's.
static vke_status convert_chunks(const struct source *source, struct buffer *buffer, char *room)
{
    struct npy_encoding encoding = source->header.encoding;
    int64_t stored_bytes = encoding.type->bytes, bytes = dtype_facts[encoding.type->dtype].bytes;
    int64_t size = source->header.data_bytes / stored_bytes;
    char *mapped = buffer_map(buffer);
    for (int64_t first = 0; first < size; first += CHUNK_ELEMENTS) {
        int64_t count = smaller(CHUNK_ELEMENTS, size - first);
        char *decoded = mapped ? mapped + first * bytes : room + CHUNK_ELEMENTS * bytes;
        TRY(file_read(source->file, source->header.data_offset + first * stored_bytes, room,
                      count * stored_bytes));
        TRY(npy_decode(encoding, room, first, count, decoded));
        if (!mapped)
            TRY(buffer_write(buffer, first * bytes, decoded, count * bytes));
    }
    return VKE_OK;
}

// Touching fresh memory in small pages takes several times as long as reading the file does.
static void ask_for_huge_pages(char *start, int64_t bytes)
{
    int64_t skipped = (int64_t)(-(uintptr_t)start % HUGE_PAGE_BYTES);
    int64_t pages = (bytes - skipped) / HUGE_PAGE_BYTES;
    if (pages > 0)
        (void)madvise(start + skipped, (size_t)pages * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
}

static vke_status read_elements(const struct source *source, const struct storage *storage)
{
    struct buffer *buffer = storage->buffer;
    void *mapped = buffer_map(buffer);
    if (mapped)
        ask_for_huge_pages(mapped, storage->bytes);
    if (mapped && npy_encoding_is_plain(source->header.encoding))
        return file_read(source->file, source->header.data_offset, mapped,
                         source->header.data_bytes);
    char *room = malloc((size_t)dtype_facts[source->layout.dtype].bytes * 2 * CHUNK_ELEMENTS);
    vke_status status = room ? convert_chunks(source, buffer, room) : fail_host_memory();
    free(room);
    return status;
}

static vke_status load_copy(vke_device *device, const struct source *source, bool is_read_only,
                            vke_tensor **tensor)
{
    const struct layout *layout = &source->layout;
    int64_t bytes = shape_size(layout->rank, layout->shape) * dtype_facts[layout->dtype].bytes;
    struct buffer *buffer = NULL;
    TRY(buffer_create(device->runtime, bytes, &buffer));
    TRY(tensor_adopt(device, buffer, bytes, is_read_only, layout, 0, tensor));
    return tensor_keep_if(read_elements(source, (*tensor)->storage), tensor);
}

static bool can_be_mapped(const struct npy_header *header)
{
    return npy_encoding_is_plain(header->encoding) && header->data_bytes > 0 &&
           header->data_offset % header->encoding.type->bytes == 0;
}

// Where a dtype is asked for, bytes need not be widened on the way. A bool is 0 or 1 in every file
// that NumPy writes, but is widened all the same, which makes sure of that.
static void keep_bytes(struct npy_encoding *encoding, vke_dtype wanted)
{
    const struct npy_type *type = encoding->type;
    if (type->bytes == 1 && type->code[0] != 'b' && wanted != type->dtype)
        encoding->type = npy_type_of(type->code[0] == 'u' ? VKE_U8 : VKE_I8);
}

static vke_status load_mapped(vke_device *device, const struct source *source, vke_tensor **tensor)
{
    const struct npy_header *header = &source->header;
    int64_t bytes = header->data_offset + header->data_bytes;
    int64_t first = header->data_offset / header->encoding.type->bytes;
    struct buffer *buffer = NULL;
    TRY(buffer_from_file(device->runtime, source->file, bytes, &buffer));
    TRY(tensor_adopt(device, buffer, bytes, true, &source->layout, first, tensor));
    (*tensor)->storage->first_element = first;
    return VKE_OK;
}

static vke_status load_source(vke_device *device, struct source *source, bool is_shared,
                              const vke_dtype *wanted, vke_tensor **tensor)
{
    TRY(read_header(source));
    if (wanted)
        keep_bytes(&source->header.encoding, *wanted);
    describe_layout(source);
    TRY(device_check_dtype(device, source->layout.dtype));
    if (is_shared && can_be_mapped(&source->header)) {
        vke_status status = load_mapped(device, source, tensor);
        if (status != VKE_ERROR_UNSUPPORTED)
            return status;
    }
    return load_copy(device, source, is_shared, tensor);
}

// Replaces `*tensor`, and keeps whether it is read-only.
static vke_status cast_loaded(vke_dtype dtype, vke_tensor **tensor)
{
    vke_tensor *loaded = *tensor;
    vke_status status = vke_cast(loaded, dtype, tensor);
    if (status == VKE_OK)
        (*tensor)->storage->is_read_only = loaded->storage->is_read_only;
    vke_tensor_release(loaded);
    return status;
}

static vke_status load(vke_device *device, const char *path, uint32_t flags,
                       const vke_dtype *wanted, vke_tensor **tensor)
{
    if (flags & ~(uint32_t)VKE_NPY_SHARED)
        return fail(VKE_ERROR_ARGUMENT, "the flags %#x are not those of vke_npy_load_flags", flags);
    struct source source = {0};
    TRY(file_open(path, &source.file, &source.bytes));
    vke_status status = load_source(device, &source, flags & VKE_NPY_SHARED, wanted, tensor);
    close(source.file);
    TRY(status);
    return wanted && (*tensor)->dtype != *wanted ? cast_loaded(*wanted, tensor) : VKE_OK;
}

vke_status vke_npy_load(vke_device *device, const char *path, uint32_t flags, vke_tensor **tensor)
{
    REQUIRE(tensor);
    *tensor = NULL;
    REQUIRE(device);
    REQUIRE(path);
    return file_explain(load(device, path, flags, NULL, tensor), "load", path);
}

vke_status vke_npy_load_as(vke_device *device, const char *path, uint32_t flags, vke_dtype dtype,
                           vke_tensor **tensor)
{
    REQUIRE(tensor);
    *tensor = NULL;
    REQUIRE(device);
    REQUIRE(path);
    TRY(device_check_dtype(device, dtype));
    return file_explain(load(device, path, flags, &dtype, tensor), "load", path);
}
