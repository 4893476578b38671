// The files of shaders/glsl/, embedded at build time.
#pragma once

#include "runtime/text.h"

struct shader_file {
    const char *name;
    const char *contents;
};

// Ends with a null name.
extern const struct shader_file shader_files[];

// Appends a file, replacing each line `#include "name"` by the file that it names.
void source_append(struct text *source, const char *name);
