#include "commands/paths.h"

#include <unistd.h>

// The plugin's own working directory is not Nushell's.
bool absolute_path(struct call *call, const char **path)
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

// The library makes sure of this too, but cannot name the flag.
bool destination_path(struct call *call, const char **path)
{
    TRY(absolute_path(call, path));
    return call_switch(call, "force") || access(*path, F_OK) != 0 ||
           refuse(call, call_argument(call, 0)->span, "Destination file already exists",
                  "'%s' already exists: pass --force to replace it", *path);
}

bool file_succeeded(struct call *call, vke_status status)
{
    if (status == VKE_ERROR_FILE)
        return refuse(call, call_argument(call, 0)->span, "File error", "%s", vke_last_error());
    return succeeded(call, status);
}

const char *remedy_for_file(const char *problem)
{
    static const struct {
        const char *words, *remedy;
    } remedies[] = {
        {"ask for the dtype bf16", "pass --dtype bf16"},
        {"it is an NPY file", "use `vulkan matrix from-npy`"},
        {"it is a zip or .npz archive", "use `vulkan matrix from-npz`"},
        {"it is a safetensors file", "use `vulkan matrix from-safetensors`"},
    };
    for (size_t index = 0; index < sizeof remedies / sizeof *remedies; index++)
        if (strstr(problem, remedies[index].words))
            return remedies[index].remedy;
    return NULL;
}

bool load_succeeded(struct call *call, vke_status status)
{
    if (file_succeeded(call, status))
        return true;
    call->failure.help = remedy_for_file(vke_last_error());
    return false;
}
