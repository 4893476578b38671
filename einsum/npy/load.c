// vke_npy_load() and vke_npy_load_as().
#include "einsum/npy/file.h"
#include "einsum/npy/inflow.h"
#include "einsum/npy/mapping.h"
#include "einsum/operations/copies.h"

#include <unistd.h>

static bool can_be_mapped(const struct npy_header *header)
{
    return npy_encoding_is_plain(header->encoding) && header->data_bytes > 0 &&
           header->data_offset % header->encoding.type->bytes == 0;
}

static vke_status load_mapped(vke_device *device, int file, const struct npy_header *header,
                              vke_tensor **tensor)
{
    int64_t strides[VKE_MAX_RANK], bytes = header->data_offset + header->data_bytes;
    int64_t first = header->data_offset / header->encoding.type->bytes;
    struct layout layout = loaded_layout(header, strides);
    struct buffer *buffer = NULL;
    TRY(buffer_from_file(device->runtime, file, bytes, &buffer));
    TRY(tensor_adopt(device, buffer, bytes, true, &layout, first, tensor));
    (*tensor)->storage->first_element = first;
    return VKE_OK;
}

static vke_status load_file(vke_device *device, int file, int64_t bytes, bool is_shared,
                            const vke_dtype *wanted, vke_tensor **tensor)
{
    struct inflow inflow = inflow_of_file(file, 0);
    struct npy_header header;
    TRY(inflow_read_header(&inflow, bytes, &header));
    if (!wanted && header.encoding.type->dtype == VKE_BF16)
        return fail(VKE_ERROR_FILE, NPY_VOID_PROBLEM);
    if (wanted && *wanted != header.encoding.type->dtype)
        npy_keep_bytes(&header.encoding);
    TRY(device_check_dtype(device, header.encoding.type->dtype));
    if (is_shared && can_be_mapped(&header)) {
        vke_status status = load_mapped(device, file, &header, tensor);
        if (status != VKE_ERROR_UNSUPPORTED)
            return status;
    }
    return inflow_read_tensor(&inflow, &header, device, &(struct meter){loaded_bytes(&header)},
                              tensor);
}

static vke_status load(vke_device *device, const char *path, uint32_t flags,
                       const vke_dtype *wanted, vke_tensor **tensor)
{
    if (flags & ~(uint32_t)VKE_NPY_SHARED)
        return fail(VKE_ERROR_ARGUMENT, "the flags %#x are not those of vke_npy_load_flags", flags);
    int file = -1;
    int64_t bytes = 0;
    TRY(file_open(path, &file, &bytes));
    vke_status status = load_file(device, file, bytes, flags & VKE_NPY_SHARED, wanted, tensor);
    close(file);
    TRY(status);
    if (wanted)
        TRY(replace_with_cast(*wanted, tensor));
    (*tensor)->storage->is_read_only = flags & VKE_NPY_SHARED;
    return VKE_OK;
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
