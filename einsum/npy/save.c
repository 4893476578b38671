// vke_npy_save().
#include "einsum/npy/file.h"
#include "einsum/npy/header.h"
#include "einsum/tensor.h"
#include "runtime/numbers.h"

#include <stdlib.h>

#define CHUNK_BYTES (4 * MIB)

static vke_status write_header(struct draft *draft, const vke_tensor *tensor)
{
    struct text header = {0};
    vke_status status =
        npy_header_format(npy_type_of(tensor->dtype), tensor->rank, tensor->shape, &header);
    if (status == VKE_OK)
        status = draft_append(draft, header.data, (int64_t)header.length);
    text_free(&header);
    return status;
}

static vke_status write_chunks(struct draft *draft, const vke_tensor *row_major, void *chunk)
{
    int64_t bytes = tensor_bytes(row_major);
    for (int64_t done = 0; done < bytes; done += CHUNK_BYTES) {
        int64_t part = smaller(CHUNK_BYTES, bytes - done);
        TRY(tensor_read(row_major, done, chunk, part));
        TRY(draft_append(draft, chunk, part));
    }
    return VKE_OK;
}

static vke_status write_array(struct draft *draft, const vke_tensor *tensor)
{
    vke_tensor *row_major = NULL;
    TRY(write_header(draft, tensor));
    TRY(tensor_as_row_major(tensor, &row_major));
    void *chunk = malloc((size_t)smaller(CHUNK_BYTES, tensor_bytes(tensor) + 1));
    vke_status status = chunk ? write_chunks(draft, row_major, chunk) : fail_host_memory();
    free(chunk);
    vke_tensor_release(row_major);
    return status;
}

static vke_status save(const vke_tensor *tensor, const char *path, uint32_t flags)
{
    if (flags & ~(uint32_t)VKE_NPY_OVERWRITE)
        return fail(VKE_ERROR_ARGUMENT, "the flags %#x are not those of vke_npy_save_flags", flags);
    if (!npy_type_of(tensor->dtype))
        return fail(VKE_ERROR_DTYPE, "NPY has no %s: cast the tensor to f32 first",
                    dtype_facts[tensor->dtype].name);
    struct draft draft;
    TRY(draft_begin(path, flags & VKE_NPY_OVERWRITE, &draft));
    return draft_finish(&draft, write_array(&draft, tensor));
}

vke_status vke_npy_save(const vke_tensor *tensor, const char *path, uint32_t flags)
{
    REQUIRE(tensor);
    REQUIRE(path);
    return file_explain(save(tensor, path, flags), "save", path);
}
