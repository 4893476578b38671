// vke_npz_open(): a ZIP file of NPY files.
#include "einsum/archives/archive.h"
#include "einsum/archives/zip_error.h"
#include "einsum/npy/file.h"
#include "einsum/npy/formats.h"
#include "runtime/numbers.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define SUFFIX ".npy"

// No deflated byte stands for more than this many.
enum { MAX_DEFLATE_RATIO = 1032 };

static vke_status read_from_entry(struct inflow *inflow, void *data, int64_t bytes)
{
    for (int64_t done = 0; done < bytes;) {
        int64_t count = zip_fread(inflow->handle, (char *)data + done, (uint64_t)(bytes - done));
        if (count < 0)
            return fail_in_zip(zip_file_get_error(inflow->handle));
        if (count == 0)
            return fail(VKE_ERROR_FILE, "it is truncated: it ends before the size that it claims");
        done += count;
    }
    return VKE_OK;
}

// libzip compares the checksum when it is asked for more than there is.
static vke_status read_end(struct inflow *inflow)
{
    int64_t count = zip_fread(inflow->handle, &(char){0}, 1);
    if (count < 0)
        return fail_in_zip(zip_file_get_error(inflow->handle));
    return count == 0 ? VKE_OK : fail(VKE_ERROR_FILE, "it is longer than it claims");
}

// Leaves the inflow at the first element. The caller closes its handle, if it has one.
static vke_status open_entry(zip_t *zip, const zip_stat_t *entry, struct inflow *inflow,
                             struct npy_header *header)
{
    *inflow = (struct inflow){read_from_entry, .handle = zip_fopen_index(zip, entry->index, 0)};
    if (!inflow->handle)
        return fail_in_zip(zip_get_error(zip));
    int64_t bytes = (int64_t)entry->size;
    TRY(inflow_read_header(inflow, bytes, header));
    npy_keep_bytes(&header->encoding);
    if (header->data_offset + header->data_bytes < bytes)
        return fail(VKE_ERROR_FILE,
                    "it is inconsistent: its shape takes %" PRId64 " bytes, but %" PRId64
                    " follow the header",
                    header->data_bytes, bytes - header->data_offset);
    return VKE_OK;
}

static void close_entry(struct inflow *inflow)
{
    if (inflow->handle)
        (void)zip_fclose(inflow->handle);
}

static vke_status check_sizes(const zip_stat_t *entry, int64_t file_bytes)
{
    uint64_t most = entry->comp_method == ZIP_CM_STORE     ? entry->comp_size
                    : entry->comp_method == ZIP_CM_DEFLATE ? entry->comp_size * MAX_DEFLATE_RATIO
                                                           : INT64_MAX;
    if (entry->comp_size > (uint64_t)file_bytes || entry->size > most)
        return fail(VKE_ERROR_FILE,
                    "it is inconsistent: it claims %" PRIu64 " bytes, stored as %" PRIu64
                    " in a file of %" PRId64,
                    entry->size, entry->comp_size, file_bytes);
    return VKE_OK;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

// Whether the entry can be loaded.
static vke_status judge_entry(zip_t *zip, const zip_stat_t *entry, int64_t file_bytes,
                              struct npy_header *header)
{
    if (!ends_with(entry->name, SUFFIX))
        return fail(VKE_ERROR_DTYPE, "it is not an NPY file");
    TRY(check_sizes(entry, file_bytes));
    struct inflow inflow;
    vke_status status = open_entry(zip, entry, &inflow, header);
    close_entry(&inflow);
    if (header->has_foreign_type)
        return VKE_ERROR_DTYPE;
    if (status != VKE_OK)
        *header = (struct npy_header){.rank = -1};
    else if (header->encoding.type->dtype == VKE_BF16)
        return fail(VKE_ERROR_DTYPE, NPY_VOID_PROBLEM);
    return status;
}

static vke_status add_entry(vke_archive *archive, int64_t index, int64_t file_bytes)
{
    zip_stat_t entry;
    if (zip_stat_index(archive->zip, (uint64_t)index, 0, &entry) != 0)
        return fail_in_zip(zip_get_error(archive->zip));
    // Folders, and what the archiver of macOS adds for each file.
    if (ends_with(entry.name, "/") || strstr(entry.name, "__MACOSX/") == entry.name)
        return VKE_OK;
    if (ends_with(entry.name, "/data.pkl"))
        return fail(VKE_ERROR_FILE, "it is a PyTorch checkpoint, which is a Python pickle: save "
                                    "its tensors as safetensors");
    char *name = NULL;
    size_t length = strlen(entry.name) - (ends_with(entry.name, SUFFIX) ? strlen(SUFFIX) : 0);
    TRY(ARENA_COPY(&archive->contents.arena, name, entry.name, length));
    struct npy_header header = {.rank = -1};
    vke_status status = judge_entry(archive->zip, &entry, file_bytes, &header);
    if (status == VKE_ERROR_MEMORY)
        return status;
    const struct npy_type *type = header.encoding.type;
    return contents_add(&archive->contents, name, type ? type->name : header.descr, &header, index,
                        status);
}

static vke_status check_start(int file, int64_t bytes)
{
    unsigned char start[FILE_START_BYTES] = {0};
    TRY(file_read(file, 0, start, smaller(bytes, sizeof start)));
    return file_check_format(start, bytes, FILE_ZIP);
}

static vke_status open_zip(const char *path, zip_t **zip, int64_t *bytes)
{
    int file = -1;
    TRY(file_open(path, &file, bytes));
    vke_status status = check_start(file, *bytes);
    int code = 0;
    if (status == VKE_OK && (*zip = zip_fdopen(file, 0, &code)))
        return VKE_OK; // libzip has the file now
    close(file);
    TRY(status);
    if (code == ZIP_ER_NOZIP)
        return fail(VKE_ERROR_FILE, "it is truncated: the list of members at its end is missing");
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    status = fail_in_zip(&error);
    zip_error_fini(&error);
    return status;
}

static vke_status open_npz(vke_archive *archive)
{
    int64_t bytes = 0;
    TRY(open_zip(archive->path, &archive->zip, &bytes));
    for (int64_t index = 0; index < zip_get_num_entries(archive->zip, 0); index++)
        TRY(add_entry(archive, index, bytes));
    return VKE_OK;
}

static vke_status load_entry(vke_archive *archive, const struct member *member, vke_device *device,
                             struct meter *meter, vke_tensor **tensor)
{
    zip_stat_t entry;
    if (zip_stat_index(archive->zip, (uint64_t)member->part, 0, &entry) != 0)
        return fail_in_zip(zip_get_error(archive->zip));
    struct inflow inflow;
    struct npy_header header;
    vke_status status = open_entry(archive->zip, &entry, &inflow, &header);
    if (status == VKE_OK)
        status = inflow_read_tensor(&inflow, &header, device, meter, tensor);
    if (status == VKE_OK)
        status = tensor_keep_if(read_end(&inflow), tensor);
    close_entry(&inflow);
    return status;
}

static void close_npz(vke_archive *archive)
{
    if (archive->zip)
        zip_discard(archive->zip);
}

vke_status vke_npz_open(const char *path, vke_archive **archive)
{
    static const struct archive_format format = {open_npz, load_entry, close_npz};
    REQUIRE(archive);
    *archive = NULL;
    REQUIRE(path);
    return archive_open(&format, path, archive);
}
