#include "einsum/archives/safetensors.h"

#include "einsum/npy/formats.h"
#include "einsum/shape.h"
#include "runtime/numbers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct stored_type {
    const char *name;
    int bits;
    const char *descr; // NPY's name for it; null if no tensor holds it
} types[] = {
    {"F16", 16, "<f2"}, {"BF16", 16, "<V2"}, {"F32", 32, "<f4"}, {"F64", 64, "<f8"},
    {"C64", 64, "<c8"}, {"BOOL", 8, "b1"},   {"U8", 8, "u1"},    {"I8", 8, "i1"},
    {"U16", 16, "<u2"}, {"I16", 16, "<i2"},  {"U32", 32, "<u4"}, {"I32", 32, "<i4"},
    {"U64", 64, "<u8"}, {"I64", 64, "<i8"},  {"F8_E4M3", 8},     {"F8_E5M2", 8},
    {"F8_E8M0", 8},     {"F6_E2M3", 6},      {"F6_E3M2", 6},     {"F4", 4},
};

const char *safetensors_type_name(vke_dtype dtype)
{
    for (int index = 0; types[index].descr; index++)
        if (strcmp(types[index].descr + (types[index].bits > 8), npy_type_of(dtype)->code) == 0)
            return types[index].name;
    return NULL;
}

vke_status safetensors_measure(const unsigned char *start, int64_t file_bytes, int64_t *bytes)
{
    TRY(file_check_format(start, file_bytes, FILE_SAFETENSORS));
    uint64_t length = 0;
    for (int place = SAFETENSORS_LENGTH_BYTES - 1; place >= 0; place--)
        length = length << 8 | start[place];
    if (length > SAFETENSORS_MAX_HEADER_BYTES)
        return fail(VKE_ERROR_LIMIT,
                    "its header of %" PRIu64 " bytes is beyond the format's limit of 100 MB",
                    length);
    *bytes = (int64_t)length;
    if (*bytes > file_bytes - SAFETENSORS_LENGTH_BYTES)
        return fail(VKE_ERROR_FILE,
                    "it is truncated: its header takes %" PRId64 " bytes, but it has only %" PRId64,
                    *bytes + SAFETENSORS_LENGTH_BYTES, file_bytes);
    return VKE_OK;
}

vke_status safetensors_parse_json(const char *text, int64_t bytes, json_t **object)
{
    json_error_t error;
    *object = json_loadb(text, (size_t)bytes, JSON_REJECT_DUPLICATES, &error);
    if (json_is_object(*object))
        return VKE_OK;
    if (*object) {
        json_decref(*object);
        *object = NULL;
        return fail(VKE_ERROR_FILE, "its JSON is a list, not an object");
    }
    if (json_error_code(&error) == json_error_out_of_memory)
        return fail_host_memory();
    // jansson goes on to quote the bytes at fault, which need not be text.
    const char *quote = strstr(error.text, " near '");
    return fail(VKE_ERROR_FILE, "its JSON is malformed at byte %d: %.*s", error.position,
                (int)(quote ? (size_t)(quote - error.text) : strlen(error.text)), error.text);
}

// What the header says of one tensor.
struct entry {
    const char *name, *type_name;
    const struct stored_type *type; // null for one that this table lacks
    const json_t *shape;
    int64_t start, end; // after the header
};

static bool is_count(const json_t *number)
{
    return json_is_integer(number) && json_integer_value(number) >= 0;
}

static vke_status read_entry(const json_t *object, struct entry *entry)
{
    const json_t *offsets = json_object_get(object, "data_offsets");
    const json_t *start = json_array_get(offsets, 0), *end = json_array_get(offsets, 1);
    entry->type_name = json_string_value(json_object_get(object, "dtype"));
    entry->shape = json_object_get(object, "shape");
    entry->start = json_integer_value(start);
    entry->end = json_integer_value(end);
    if (!entry->type_name)
        return fail(VKE_ERROR_FILE, "it has no `dtype`");
    if (json_array_size(offsets) != 2 || !is_count(start) || !is_count(end) ||
        entry->end < entry->start)
        return fail(VKE_ERROR_FILE, "its `data_offsets` are not a start and an end");
    bool is_shape = json_is_array(entry->shape);
    int64_t size = 1;
    for (size_t axis = 0; is_shape && axis < json_array_size(entry->shape); axis++) {
        is_shape = is_count(json_array_get(entry->shape, axis));
        size = saturating_product(size, json_integer_value(json_array_get(entry->shape, axis)));
    }
    if (!is_shape)
        return fail(VKE_ERROR_FILE, "its `shape` is not a list of whole numbers from 0 up");

    entry->type = NULL;
    for (int index = 0; index < COUNT_OF(types); index++)
        if (strcmp(entry->type_name, types[index].name) == 0)
            entry->type = &types[index];
    int64_t bits = entry->type ? saturating_product(size, entry->type->bits) : 0;
    if (entry->type && (bits % 8 != 0 || bits / 8 != entry->end - entry->start))
        return fail(VKE_ERROR_FILE,
                    "it is inconsistent: its shape has %s%" PRId64 " elements of %s, but its "
                    "offsets span %" PRId64 " bytes",
                    size == INT64_MAX ? "over " : "", size, entry->type->name,
                    entry->end - entry->start);
    return VKE_OK;
}

