// Reading characters from a spec, for both of its parsers.
#pragma once

#include "einsum/spec/vocabulary.h"

struct scanner {
    const char *text; // valid UTF-8, terminated
    size_t position;
    const struct vocabulary *vocabulary; // null where labels are letters
};

// Short text for a message.
struct quoted {
    char text[96];
};

// Refuses a text that is too long or not UTF-8.
vke_status scanner_check_text(const char *text);

// Skips spaces, and returns the byte after them.
char scanner_peek(struct scanner *scanner);
// Skips spaces, and then `expected` if it comes next.
bool scanner_accept(struct scanner *scanner, const char *expected);
// The same for a whole word, which is not the start of a longer one.
bool scanner_accept_word(struct scanner *scanner, const char *expected);
// Skips spaces, and then a label if one comes next.
bool scanner_accept_label(struct scanner *scanner, int *name, struct span *span);
// Reads the digits that it is at. Returns false if they are beyond 2^63 - 1.
bool scanner_read_digits(struct scanner *scanner, int64_t *whole);
// The next character, or the last if there is none.
struct span scanner_next_span(struct scanner *scanner);
// Fails with "expected ..., but found" the next character.
vke_status scanner_expected(struct scanner *scanner, const char *expected);

// A character, in quotes.
struct quoted quote_character(int code_point);
// A word in quotes, cut short if it is long.
struct quoted quote_word(const char *text, size_t length);
