#include "einsum/npy/formats.h"

#include "runtime/numbers.h"

#include <string.h>

// The first rows are those of enum file_format.
static const struct format {
    const char *mark;
    int offset;
    const char *name, *remedy;
} formats[] = {
    [FILE_NPY] = {NPY_MAGIC, 0, "an NPY file", "load it as one"},
    [FILE_ZIP] = {"PK", 0, "a zip or .npz archive", "open it as NPZ"},
    [FILE_SAFETENSORS] = {"{", 8, "a safetensors file", "open it as one"},
    {"\x80", 0, "a Python pickle", "only Python can open it"},
    {"\x1f\x8b", 0, "compressed with gzip", "decompress it first"},
    {"GGUF", 0, "a GGUF file", "convert it to safetensors"},
    {"version http", 0, "a Git LFS pointer", "fetch the file itself with `git lfs pull`"},
};

static bool has_mark(const struct format *format, const unsigned char *start, int64_t file_bytes)
{
    size_t length = strlen(format->mark);
    return file_bytes >= format->offset + (int64_t)length &&
           memcmp(start + format->offset, format->mark, length) == 0;
}

vke_status file_check_format(const unsigned char *start, int64_t file_bytes,
                             enum file_format expected)
{
    const struct format *format = &formats[expected];
    if (file_bytes == 0)
        return fail(VKE_ERROR_FILE, "it is empty");
    if (has_mark(format, start, file_bytes))
        return VKE_OK;
    for (int index = 0; index < COUNT_OF(formats); index++)
        if (has_mark(&formats[index], start, file_bytes))
            return fail(VKE_ERROR_FILE, "it is %s, not %s: %s", formats[index].name, format->name,
                        formats[index].remedy);
    int64_t within = larger(0, file_bytes - format->offset);
    if (within < (int64_t)strlen(format->mark) &&
        (within == 0 || memcmp(start + format->offset, format->mark, (size_t)within) == 0))
        return fail(VKE_ERROR_FILE, "it is truncated: it ends within its header");
    return fail(VKE_ERROR_FILE, "it is not %s", format->name);
}
