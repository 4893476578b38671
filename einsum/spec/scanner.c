#include "einsum/spec/scanner.h"

#include "einsum/spec/spec.h"
#include "runtime/utf8.h"

#include <stdio.h>
#include <string.h>

vke_status scanner_check_text(const char *text)
{
    if (strnlen(text, SPEC_MAX_BYTES + 1) > SPEC_MAX_BYTES)
        return fail(VKE_ERROR_LIMIT, "the spec is beyond the limit of 16 MiB");
    int code_point = 0;
    for (size_t position = 0, length = 0; text[position]; position += length)
        if (!(length = utf8_decode(text + position, &code_point)))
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

bool scanner_accept_word(struct scanner *scanner, const char *expected)
{
    scanner_peek(scanner);
    return word_length(scanner->text + scanner->position) == strlen(expected) &&
           scanner_accept(scanner, expected);
}

bool scanner_accept_label(struct scanner *scanner, int *name, struct span *span)
{
    char next = scanner_peek(scanner);
    if (!starts_word(next) || (next == '_' && !scanner->vocabulary))
        return false;
    const char *rest = scanner->text + scanner->position;
    span->start = scanner->position;
    span->end = scanner->position +=
        scanner->vocabulary ? word_length(rest) : utf8_decode(rest, name);
    if (scanner->vocabulary)
        *name = vocabulary_find(scanner->vocabulary, *span);
    return true;
}

bool scanner_read_digits(struct scanner *scanner, int64_t *whole)
{
    bool overflows = false;
    for (*whole = 0; is_digit(scanner->text[scanner->position]); scanner->position++)
        overflows = overflows || __builtin_mul_overflow(*whole, 10, whole) ||
                    __builtin_add_overflow(*whole, scanner->text[scanner->position] - '0', whole);
    return !overflows;
}

struct span scanner_next_span(struct scanner *scanner)
{
    size_t start =
        scanner_peek(scanner) || scanner->position == 0 ? scanner->position : scanner->position - 1;
    while (((unsigned char)scanner->text[start] & 0xC0) == 0x80)
        start--;
    int code_point = 0;
    return (struct span){start, scanner->text[start]
                                    ? start + utf8_decode(scanner->text + start, &code_point)
                                    : start};
}

vke_status scanner_expected(struct scanner *scanner, const char *expected)
{
    struct span span = scanner_next_span(scanner);
    int code_point = 0;
    utf8_decode(scanner->text + scanner->position, &code_point);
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
    quoted.text[1 + utf8_encode(code_point, &quoted.text[1])] = '\'';
    return quoted;
}

struct quoted quote_word(const char *text, size_t length)
{
    enum { MOST_SHOWN = 64 };
    size_t shown = length < MOST_SHOWN ? length : MOST_SHOWN;
    while (shown < length && ((unsigned char)text[shown] & 0xC0) == 0x80)
        shown--;
    struct quoted quoted;
    (void)snprintf(quoted.text, sizeof quoted.text, "'%.*s%s'", (int)shown, text,
                   shown < length ? "..." : "");
    return quoted;
}
