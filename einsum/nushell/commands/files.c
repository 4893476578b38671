// NumPy's .npy files.
#include "commands/commands.h"
#include "commands/operands.h"
#include "commands/paths.h"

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
    TRY(load_succeeded(call, name ? vke_npy_load_as(device, path, flags, dtype, &tensor)
                                  : vke_npy_load(device, path, flags, &tensor)));
    return give_made(call, VKE_OK, &tensor, result);
}

static bool run_to_npy(struct call *call, struct value *result)
{
    (void)result;
    const char *path = NULL;
    vke_tensor *tensor = NULL;
    bool overwrites = call_switch(call, "force");
    TRY(destination_path(call, &path) && input_operand(call, &tensor));
    return file_succeeded(call, vke_npy_save(tensor, path, overwrites ? VKE_NPY_OVERWRITE : 0));
}

const struct command file_commands[] = {
    {.name = "vulkan matrix from-npy",
     .description = "Load a NumPy .npy file onto a device.",
     .details = "With --shared, the file must not be changed in place while the matrix lives. It "
                "may be removed, or replaced by `to-npy --force`.",
     .search_terms = "numpy np.load open read file mmap",
     .input = TYPE_NOTHING,
     .output = TYPE_CUSTOM,
     .parameters =
         {{REQUIRED, "path", TYPE_PATH, "The file to read"},
          DEVICE_FLAG,
          {FLAG, "dtype", TYPE_STRING,
           "The dtype to convert to. u8 keeps bytes, and bf16 reads the files of ml_dtypes",
           .complete = complete_dtype},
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
     .search_terms = "numpy np.save write export file",
     .output = TYPE_NOTHING,
     .parameters = {{REQUIRED, "path", TYPE_PATH, "The file to write"}, FORCE_FLAG},
     .examples = {{"Write a file, replacing any that is there",
                   "vulkan matrix identity 3 | vulkan matrix to-npy --force eye.npy; 'eye.npy' | "
                   "path exists",
                   "true"}},
     .run = run_to_npy},
    {0},
};
