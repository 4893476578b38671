// Listing and loading the members of an archive, whatever its format.
#include "einsum/archives/archive.h"

#include "einsum/npy/file.h"
#include "einsum/operations/copies.h"
#include "einsum/shape.h"
#include "runtime/numbers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

vke_status archive_open(const struct archive_format *format, const char *path,
                        vke_archive **archive)
{
    vke_archive *made = calloc(1, sizeof *made);
    if (!made)
        return fail_host_memory();
    made->format = format;
    pthread_mutex_init(&made->lock, NULL);
    vke_status status = ARENA_COPY(&made->contents.arena, made->path, path, strlen(path));
    if (status == VKE_OK)
        status = format->open(made);
    if (status == VKE_OK)
        *archive = made;
    else
        vke_archive_release(made);
    return file_explain(status, "open", path);
}

void vke_archive_release(vke_archive *archive)
{
    if (!archive)
        return;
    archive->format->close(archive);
    contents_free(&archive->contents);
    pthread_mutex_destroy(&archive->lock);
    free(archive);
}

int vke_archive_count(const vke_archive *archive)
{
    return archive ? archive->contents.count : 0;
}

const vke_archive_member *vke_archive_get(const vke_archive *archive, int index)
{
    bool exists = index >= 0 && index < vke_archive_count(archive);
    return exists ? &archive->contents.members[index].facts : NULL;
}

const vke_archive_member *vke_archive_find(const vke_archive *archive, const char *name)
{
    const struct member *member = archive && name ? contents_find(&archive->contents, name) : NULL;
    return member ? &member->facts : NULL;
}

int vke_archive_note_count(const vke_archive *archive)
{
    return archive ? archive->contents.note_count : 0;
}

const vke_archive_note *vke_archive_get_note(const vke_archive *archive, int index)
{
    bool exists = index >= 0 && index < vke_archive_note_count(archive);
    return exists ? &archive->contents.notes[index] : NULL;
}

// One call's members.
struct load {
    vke_archive *archive;
    vke_device *device;
    int count;
    const char *const *names;
    const vke_dtype *wanted; // may be null
    struct meter meter;
    int64_t kept_bytes; // of the tensors that are returned
};

static vke_status check_member(struct load *load, const struct member *member)
{
    if (!member)
        return fail(VKE_ERROR_ARGUMENT, "there is none of that name");
    const vke_archive_member *facts = &member->facts;
    bool is_void = facts->status == VKE_ERROR_DTYPE && facts->dtype == VKE_BF16;
    if (facts->status != VKE_OK && !(is_void && load->wanted))
        return fail(facts->status, "%s", facts->problem);
    TRY(device_check_dtype(load->device, facts->dtype));

    const struct capabilities *limits = device_capabilities(load->device->runtime);
    int64_t size = shape_size(facts->rank, facts->shape);
    int64_t bytes = size * dtype_facts[facts->dtype].bytes;
    int64_t kept = load->wanted ? size * dtype_facts[*load->wanted].bytes : bytes;
    if (larger(bytes, kept) > limits->max_allocation_bytes)
        return fail(VKE_ERROR_LIMIT,
                    "its shape %s takes %" PRId64 " bytes, beyond this device's limit of %" PRId64
                    " for one tensor",
                    shape_text(facts->rank, facts->shape).text, larger(bytes, kept),
                    limits->max_allocation_bytes);
    load->meter.total += bytes;
    load->kept_bytes += kept;
    if (load->kept_bytes > limits->heap_bytes)
        return fail(VKE_ERROR_MEMORY,
                    "with the members before it, it takes %" PRId64
                    " bytes, but the device has %" PRId64 ": load fewer at a time",
                    load->kept_bytes, limits->heap_bytes);
    return VKE_OK;
}

static vke_status load_member(struct load *load, const char *name, vke_tensor **tensor)
{
    vke_archive *archive = load->archive;
    pthread_mutex_lock(&archive->lock);
    vke_status status = archive->format->load(archive, contents_find(&archive->contents, name),
                                              load->device, &load->meter, tensor);
    pthread_mutex_unlock(&archive->lock);
    return status == VKE_OK && load->wanted ? replace_with_cast(*load->wanted, tensor) : status;
}

static vke_status load_members(struct load *load, vke_tensor *tensors[])
{
    if (load->wanted)
        TRY(device_check_dtype(load->device, *load->wanted));
    for (int index = 0; index < load->count; index++) {
        const char *name = load->names[index];
        if (!name)
            return fail(VKE_ERROR_ARGUMENT, "name %d is null", index);
        TRY(member_explain(check_member(load, contents_find(&load->archive->contents, name)),
                           name));
    }
    for (int index = 0; index < load->count; index++)
        TRY(member_explain(load_member(load, load->names[index], &tensors[index]),
                           load->names[index]));
    return VKE_OK;
}

static vke_status archive_load(vke_archive *archive, vke_device *device, int count,
                               const char *const names[], const vke_dtype *wanted,
                               vke_tensor *tensors[])
{
    if (count < 0)
        return fail(VKE_ERROR_ARGUMENT, "the count of members, %d, is negative", count);
    if (count > 0) {
        REQUIRE(tensors);
        memset(tensors, 0, (size_t)count * sizeof *tensors);
        REQUIRE(names);
    }
    REQUIRE(archive);
    REQUIRE(device);
    vke_status status =
        load_members(&(struct load){archive, device, count, names, wanted}, tensors);
    for (int index = 0; index < count; index++)
        (void)tensor_keep_if(status, &tensors[index]);
    return file_explain(status, "load", archive->path);
}

vke_status vke_archive_load(vke_archive *archive, vke_device *device, int count,
                            const char *const names[], vke_tensor *tensors[])
{
    return archive_load(archive, device, count, names, NULL, tensors);
}

vke_status vke_archive_load_as(vke_archive *archive, vke_device *device, int count,
                               const char *const names[], vke_dtype dtype, vke_tensor *tensors[])
{
    return archive_load(archive, device, count, names, &dtype, tensors);
}
