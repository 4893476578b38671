#include "runtime/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 256 };

static bool reserve(struct text *text, size_t length)
{
    if (text->failed)
        return false;
    if (text->length + length < text->capacity)
        return true;
    size_t capacity = 2 * (text->length + length) + FIRST_CAPACITY;
    char *data = realloc(text->data, capacity);
    text->failed = !data;
    if (data) {
        text->data = data;
        text->capacity = capacity;
    }
    return data;
}

void text_append(struct text *text, const void *bytes, size_t length)
{
    if (!reserve(text, length))
        return;
    if (length > 0)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_format(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (!reserve(text, length))
        return;
    va_start(arguments, format);
    (void)vsnprintf(text->data + text->length, length + 1, format, arguments);
    va_end(arguments);
    text->length += length;
}

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}
