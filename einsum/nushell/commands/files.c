// NumPy's files.
#include "commands/commands.h"
#include "commands/operands.h"

#include <unistd.h>

// The plugin's own working directory is not Nushell's.
static bool absolute_path(struct call *call, const char **path)
{
    struct value folder;
    *path = call_argument(call, 0)->text;
    if (**path == '/')
        return true;
    TRY(call_ask(call, "GetCurrentDir", NULL, &folder));
    if (folder.kind != VALUE_STRING)
        return refuse(call, call->head, "File error", "Nushell has no current directory");
    *path = call_print(call, "%s/%s", folder.text, *path);
    return true;
}

static bool file_succeeded(struct call *call, vke_status status)
{
    if (status == VKE_ERROR_FILE)
        return refuse(call, call_argument(call, 0)->span, "File error", "%s", vke_last_error());
    return succeeded(call, status);
}

static bool run_from_npy(struct call *call, struct value *result)
{
    const char *path = NULL;
    vke_device *device = NULL;
    vke_tensor *tensor = NULL;
    uint32_t flags = call_switch(call, "shared") ? VKE_NPY_SHARED : 0;
    TRY(absolute_path(call, &path) && choose_device(call, &device));
    const struct value *name = call_flag(call, "dtype");
    vke_dtype dtype = VKE_F64;
    TRY(!name || dtype_from(call, name, &dtype));
    TRY(file_succeeded(call, name ? vke_npy_load_as(device, path, flags, dtype, &tensor)
                                  : vke_npy_load(device, path, flags, &tensor)));
    return give_made(call, VKE_OK, &tensor, result);
}

static bool run_to_npy(struct call *call, struct value *result)
{
    (void)result;
    const char *path = NULL;
    vke_tensor *tensor = NULL;
    bool overwrites = call_switch(call, "force");
    TRY(absolute_path(call, &path) && input_operand(call, &tensor));
    // The library makes sure of this too, but cannot name the flag.
    if (!overwrites && access(path, F_OK) == 0)
        return refuse(call, call_argument(call, 0)->span, "Destination file already exists",
                      "'%s' already exists: pass --force to replace it", path);
    return file_succeeded(call, vke_npy_save(tensor, path, overwrites ? VKE_NPY_OVERWRITE : 0));
}

const struct command file_commands[] = {
    {.name = "vulkan matrix from-npy",
     .description = "Load a NumPy .npy file onto a device.",
     .details = "With --shared, the file must not be changed in place while the matrix lives. It "
                "may be removed, or replaced by `to-npy --force`.",
     .search_terms = "numpy load open read file",
     .input = TYPE_NOTHING,
     .output = TYPE_CUSTOM,
     .parameters = {{REQUIRED, "path", TYPE_PATH, "The file to read"},
                    DEVICE_FLAG,
                    {FLAG, "dtype", TYPE_STRING,
                     "The dtype to give, such as u8 to keep bytes as they are"},
                    {FLAG, "shared", TYPE_NOTHING,
                     "Use the mapped file without a copy, where the device allows it"}},
     .examples = {{"Save a matrix and load it again",
                   "[1 2] | vulkan matrix to-npy v.npy; vulkan matrix from-npy v.npy | vulkan "
                   "matrix into-nu",
                   "[1.0 2.0]"}},
     .run = run_from_npy},
    {.name = "vulkan matrix to-npy",
     .description = "Save a matrix as a NumPy .npy file.",
     .details = "The file appears whole or not at all.",
     .search_terms = "numpy save write export file",
     .output = TYPE_NOTHING,
     .parameters = {{REQUIRED, "path", TYPE_PATH, "The file to write"},
                    {FLAG, "force", TYPE_NOTHING, "Replace the file if it exists", 'f'}},
     .examples = {{"Write a file, replacing any that is there",
                   "vulkan matrix identity 3 | vulkan matrix to-npy --force eye.npy; 'eye.npy' | "
                   "path exists",
                   "true"}},
     .run = run_to_npy},
    {0},
};
