#include "shaders/sources.h"

#include <string.h>

// NOLINTNEXTLINE(misc-no-recursion): as deep as our own files nest
static void append_file(struct text *source, const char *name, size_t name_length)
{
    static const char directive[] = "#include \"";
    const struct shader_file *file = shader_files;
    while (file->name &&
           (strncmp(file->name, name, name_length) != 0 || file->name[name_length] != '\0'))
        file++;
    if (!file->name) {
        text_format(source, "#error no shader file %.*s\n", (int)name_length, name);
        return;
    }
    const char *rest = file->contents;
    for (const char *line = NULL; (line = strstr(rest, directive));) {
        text_append(source, rest, (size_t)(line - rest));
        const char *included = line + strlen(directive);
        size_t length = strcspn(included, "\"");
        append_file(source, included, length);
        rest = included + length + 1;
    }
    text_append(source, rest, strlen(rest));
}

void source_append(struct text *source, const char *name)
{
    append_file(source, name, strlen(name));
}
