#include "einsum/spec/vocabulary.h"

#include "runtime/numbers.h"

#include <stdlib.h>
#include <string.h>

size_t word_length(const char *text)
{
    size_t length = 0;
    while (starts_word(text[length]) || is_digit(text[length]))
        length++;
    return length;
}

// Equal words compare equal, but equal numbers go by their places.
static int compare_spellings(const char *text, struct word left, struct word right)
{
    int order =
        memcmp(text + left.start, text + right.start, (size_t)smaller(left.length, right.length));
    if (order != 0 || left.length != right.length)
        return order != 0 ? order : (int)left.length - (int)right.length;
    return is_digit(text[left.start]) ? (int)left.start - (int)right.start : 0;
}

static int compare_words(const void *left, const void *right, void *text)
{
    const struct word *first = left, *second = right;
    int order = compare_spellings(text, *first, *second);
    return order != 0 ? order : (int)first->start - (int)second->start;
}

// Counts the words, and lists them unless `words` is null.
static int list_words(const char *text, struct word *words)
{
    int count = 0;
    for (size_t position = 0; text[position];) {
        size_t length = word_length(text + position);
        if (length > 0 && words)
            words[count] = (struct word){(uint32_t)position, (uint32_t)length};
        count += length > 0;
        position += length > 0 ? length : 1;
    }
    return count;
}

vke_status vocabulary_gather(struct arena *arena, const char *text, struct vocabulary *vocabulary)
{
    char *copy = NULL;
    struct word *words = NULL;
    int count = list_words(text, NULL), distinct = 0;
    TRY(ARENA_COPY(arena, copy, text, strlen(text)));
    TRY(ARENA_NEW(arena, words, count));
    list_words(text, words);
    qsort_r(words, (size_t)count, sizeof *words, compare_words, copy);
    for (int index = 0; index < count; index++)
        if (distinct == 0 || compare_spellings(text, words[distinct - 1], words[index]) != 0)
            words[distinct++] = words[index];
    *vocabulary = (struct vocabulary){copy, words, distinct};
    return VKE_OK;
}

int vocabulary_find(const struct vocabulary *vocabulary, struct span span)
{
    struct word wanted = {(uint32_t)span.start, (uint32_t)(span.end - span.start)};
    for (int low = 0, high = vocabulary->count; low < high;) {
        int middle = low + (high - low) / 2;
        int order = compare_spellings(vocabulary->text, vocabulary->words[middle], wanted);
        if (order == 0)
            return middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}
