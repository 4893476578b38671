// The input is an NPY file. Whatever is accepted must lie within it, decode, and survive a rewrite.
#include "einsum/npy/header.h"
#include "einsum/shape.h"
#include "runtime/dtype.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

// Exactly as long as asked, so that the sanitizer sees any access beyond.
static void *copy_of(const uint8_t *data, int64_t bytes)
{
    void *copy = malloc((size_t)bytes);
    FUZZ_CHECK(copy);
    return memcpy(copy, data, (size_t)bytes);
}

static void decode_elements(const struct npy_header *header, const uint8_t *file)
{
    int64_t count = shape_size(header->rank, header->shape);
    if (count == 0)
        return;
    void *stored = copy_of(file + header->data_offset, header->data_bytes);
    void *decoded = malloc((size_t)(count * dtype_facts[header->encoding.type->dtype].bytes));
    FUZZ_CHECK(decoded);
    fuzz_check_status(npy_decode(header->encoding, stored, 0, count, decoded));
    free(decoded);
    free(stored);
}

static void rewrite_header(const struct npy_header *header)
{
    struct text text = {0};
    struct npy_header again;
    FUZZ_CHECK(npy_header_format(header->encoding.type, header->rank, header->shape, &text) ==
               VKE_OK);
    FUZZ_CHECK(npy_header_parse((const uint8_t *)text.data,
                                (int64_t)text.length + header->data_bytes, &again) == VKE_OK);
    FUZZ_CHECK(again.encoding.type == header->encoding.type);
    FUZZ_CHECK(again.data_offset == (int64_t)text.length && again.data_offset % 64 == 0);
    FUZZ_CHECK(shapes_equal(again.rank, again.shape, header->rank, header->shape));
    text_free(&text);
}

static vke_status parse(const uint8_t *file, int64_t file_bytes, struct npy_header *header)
{
    int64_t bytes = 0;
    TRY(npy_header_measure(file, file_bytes, &bytes));
    FUZZ_CHECK(bytes >= NPY_PREAMBLE_BYTES && bytes <= file_bytes);
    uint8_t *start = copy_of(file, bytes);
    vke_status status = npy_header_parse(start, file_bytes, header);
    free(start);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct npy_header header;
    vke_status status = parse(data, (int64_t)size, &header);
    fuzz_check_status(status);
    if (status != VKE_OK)
        return 0;
    FUZZ_CHECK(header.data_bytes >= 0 && header.data_offset + header.data_bytes <= (int64_t)size);
    decode_elements(&header, data);
    rewrite_header(&header);
    return 0;
}
