#include "einsum/npy/mapping.h"

#include "runtime/numbers.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct mapping {
    char *start;
    size_t bytes;
};

static void destroy_mapping(void *context)
{
    struct mapping *mapping = context;
    if (mapping->start != MAP_FAILED)
        (void)munmap(mapping->start, mapping->bytes);
    free(mapping);
}

// Kernels read past a buffer's end, and pages past a file's end cannot be read. So the file is laid
// over a larger range of zeros. Returns where it starts, or null.
static const char *map_over_zeros(int file, int64_t bytes, int64_t alignment,
                                  struct mapping *mapping)
{
    mapping->bytes = (size_t)(round_up(bytes + BUFFER_SLACK, alignment) + alignment);
    mapping->start = mmap(NULL, mapping->bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping->start == MAP_FAILED)
        return NULL;
    char *aligned = mapping->start + (-(uintptr_t)mapping->start & (uintptr_t)(alignment - 1));
    void *mapped = mmap(aligned, (size_t)bytes, PROT_READ, MAP_PRIVATE | MAP_FIXED, file, 0);
    return mapped == MAP_FAILED ? NULL : aligned;
}

vke_status buffer_from_file(struct device *device, int file, int64_t bytes, struct buffer **buffer)
{
    int64_t alignment = buffer_import_alignment(device);
    if (alignment == 0)
        return fail(VKE_ERROR_UNSUPPORTED, "the device cannot use host memory");
    struct mapping *mapping = malloc(sizeof *mapping);
    if (!mapping)
        return fail_host_memory();
    const char *start =
        map_over_zeros(file, bytes, larger(alignment, sysconf(_SC_PAGESIZE)), mapping);
    vke_status status = start ? buffer_import(device, start, bytes,
                                              (struct on_release){destroy_mapping, mapping}, buffer)
                              : fail(VKE_ERROR_UNSUPPORTED, "the file cannot be mapped");
    if (status != VKE_OK)
        destroy_mapping(mapping);
    return status;
}
