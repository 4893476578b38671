// The words of a spec whose subscripts stand in braces. A word's place in the list is the name of
// its label, so names are in the order of code points, as those of letters are.
#pragma once

#include "runtime/arena.h"

// Where it first stands in the text.
struct word {
    uint32_t start, length;
};

// Each whole number is a word of its own wherever it stands, as it makes an unnamed axis.
struct vocabulary {
    const char *text; // null for a spec of letters
    struct word *words;
    int count;
};

// Lists every run of word characters, and keeps a copy of the text in the arena.
vke_status vocabulary_gather(struct arena *arena, const char *text, struct vocabulary *vocabulary);
// The name of the word or number that has these bytes of the text, or -1.
int vocabulary_find(const struct vocabulary *vocabulary, struct span span);
// How many letters, digits, underscores and bytes above ASCII the text starts with.
size_t word_length(const char *text);

static inline bool is_letter(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

static inline bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline bool starts_word(char character)
{
    return is_letter(character) || character == '_' || (unsigned char)character >= 0x80;
}

static inline bool vocabulary_is_number(const struct vocabulary *vocabulary, int name)
{
    return vocabulary->text && name >= 0 &&
           is_digit(vocabulary->text[vocabulary->words[name].start]);
}
