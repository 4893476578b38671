// vke_npz_save(). libzip pulls each member's bytes from one kind of source, and pushes the
// archive's into another, which is our draft.
#include "einsum/archives/saving.h"
#include "einsum/archives/zip_error.h"
#include "einsum/npy/header.h"
#include "einsum/tensor.h"
#include "runtime/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFLATE_LEVEL = 6,             // zlib's usual, and NumPy's; libzip's own is far slower
    FIRST_DOS_DATE = (1 << 5) | 1, // 1 January 1980, so that the same tensors give the same file
    MAX_NAME_BYTES = 65535 - 4,    // less the suffix
};

struct writing {
    struct saving *saving;
    vke_status status; // of the first of our own calls that failed within libzip
};

// One member as an NPY file.
struct entry {
    struct writing *writing;
    struct text header;
    struct outflow outflow;
    const char *next; // in the header or the chunk
    int64_t left;
};

static vke_status check_member(const char *name, vke_dtype dtype)
{
    if (strlen(name) > MAX_NAME_BYTES)
        return fail(VKE_ERROR_LIMIT, "its name is beyond the limit of %d bytes", MAX_NAME_BYTES);
    return npy_check_saved(dtype);
}

// What a source answers libzip.
static zip_int64_t answer(struct writing *writing, vke_status status, int64_t result)
{
    if (writing->status == VKE_OK)
        writing->status = status;
    return status == VKE_OK ? result : -1;
}

// libzip only needs to hear that there was an error: `writing` has what it was.
static zip_int64_t report_error(void *data, zip_uint64_t bytes)
{
    zip_error_t error;
    zip_error_init_with_code(&error, ZIP_ER_INTERNAL);
    return zip_error_to_data(&error, data, bytes);
}

static zip_int64_t report_size(zip_stat_t *facts, int64_t bytes)
{
    zip_stat_init(facts);
    facts->size = (zip_uint64_t)bytes;
    facts->valid = ZIP_STAT_SIZE;
    return sizeof *facts;
}

static zip_int64_t read_entry(struct entry *entry, void *data, int64_t room)
{
    if (entry->left == 0) {
        if (answer(entry->writing, outflow_next(&entry->outflow), 0) < 0)
            return -1;
        entry->next = entry->outflow.chunk;
        entry->left = entry->outflow.chunk_bytes;
    }
    int64_t bytes = smaller(room, entry->left);
    if (bytes > 0) {
        memcpy(data, entry->next, (size_t)bytes);
        entry->next += bytes;
        entry->left -= bytes;
    }
    return bytes;
}

static zip_int64_t serve_entry(void *context, void *data, zip_uint64_t bytes,
                               zip_source_cmd_t command)
{
    struct entry *entry = context;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_STAT:
        return report_size(data,
                           (int64_t)entry->header.length + tensor_bytes(entry->outflow.tensor));
    case ZIP_SOURCE_OPEN:
        entry->next = entry->header.data;
        entry->left = (int64_t)entry->header.length;
        return 0;
    case ZIP_SOURCE_READ:
        return read_entry(entry, data, (int64_t)bytes);
    case ZIP_SOURCE_ERROR:
        return report_error(data, bytes);
    default: // closing and freeing
        outflow_end(&entry->outflow);
        return 0;
    }
}

static zip_int64_t serve_draft(void *context, void *data, zip_uint64_t bytes,
                               zip_source_cmd_t command)
{
    struct writing *writing = context;
    struct draft *draft = &writing->saving->draft;
    const zip_source_args_seek_t *seek = data;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT:
        return report_size(data, 0);
    case ZIP_SOURCE_WRITE:
        return answer(writing, draft_append(draft, data, (int64_t)bytes), (int64_t)bytes);
    case ZIP_SOURCE_SEEK_WRITE:
        return lseek(draft->file, seek->offset, seek->whence) < 0 ? -1 : 0;
    case ZIP_SOURCE_TELL_WRITE:
        return lseek(draft->file, 0, SEEK_CUR);
    case ZIP_SOURCE_ERROR:
        return report_error(data, bytes);
    default: // there is nothing to read, and draft_finish() commits or rolls back
        return 0;
    }
}

static vke_status add_named(zip_t *zip, const char *name, struct entry *entry)
{
    bool compresses = entry->writing->saving->flags & VKE_ARCHIVE_COMPRESS;
    zip_source_t *source = zip_source_function(zip, serve_entry, entry);
    zip_int64_t index = source ? zip_file_add(zip, name, source, ZIP_FL_ENC_UTF_8) : -1;
    if (index < 0)
        zip_source_free(source);
    if (index < 0 ||
        zip_set_file_compression(zip, (uint64_t)index, compresses ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                 compresses ? DEFLATE_LEVEL : 0) != 0 ||
        zip_file_set_dostime(zip, (uint64_t)index, 0, FIRST_DOS_DATE, 0) != 0)
        return fail_in_zip(zip_get_error(zip));
    return VKE_OK;
}

static vke_status add_entry(zip_t *zip, struct writing *writing, int index, struct entry *entry)
{
    const vke_tensor *tensor = writing->saving->tensors[index];
    *entry = (struct entry){writing, .outflow = {tensor, &writing->saving->meter}};
    TRY(npy_header_format(npy_type_of(tensor->dtype), tensor->rank, tensor->shape, &entry->header));
    struct text name = {0};
    text_format(&name, "%s.npy", writing->saving->names[index]);
    vke_status status = text_status(&name);
    if (status == VKE_OK)
        status = add_named(zip, name.data, entry);
    text_free(&name);
    return status;
}

static vke_status write_entries(struct writing *writing, struct entry *entries)
{
    zip_source_t *source = zip_source_function_create(serve_draft, writing, NULL);
    zip_t *zip = source ? zip_open_from_source(source, ZIP_TRUNCATE, NULL) : NULL;
    if (!zip) {
        zip_source_free(source);
        return fail_host_memory();
    }
    vke_status status = VKE_OK;
    for (int index = 0; status == VKE_OK && index < writing->saving->count; index++)
        status = add_entry(zip, writing, index, &entries[index]);
    if (status == VKE_OK && zip_close(zip) == 0)
        return writing->status;
    if (status == VKE_OK)
        status = writing->status != VKE_OK ? writing->status : fail_in_zip(zip_get_error(zip));
    zip_discard(zip);
    return status;
}

static vke_status write_npz(struct saving *saving)
{
    // libzip writes no file at all for no members.
    static const char empty_zip[22] = "PK\5\6";
    if (saving->count == 0)
        return draft_append(&saving->draft, empty_zip, sizeof empty_zip);
    struct entry *entries = calloc((size_t)saving->count, sizeof *entries);
    if (!entries)
        return fail_host_memory();
    vke_status status = write_entries(&(struct writing){saving}, entries);
    for (int index = 0; index < saving->count; index++)
        text_free(&entries[index].header);
    free(entries);
    return status;
}

vke_status vke_npz_save(int count, const char *const names[], vke_tensor *const tensors[],
                        const char *path, uint32_t flags)
{
    static const struct saved_format format = {VKE_ARCHIVE_OVERWRITE | VKE_ARCHIVE_COMPRESS,
                                               check_member, write_npz};
    REQUIRE(path);
    return archive_save(&format, &(struct saving){count, names, tensors, .flags = flags}, path);
}
