#include "runtime/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = 1024 };

static _Thread_local char message[MESSAGE_BYTES];
static _Thread_local struct span blamed;
static _Thread_local bool located;

// The bytes of the UTF-8 character that starts at `text`, or 0 if none does.
static int character_bytes(const unsigned char *text)
{
    if (*text < 0x80)
        return 1;
    // The second byte rules out long forms, surrogates and code points that are too high.
    int least = *text == 0xE0 ? 0xA0 : *text == 0xF0 ? 0x90 : 0x80;
    int most = *text == 0xED ? 0x9F : *text == 0xF4 ? 0x8F : 0xBF;
    if (*text < 0xC2 || *text > 0xF4 || text[1] < least || text[1] > most)
        return 0;
    int bytes = *text < 0xE0 ? 2 : *text < 0xF0 ? 3 : 4;
    for (int index = 2; index < bytes; index++)
        if ((text[index] & 0xC0) != 0x80)
            return 0;
    return bytes;
}

// Messages quote what callers gave, and may be cut short, yet callers pass them on as UTF-8.
static void replace_invalid_bytes(unsigned char *text)
{
    while (*text) {
        if (character_bytes(text) == 0)
            *text = '?';
        text += character_bytes(text);
    }
}

void error_set(const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    replace_invalid_bytes((unsigned char *)text);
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
