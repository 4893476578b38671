// vke_safetensors_save().
#include "einsum/archives/safetensors.h"
#include "einsum/archives/saving.h"
#include "einsum/tensor.h"
#include "runtime/numbers.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(NPY_HOST_ORDER == '<', "the format is little-endian, and nothing here swaps bytes");

// The widest elements go first, which leaves all of them aligned without a hole.
enum { WIDEST_ELEMENT_BYTES = 8 };

static vke_status check_member(const char *name, vke_dtype dtype)
{
    if (strcmp(name, SAFETENSORS_NOTES_KEY) == 0)
        return fail(VKE_ERROR_ARGUMENT, "the format keeps that name for its metadata");
    if (!safetensors_type_name(dtype))
        return fail(VKE_ERROR_DTYPE, "safetensors has no %s: cast the tensor to c64, or use NPZ",
                    dtype_facts[dtype].name);
    return VKE_OK;
}

// Takes over the value, which is null if memory ran out.
static vke_status put(json_t *object, const char *key, json_t *value)
{
    return json_object_set_new(object, key, value) == 0 ? VKE_OK : fail_host_memory();
}

static vke_status describe_notes(const struct saving *saving, json_t *header)
{
    json_t *notes = json_object();
    TRY(put(header, SAFETENSORS_NOTES_KEY, notes));
    for (int index = 0; index < saving->note_count; index++) {
        const vke_archive_note *note = &saving->notes[index];
        TRY(check_key(notes, note->key));
        if (json_object_set_new(notes, note->key, json_string(note->value)) != 0)
            return fail(VKE_ERROR_ARGUMENT, "the value of the note '%s' is null or not UTF-8",
                        note->key);
    }
    return VKE_OK;
}

static json_t *describe_tensor(const vke_tensor *tensor, int64_t start)
{
    json_t *shape = json_array();
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (json_array_append_new(shape, json_integer(tensor->shape[axis])) != 0) {
            json_decref(shape);
            return NULL;
        }
    }
    json_int_t first = start, end = start + tensor_bytes(tensor);
    return json_pack("{sssos[II]}", "dtype", safetensors_type_name(tensor->dtype), "shape", shape,
                     "data_offsets", first, end);
}

// The header has the caller's order, whatever that of the elements is.
static vke_status describe(const struct saving *saving, json_t *header)
{
    if (saving->note_count > 0)
        TRY(describe_notes(saving, header));
    int64_t starts[WIDEST_ELEMENT_BYTES + 1] = {0}; // by the width of an element
    for (int index = 0; index < saving->count; index++)
        for (int width = 1; width < dtype_facts[saving->tensors[index]->dtype].bytes; width++)
            starts[width] += tensor_bytes(saving->tensors[index]);
    for (int index = 0; index < saving->count; index++) {
        const vke_tensor *tensor = saving->tensors[index];
        int64_t *start = &starts[dtype_facts[tensor->dtype].bytes];
        TRY(put(header, saving->names[index], describe_tensor(tensor, *start)));
        *start += tensor_bytes(tensor);
    }
    return VKE_OK;
}

static vke_status write_header(struct draft *draft, const char *text)
{
    int64_t length = (int64_t)strlen(text), padded = round_up(length, WIDEST_ELEMENT_BYTES);
    if (padded > SAFETENSORS_MAX_HEADER_BYTES)
        return fail(VKE_ERROR_LIMIT, "its header would be beyond the format's limit of 100 MB");
    TRY(draft_append(draft, &padded, SAFETENSORS_LENGTH_BYTES));
    TRY(draft_append(draft, text, length));
    return draft_append(draft, "        ", padded - length);
}

static vke_status write_safetensors(struct saving *saving)
{
    json_t *header = json_object();
    vke_status status = describe(saving, header);
    char *text = status == VKE_OK ? json_dumps(header, JSON_COMPACT) : NULL;
    json_decref(header);
    TRY(status);
    status = text ? write_header(&saving->draft, text) : fail_host_memory();
    free(text);
    TRY(status);
    for (int width = WIDEST_ELEMENT_BYTES; width > 0; width /= 2)
        for (int index = 0; index < saving->count; index++)
            if (dtype_facts[saving->tensors[index]->dtype].bytes == width)
                TRY(draft_append_tensor(&saving->draft, saving->tensors[index], &saving->meter));
    return VKE_OK;
}

vke_status vke_safetensors_save(int count, const char *const names[], vke_tensor *const tensors[],
                                int note_count, const vke_archive_note notes[], const char *path,
                                uint32_t flags)
{
    static const struct saved_format format = {VKE_ARCHIVE_OVERWRITE, check_member,
                                               write_safetensors};
    REQUIRE(path);
    return archive_save(&format, &(struct saving){count, names, tensors, note_count, notes, flags},
                        path);
}
