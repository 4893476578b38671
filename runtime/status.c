#include "runtime/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = 1024 };

static _Thread_local char message[MESSAGE_BYTES];
static _Thread_local struct span blamed;
static _Thread_local bool located;

// Truncation can cut a character in two, and callers pass messages on as UTF-8.
static void drop_last_character(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && ((unsigned char)text[length - 1] & 0xC0) == 0x80)
        length--;
    text[length > 0 ? length - 1 : 0] = '\0';
}

void error_set(const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (length >= MESSAGE_BYTES)
        drop_last_character(text);
    memcpy(message, text, strlen(text) + 1);
    located = false;
}

void error_locate(struct span span)
{
    if (span.end == 0)
        return;
    error_set("%s (at position %zu of the spec)", message, span.start);
    blamed = span;
    located = true;
}

const char *error_message(void)
{
    return message;
}

bool error_span(struct span *span)
{
    *span = blamed;
    return located;
}
