// The file is the count of entries, then the entries.
#include "einsum/tuning/file.h"

#include "runtime/disk_cache.h"
#include "runtime/text.h"
#include "shaders/sources.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void describe_device(const struct device *device, struct text *key)
{
    const vke_device_info *info = device_info(device);
    const struct capabilities *capabilities = device_capabilities(device);
    text_format(key, "%s\n%s\n%d %x %x %d %d %d %d %" PRId64 " %" PRId64 "\n", info->name,
                info->driver, info->kind, capabilities->vendor, info->dtypes,
                capabilities->fast_loads, capabilities->compute_units, capabilities->subgroup_size,
                capabilities->matrix.rows, capabilities->max_workgroup_size,
                capabilities->max_shared_bytes);
}

static void describe_kernels(struct text *key)
{
    for (const struct kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++)
        for (int tile = 0; tile < kernel->tile_count; tile++)
            tile_describe(kernel, &kernel->tiles[tile], key);
    for (const struct shader_file *file = shader_files; file->name; file++) {
        struct digest digest = digest_of(file->contents, strlen(file->contents));
        text_append(key, &digest, sizeof digest);
    }
}

static bool find_key(const struct device *device, struct digest *digest)
{
    struct text key = {0};
    text_format(&key, "tuning %s, entries of %zu bytes\n", VKE_VERSION_TEXT,
                sizeof(struct tuning_entry));
    describe_device(device, &key);
    describe_kernels(&key);
    bool is_whole = !key.failed;
    if (is_whole)
        *digest = digest_of(key.data, key.length);
    text_free(&key);
    return is_whole;
}

void tuning_load(const struct device *device, struct tuning *tuning)
{
    struct digest key;
    size_t bytes = 0;
    unsigned char *contents =
        find_key(device, &key) ? disk_cache_load(DISK_KEPT, key, &bytes) : NULL;
    struct tuning_entry entry;
    for (size_t at = sizeof(uint64_t); contents && at + sizeof entry <= bytes; at += sizeof entry) {
        memcpy(&entry, contents + at, sizeof entry);
        if (tuning_entry_is_valid(&entry))
            tuning_add(tuning, entry);
    }
    free(contents);
}

void tuning_save(const struct device *device, const struct tuning *tuning)
{
    struct text contents = {0};
    struct digest key;
    uint64_t count = (uint64_t)tuning->count;
    text_append(&contents, &count, sizeof count);
    text_append(&contents, tuning->entries, count * sizeof *tuning->entries);
    if (!contents.failed && find_key(device, &key))
        disk_cache_store(DISK_KEPT, key, contents.data, contents.length);
    text_free(&contents);
}
