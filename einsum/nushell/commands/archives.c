// NPZ and safetensors files, as records of matrices.
#include "commands/commands.h"
#include "commands/operands.h"
#include "commands/paths.h"

#include <ctype.h>
#include <stdio.h>

// Matrices by name, as the library takes them.
struct members {
    int count;
    const char **names;
    vke_tensor **tensors;
};

static bool reserve_members(struct call *call, size_t most, struct members *members)
{
    *members = (struct members){0};
    return CALL_NEW(call, members->names, most) && CALL_NEW(call, members->tensors, most);
}

static void release_archive(void *archive)
{
    vke_archive_release(archive);
}

static bool describe_member(struct call *call, const vke_archive_member *member, struct value *row)
{
    struct value shape = {VALUE_NOTHING}, dtype = shape, size = shape, problem = shape;
    int64_t bytes = member->status == VKE_OK ? (int64_t)vke_dtype_size(member->dtype) : 0;
    TRY(member->rank < 0 || call_list(call, member->rank, &shape));
    for (int axis = 0; axis < member->rank; axis++) {
        shape.items[axis] = value_int(member->shape[axis]);
        // Only an empty member's other axes can overflow, and its 0 settles that.
        (void)__builtin_mul_overflow(bytes, member->shape[axis], &bytes);
    }
    if (member->status == VKE_OK) {
        dtype = value_string(vke_dtype_name(member->dtype));
        size = (struct value){VALUE_FILESIZE, .integer = bytes};
    } else {
        problem = call_text(call, member->problem);
    }
    return CALL_RECORD(call, row, {"name", call_text(call, member->name)}, {"shape", shape},
                       {"dtype", dtype}, {"stored", call_text(call, member->stored_type)},
                       {"size", size}, {"problem", problem});
}

static bool list_members(struct call *call, const vke_archive *archive,
                         const struct members *members, struct value *table)
{
    TRY(call_list(call, members->count, table));
    for (int index = 0; index < members->count; index++)
        TRY(describe_member(call, vke_archive_find(archive, members->names[index]),
                            &table->items[index]));
    return true;
}

static bool list_notes(struct call *call, const vke_archive *archive, struct value *record)
{
    TRY(call_open_record(call, vke_archive_note_count(archive), record));
    for (int index = 0; index < vke_archive_note_count(archive); index++) {
        const vke_archive_note *note = vke_archive_get_note(archive, index);
        value_add_field(record, call_text(call, note->key).text, call_text(call, note->value));
    }
    return true;
}

static bool choose_named(struct call *call, const vke_archive *archive, struct members *members)
{
    const struct value *arguments = &call->request->arguments;
    TRY(reserve_members(call, arguments->count, members));
    for (uint32_t index = 1; index < arguments->count; index++) {
        const struct value *name = &arguments->items[index];
        TRY(call_goes_on(call));
        if (!vke_archive_find(archive, name->text))
            return refuse(call, name->span, "No such member", "the file has no member '%s'",
                          name->text) ||
                   advise(call, "--list shows its members");
        int earlier = 0;
        while (earlier < members->count && strcmp(members->names[earlier], name->text) != 0)
            earlier++;
        if (earlier == members->count)
            members->names[members->count++] = name->text;
    }
    return true;
}

// A sound member of a type that no matrix holds. --dtype says what NumPy's void type is.
static bool is_foreign(const struct call *call, const vke_archive_member *member)
{
    return member->status == VKE_ERROR_DTYPE &&
           !(member->dtype == VKE_BF16 && call_flag(call, "dtype"));
}

// The names are the file's, so they are kept from steering the terminal.
static void warn_of_member(struct call *call, const vke_archive_member *member)
{
    const char *remedy = remedy_for_file(member->problem);
    const char *text =
        call_print(call, "%s: left out '%s': %s%s%s", call->request->name, member->name,
                   member->problem, remedy ? ": " : "", remedy ? remedy : "");
    for (; *text; text++)
        fputc(iscntrl((unsigned char)*text) ? '?' : *text, stderr);
    fputc('\n', stderr);
}

