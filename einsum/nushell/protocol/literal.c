// The results of examples, which are written as text and sent as values.
#include "protocol/command.h"

#include <stdlib.h>

enum { MAX_ITEMS = 32 };

static char *take_word(struct pool *pool, const char **text)
{
    size_t length = strcspn(*text, " :]}");
    char *word = length > 0 ? pool_allocate(pool, length + 1, 1) : NULL;
    if (word)
        memcpy(word, *text, length);
    *text += length + strspn(*text + length, ": ");
    return word;
}

static struct value word_value(const char *word)
{
    char *end = NULL;
    int64_t integer = strtoll(word, &end, 10);
    if (!*end)
        return value_int(integer);
    double real = strtod(word, &end);
    if (!*end)
        return value_float(real);
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0)
        return value_bool(word[0] == 't');
    return value_string(word);
}

static bool take_value(struct pool *pool, const char **text, struct value *value)
{
    if (**text != '[' && **text != '{') {
        const char *word = take_word(pool, text);
        if (word)
            *value = word_value(word);
        return word != NULL;
    }
    bool is_list = *(*text)++ == '[';
    void *room = pool_allocate(pool, MAX_ITEMS, sizeof(struct field));
    *value = (struct value){is_list ? VALUE_LIST : VALUE_RECORD, .items = room};
    for (; **text != (is_list ? ']' : '}'); value->count++) {
        TRY(room && value->count < MAX_ITEMS);
        if (is_list) {
            TRY(take_value(pool, text, &value->items[value->count]));
        } else {
            struct field *field = &value->fields[value->count];
            field->name = take_word(pool, text);
            TRY(field->name && take_value(pool, text, &field->value));
        }
    }
    *text += 1 + strspn(*text + 1, " ");
    return true;
}

bool parse_literal(struct pool *pool, const char *text, struct value *value)
{
    return take_value(pool, &text, value) && *text == '\0';
}
