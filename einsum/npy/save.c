// vke_npy_save().
#include "einsum/npy/header.h"
#include "einsum/npy/outflow.h"
#include "einsum/tensor.h"

static vke_status write_array(struct draft *draft, const vke_tensor *tensor)
{
    struct text header = {0};
    vke_status status =
        npy_header_format(npy_type_of(tensor->dtype), tensor->rank, tensor->shape, &header);
    if (status == VKE_OK)
        status = draft_append(draft, header.data, (int64_t)header.length);
    text_free(&header);
    TRY(status);
    return draft_append_tensor(draft, tensor, &(struct meter){tensor_bytes(tensor)});
}

static vke_status save(const vke_tensor *tensor, const char *path, uint32_t flags)
{
    if (flags & ~(uint32_t)VKE_NPY_OVERWRITE)
        return fail(VKE_ERROR_ARGUMENT, "the flags %#x are not those of vke_npy_save_flags", flags);
    TRY(npy_check_saved(tensor->dtype));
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