// Foreign members are left out of a load, with a warning, unless that would leave none.
static bool choose_all(struct call *call, const vke_archive *archive, struct members *members)
{
    int count = vke_archive_count(archive), foreign = 0;
    TRY(reserve_members(call, count, members));
    for (int index = 0; index < count; index++)
        foreign += is_foreign(call, vke_archive_get(archive, index));
    bool leaves_out = foreign < count && !call_switch(call, "list");
    for (int index = 0; index < count; index++) {
        const vke_archive_member *member = vke_archive_get(archive, index);
        if (leaves_out && is_foreign(call, member))
            warn_of_member(call, member);
        else
            members->names[members->count++] = call_text(call, member->name).text;
    }
    return true;
}

static bool load_members(struct call *call, vke_archive *archive, const struct members *members,
                         struct value *record)
{
    const struct value *name = call_flag(call, "dtype");
    vke_device *device = NULL;
    vke_dtype dtype = VKE_F64;
    TRY((!name || dtype_from(call, name, &dtype)) && choose_device(call, &device));
    vke_status status =
        name ? vke_archive_load_as(archive, device, members->count, members->names, dtype,
                                   members->tensors)
             : vke_archive_load(archive, device, members->count, members->names, members->tensors);
    if (!load_succeeded(call, status))
        return !call->failure.help && status != VKE_ERROR_CANCELLED &&
               advise(call,
                      "--list shows the members. To load only some, name them after the path");
    TRY(keep_all(call, members->count, members->tensors));
    TRY(call_open_record(call, members->count, record));
    for (int index = 0; index < members->count; index++) {
        struct value matrix;
        TRY(give_matrix(call, members->tensors[index], &matrix));
        value_add_field(record, members->names[index], matrix);
    }
    return true;
}

static bool read_archive(struct call *call, vke_status (*open)(const char *, vke_archive **),
                         struct value *result)
{
    const char *path = NULL;
    vke_archive *archive = NULL;
    struct members members;
    TRY(absolute_path(call, &path) && load_succeeded(call, open(path, &archive)));
    TRY(call_defer(call, release_archive, archive));
    if (call_switch(call, "metadata"))
        return list_notes(call, archive, result);
    TRY((call_argument(call, 1) ? choose_named : choose_all)(call, archive, &members));
    return call_switch(call, "list") ? list_members(call, archive, &members, result)
                                     : load_members(call, archive, &members, result);
}

static bool run_from_npz(struct call *call, struct value *result)
{
    return read_archive(call, vke_npz_open, result);
}

static bool run_from_safetensors(struct call *call, struct value *result)
{
    return read_archive(call, vke_safetensors_open, result);
}

static bool gather_members(struct call *call, struct members *members)
{
    const struct value *input = NULL;
    TRY(require_input(call, &input));
    if (input->kind != VALUE_RECORD)
        return refuse(call, input->span, "Invalid input", "expected a record of matrices, not %s",
                      value_type_name(input)) ||
               advise(call, "name each one, as in {weight: $weight, bias: $bias}");
    TRY(reserve_members(call, input->count, members));
    for (; members->count < (int)input->count; members->count++) {
        const struct field *field = &input->fields[members->count];
        members->names[members->count] = field->name;
        if (!operand_from(call, &field->value, &members->tensors[members->count])) {
            call_add_label(call, call->head, call_print(call, "in the member '%s'", field->name));
            return false;
        }
    }
    return true;
}

static uint32_t save_flags(const struct call *call)
{
    return (call_switch(call, "force") ? VKE_ARCHIVE_OVERWRITE : 0) |
           (call_switch(call, "compress") ? VKE_ARCHIVE_COMPRESS : 0);
}

static bool run_to_npz(struct call *call, struct value *result)
{
    (void)result;
    const char *path = NULL;
    struct members members;
    TRY(destination_path(call, &path) && gather_members(call, &members));
    return file_succeeded(
        call, vke_npz_save(members.count, members.names, members.tensors, path, save_flags(call)));
}

static bool gather_notes(struct call *call, const struct value *record, vke_archive_note **notes)
{
    TRY(CALL_NEW(call, *notes, record->count));
    for (uint32_t index = 0; index < record->count; index++) {
        const struct value *value = &record->fields[index].value;
        if (value->kind != VALUE_STRING || strlen(value->text) != value->count)
            return refuse(call, value->span, "Invalid metadata",
                          "'%s' must be a string, without zero bytes",
                          record->fields[index].name) ||
                   advise(call, "the format holds only strings: use `into string` or `to json`");
        (*notes)[index] = (vke_archive_note){record->fields[index].name, value->text};
    }
    return true;
}

