// The file that a command's first argument names.
#pragma once

#include "commands/library.h"

#define FORCE_FLAG                                                                                 \
    {                                                                                              \
        FLAG, "force", TYPE_NOTHING, "Replace the file if it exists", 'f'                          \
    }

bool absolute_path(struct call *call, const char **path);
// Also refuses a file that exists, without --force.
bool destination_path(struct call *call, const char **path);
// As succeeded(), but a fault of the file's points at its name.
bool file_succeeded(struct call *call, vke_status status);
// The same, with the remedy in Nushell's words where the library has it in C's.
bool load_succeeded(struct call *call, vke_status status);
// The command or flag that gets past a problem that the library named. May be null.
const char *remedy_for_file(const char *problem);
