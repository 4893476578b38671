// vke_safetensors_open(): one file, or a model's index and the files that it names.
#include "einsum/archives/archive.h"
#include "einsum/archives/safetensors.h"
#include "einsum/npy/file.h"
#include "einsum/npy/formats.h"
#include "runtime/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A file whose header has been checked.
struct shard {
    json_t *header;
    int64_t data_offset;
};

struct opening {
    vke_archive *archive;
    struct shard *shards; // one for each of the archive's files
    json_t *parts;        // the position of each shard, by the name that the index has for it
    json_t *notes;
};

static vke_status read_json(int file, int64_t offset, int64_t bytes, json_t **object)
{
    char *text = malloc((size_t)bytes + 1);
    vke_status status = text ? file_read(file, offset, text, bytes) : fail_host_memory();
    if (status == VKE_OK)
        status = safetensors_parse_json(text, bytes, object);
    free(text);
    return status;
}

// Where several files have a key, the first counts.
static vke_status gather_notes(struct opening *opening, json_t *notes)
{
    bool failed = json_is_object(notes) && json_object_update_missing(opening->notes, notes) != 0;
    return failed ? fail_host_memory() : VKE_OK;
}

static vke_status open_shard(struct opening *opening, const char *path)
{
    vke_archive *archive = opening->archive;
    int count = archive->file_count, *files = archive->files;
    struct shard *shards = opening->shards;
    TRY(ARENA_GROW(&archive->contents.arena, files, count));
    TRY(ARENA_GROW(&archive->contents.arena, shards, count));
    int64_t file_bytes = 0, bytes = 0;
    TRY(file_open(path, &files[count], &file_bytes));
    archive->files = files;
    opening->shards = shards;
    shards[archive->file_count++] = (struct shard){0};

    unsigned char start[FILE_START_BYTES];
    TRY(file_read(files[count], 0, start, smaller(file_bytes, sizeof start)));
    TRY(safetensors_measure(start, file_bytes, &bytes));
    TRY(read_json(files[count], SAFETENSORS_LENGTH_BYTES, bytes, &shards[count].header));
    shards[count].data_offset = SAFETENSORS_LENGTH_BYTES + bytes;
    TRY(safetensors_check(shards[count].header, shards[count].data_offset, file_bytes));
    return gather_notes(opening, json_object_get(shards[count].header, SAFETENSORS_NOTES_KEY));
}

static vke_status open_single(struct opening *opening)
{
    TRY(open_shard(opening, opening->archive->path));
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach(opening->shards->header, name, entry) {
        if (strcmp(name, SAFETENSORS_NOTES_KEY) != 0)
            TRY(safetensors_add(&opening->archive->contents, name, entry,
                                opening->shards->data_offset, 0));
    }
    return VKE_OK;
}

// An index comes with a download, and so may not lead to other files of the user's.
static bool stays_in_folder(const char *name)
{
    return *name != '/' && strncmp(name, "../", 3) != 0 && !strstr(name, "/../");
}

static vke_status open_named_shard(struct opening *opening, const char *name)
{
    if (!stays_in_folder(name))
        return fail(VKE_ERROR_FILE, "it lies outside the folder of the index");
    const char *index = opening->archive->path, *slash = strrchr(index, '/');
    struct text path = {0};
    text_format(&path, "%.*s%s", slash ? (int)(slash + 1 - index) : 0, index, name);
    vke_status status = text_status(&path);
    if (status == VKE_OK)
        status = open_shard(opening, path.data);
    text_free(&path);
    TRY(status);
    json_t *part = json_integer(opening->archive->file_count - 1);
    return json_object_set_new(opening->parts, name, part) == 0 ? VKE_OK : fail_host_memory();
}

static vke_status add_mapped(struct opening *opening, const char *name, const char *file_name)
{
    if (!file_name)
        return member_explain(fail(VKE_ERROR_FILE, "the index names no file for it"), name);
    bool is_open = opening->shards && json_object_get(opening->parts, file_name);
    vke_status status = is_open ? VKE_OK : open_named_shard(opening, file_name);
    if (status != VKE_OK)
        return file_explain(status, "read its file", file_name);
    int64_t part = json_integer_value(json_object_get(opening->parts, file_name));
    const struct shard *shard = &opening->shards[part];
    const json_t *entry = json_object_get(shard->header, name);
    if (!entry || strcmp(name, SAFETENSORS_NOTES_KEY) == 0)
        return member_explain(
            fail(VKE_ERROR_FILE, "the index places it in '%s', which lacks it", file_name), name);
    return safetensors_add(&opening->archive->contents, name, entry, shard->data_offset, part);
}

static vke_status follow_index(struct opening *opening, json_t *index)
{
    json_t *map = json_object_get(index, "weight_map"), *file_name = NULL;
    if (!json_is_object(map))
        return fail(VKE_ERROR_FILE, "it has no `weight_map`, as a model's .index.json does");
    TRY(gather_notes(opening, json_object_get(index, "metadata")));
    const char *name = NULL;
    json_object_foreach(map, name, file_name) {
        TRY(add_mapped(opening, name, json_string_value(file_name)));
    }
    return VKE_OK;
}

static vke_status open_index(struct opening *opening)
{
    int file = -1;
    int64_t bytes = 0;
    json_t *index = NULL;
    TRY(file_open(opening->archive->path, &file, &bytes));
    vke_status status = bytes > SAFETENSORS_MAX_HEADER_BYTES
                            ? fail(VKE_ERROR_LIMIT, "an index is limited to 100 MB")
                            : read_json(file, 0, bytes, &index);
    close(file);
    if (status == VKE_OK)
        status = follow_index(opening, index);
    json_decref(index);
    return status;
}

static vke_status open_safetensors(vke_archive *archive)
{
    const char *extension = strrchr(archive->path, '.');
    bool is_index = extension && strcasecmp(extension, ".json") == 0;
    struct opening opening = {archive, .parts = json_object(), .notes = json_object()};
    vke_status status = !opening.parts || !opening.notes ? fail_host_memory()
                        : is_index                       ? open_index(&opening)
                                                         : open_single(&opening);
    if (status == VKE_OK)
        status = safetensors_add_notes(&archive->contents, opening.notes);
    for (int part = 0; opening.shards && part < archive->file_count; part++)
        json_decref(opening.shards[part].header);
    json_decref(opening.parts);
    json_decref(opening.notes);
    return status;
}

static vke_status load_tensor(vke_archive *archive, const struct member *member, vke_device *device,
                              struct meter *meter, vke_tensor **tensor)
{
    struct inflow inflow = inflow_of_file(archive->files[member->part], member->data_offset);
    struct npy_header header = {member->encoding, .rank = member->facts.rank};
    memcpy(header.shape, member->facts.shape, (size_t)header.rank * sizeof *header.shape);
    return inflow_read_tensor(&inflow, &header, device, meter, tensor);
}

static void close_safetensors(vke_archive *archive)
{
    for (int part = 0; part < archive->file_count; part++)
        close(archive->files[part]);
}

vke_status vke_safetensors_open(const char *path, vke_archive **archive)
{
    static const struct archive_format format = {open_safetensors, load_tensor, close_safetensors};
    REQUIRE(archive);
    *archive = NULL;
    REQUIRE(path);
    return archive_open(&format, path, archive);
}