static int compare_places(const void *left, const void *right)
{
    const struct entry *first = left, *second = right;
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    return (first->end > second->end) - (first->end < second->end);
}

static vke_status check_place(const struct entry *entry, int64_t covered, int64_t data_bytes)
{
    if (entry->start < covered)
        return fail(VKE_ERROR_FILE, "it overlaps another member");
    if (entry->start > covered)
        return fail(VKE_ERROR_FILE, "a hole of %" PRId64 " bytes lies before it",
                    entry->start - covered);
    if (entry->end > data_bytes)
        return fail(VKE_ERROR_FILE,
                    "the file is truncated: the member ends %" PRId64 " bytes after the header, "
                    "but only %" PRId64 " follow it",
                    entry->end, data_bytes);
    return VKE_OK;
}

static vke_status check_entries(json_t *header, int64_t data_bytes, struct entry *entries)
{
    size_t count = 0;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(header, name, value) {
        if (strcmp(name, SAFETENSORS_NOTES_KEY) != 0) {
            entries[count].name = name;
            TRY(member_explain(read_entry(value, &entries[count++]), name));
        } else if (!json_is_object(value) && !json_is_null(value)) {
            return fail(VKE_ERROR_FILE, "its `" SAFETENSORS_NOTES_KEY "` is not an object");
        }
    }
    qsort(entries, count, sizeof *entries, compare_places);
    int64_t covered = 0;
    for (size_t index = 0; index < count; covered = entries[index++].end)
        TRY(member_explain(check_place(&entries[index], covered, data_bytes), entries[index].name));
    if (covered < data_bytes)
        return fail(VKE_ERROR_FILE, "its last %" PRId64 " bytes belong to no member",
                    data_bytes - covered);
    return VKE_OK;
}

vke_status safetensors_check(json_t *header, int64_t data_offset, int64_t file_bytes)
{
    struct entry *entries = calloc(json_object_size(header) + 1, sizeof *entries);
    vke_status status =
        entries ? check_entries(header, file_bytes - data_offset, entries) : fail_host_memory();
    free(entries);
    return status;
}

// Whether a tensor can hold the entry.
static vke_status describe_entry(const struct entry *entry, struct npy_header *header)
{
    if (json_array_size(entry->shape) > VKE_MAX_RANK)
        return fail(VKE_ERROR_LIMIT, "its rank is beyond the limit of %d", VKE_MAX_RANK);
    header->rank = (int)json_array_size(entry->shape);
    for (int axis = 0; axis < header->rank; axis++)
        header->shape[axis] = json_integer_value(json_array_get(entry->shape, (size_t)axis));
    if (!entry->type)
        return fail(VKE_ERROR_DTYPE, "its type is unknown");
    if (!entry->type->descr)
        return fail(VKE_ERROR_DTYPE, "it holds %s, which no tensor can", entry->type->name);
    TRY(npy_encoding_from_text(entry->type->descr, &header->encoding));
    npy_keep_bytes(&header->encoding);
    return shape_check(header->rank, header->shape);
}

vke_status safetensors_add(struct contents *contents, const char *name, const json_t *object,
                           int64_t data_offset, int64_t part)
{
    struct entry entry = {0};
    TRY(member_explain(read_entry(object, &entry), name));
    struct npy_header header = {.rank = -1, .data_offset = data_offset + entry.start};
    vke_status status = describe_entry(&entry, &header);
    return contents_add(contents, name, entry.type_name, &header, part, status);
}

vke_status safetensors_add_notes(struct contents *contents, json_t *notes)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(notes, key, value) {
        char *written = json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY);
        const char *text = json_is_string(value) ? json_string_value(value) : written;
        vke_status status = text ? contents_add_note(contents, key, text) : fail_host_memory();
        free(written);
        TRY(status);
    }
    return VKE_OK;
}
