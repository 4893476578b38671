#include "einsum/spec/scanner.h"

#include "einsum/spec/spec.h"

#include <stdio.h>
#include <string.h>

// Returns the character's length in bytes, or 0 if it is not valid UTF-8.
static size_t decode(const char *text, int *code_point)
{
    static const int least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    size_t length = bytes[0] < 0x80   ? 1
                    : bytes[0] < 0xC0 ? 0
                    : bytes[0] < 0xE0 ? 2
                    : bytes[0] < 0xF0 ? 3
                                      : 4;
    *code_point = length == 1 ? bytes[0] : bytes[0] & (0x7F >> length);
    for (size_t index = 1; index < length; index++) {
        if ((bytes[index] & 0xC0) != 0x80)
            return 0;
        *code_point = *code_point << 6 | (bytes[index] & 0x3F);
    }
    bool is_surrogate = *code_point >= 0xD800 && *code_point <= 0xDFFF;
    bool is_valid = bytes[0] < 0xF8 && *code_point >= least[length] && *code_point <= 0x10FFFF;
    return is_valid && !is_surrogate ? length : 0;
}

vke_status scanner_check_text(const char *text)
{
    if (strnlen(text, SPEC_MAX_BYTES + 1) > SPEC_MAX_BYTES)
        return fail(VKE_ERROR_LIMIT, "the spec is beyond the limit of 16 MiB");
    int code_point = 0;
    for (size_t position = 0, length = 0; text[position]; position += length)
        if (!(length = decode(text + position, &code_point)))
            return fail_at(VKE_ERROR_SPEC, ((struct span){position, position + 1}),
                           "the spec is not valid UTF-8");
    return VKE_OK;
}

char scanner_peek(struct scanner *scanner)
{
    scanner->position += strspn(scanner->text + scanner->position, " \t\r\n");
    return scanner->text[scanner->position];
}

bool scanner_accept(struct scanner *scanner, const char *expected)
{
    scanner_peek(scanner);
    bool is_next = strncmp(scanner->text + scanner->position, expected, strlen(expected)) == 0;
    scanner->position += is_next ? strlen(expected) : 0;
    return is_next;
}

bool scanner_accept_label(struct scanner *scanner, int *name, struct span *span)
{
    char next = scanner_peek(scanner);
    if (!is_letter(next) && (unsigned char)next < 0x80)
        return false;
    span->start = scanner->position;
    span->end = scanner->position += decode(scanner->text + scanner->position, name);
    return true;
}

struct span scanner_next_span(struct scanner *scanner)
{
    size_t start =
        scanner_peek(scanner) || scanner->position == 0 ? scanner->position : scanner->position - 1;
    while (((unsigned char)scanner->text[start] & 0xC0) == 0x80)
        start--;
    int code_point = 0;
    return (struct span){
        start, scanner->text[start] ? start + decode(scanner->text + start, &code_point) : start};
}

vke_status scanner_expected(struct scanner *scanner, const char *expected)
{
    struct span span = scanner_next_span(scanner);
    int code_point = 0;
    decode(scanner->text + scanner->position, &code_point);
    if (code_point == 0)
        return fail_at(VKE_ERROR_SPEC, span, "expected %s, but the spec ends", expected);
    return fail_at(VKE_ERROR_SPEC, span, "expected %s, but found %s", expected,
                   quote_character(code_point).text);
}

struct quoted quote_character(int code_point)
{
    struct quoted quoted = {"'"};
    if (code_point < ' ' || code_point == 0x7F) {
        (void)snprintf(quoted.text, sizeof quoted.text, "the character U+%04X",
                       (unsigned)code_point);
        return quoted;
    }
    int length = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    for (int index = length; index > 1; index--, code_point >>= 6)
        quoted.text[index] = (char)(0x80 | (code_point & 0x3F));
    quoted.text[1] = (char)(length == 1 ? code_point : (0xF00 >> length & 0xFF) | code_point);
    quoted.text[length + 1] = '\'';
    return quoted;
}