static bool run_to_safetensors(struct call *call, struct value *result)
{
    (void)result;
    const struct value *metadata = call_flag(call, "metadata");
    const char *path = NULL;
    vke_archive_note *notes = NULL;
    struct members members;
    TRY(destination_path(call, &path) && (!metadata || gather_notes(call, metadata, &notes)));
    TRY(gather_members(call, &members));
    return file_succeeded(call, vke_safetensors_save(members.count, members.names, members.tensors,
                                                     metadata ? (int)metadata->count : 0, notes,
                                                     path, save_flags(call)));
}

#define LOAD_PARAMETERS                                                                            \
    {REST, "names", TYPE_STRING, "The members to load, if not all"},                               \
        {FLAG, "list", TYPE_NOTHING, "Give a table of the members, and load none", 'l'},           \
        DEVICE_FLAG,                                                                               \
    {                                                                                              \
        FLAG, "dtype", TYPE_STRING, "The dtype to convert every member to",                        \
            .complete = complete_dtype                                                             \
    }
#define LOAD_DETAILS                                                                               \
    "A member that no matrix can hold is left out with a warning, and is an error if it is named."

const struct command archive_commands[] = {
    {.name = "vulkan matrix from-npz",
     .description = "Load a NumPy .npz archive as a record of matrices.",
     .details = LOAD_DETAILS,
     .search_terms = "numpy np.load open read file zip archive",
     .input = TYPE_NOTHING,
     .parameters = {{REQUIRED, "path", TYPE_PATH, "The file to read"}, LOAD_PARAMETERS},
     .examples = {{"Load one member",
                   "{x: [1 2], y: [3]} | vulkan matrix to-npz -f a.npz; vulkan matrix from-npz "
                   "a.npz y | get y.data",
                   "[3.0]"},
                  {"See what is in a file",
                   "{x: [1 2]} | vulkan matrix to-npz -f a.npz; vulkan matrix from-npz a.npz "
                   "--list | select name shape dtype",
                   "[{name: x shape: [2] dtype: f64}]"}},
     .run = run_from_npz},
    {.name = "vulkan matrix to-npz",
     .description = "Save a record of matrices as a NumPy .npz archive.",
     .details = "The file appears whole or not at all.",
     .search_terms = "numpy np.savez savez_compressed write export file zip archive",
     .output = TYPE_NOTHING,
     .parameters = {{REQUIRED, "path", TYPE_PATH, "The file to write"},
                    FORCE_FLAG,
                    {FLAG, "compress", TYPE_NOTHING, "Deflate the members"}},
     .examples = {{"Write a compressed file",
                   "{eye: (vulkan matrix identity 100)} | vulkan matrix to-npz --compress eye.npz; "
                   "(ls eye.npz).0.size < 1kb",
                   "true"}},
     .run = run_to_npz},
    {.name = "vulkan matrix from-safetensors",
     .description = "Load a safetensors file, or a model's .index.json, as a record of matrices.",
     .details = LOAD_DETAILS,
     .search_terms = "weights model checkpoint huggingface load_file open read archive",
     .input = TYPE_NOTHING,
     .parameters = {{REQUIRED, "path", TYPE_PATH, "The file, or the index of several"},
                    LOAD_PARAMETERS,
                    {FLAG, "metadata", TYPE_NOTHING, "Give the file's metadata, and load nothing"}},
     .examples = {{"Load every member as f32",
                   "{w: [1 2]} | vulkan matrix to-safetensors -f a.safetensors; vulkan matrix "
                   "from-safetensors a.safetensors --dtype f32 | get w.dtype",
                   "f32"}},
     .run = run_from_safetensors},
    {.name = "vulkan matrix to-safetensors",
     .description = "Save a record of matrices as a safetensors file.",
     .details = "The file appears whole or not at all.",
     .search_terms = "weights model checkpoint huggingface save_file write export archive",
     .output = TYPE_NOTHING,
     .parameters = {{REQUIRED, "path", TYPE_PATH, "The file to write"},
                    FORCE_FLAG,
                    {FLAG, "metadata", TYPE_RECORD, "Strings to keep in the header"}},
     .examples = {{"With metadata",
                   "{w: [1 2]} | vulkan matrix to-safetensors b.safetensors --metadata {format: "
                   "pt}; vulkan matrix from-safetensors b.safetensors --metadata",
                   "{format: pt}"}},
     .run = run_to_safetensors},
    {0},
};
