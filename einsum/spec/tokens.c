#include "einsum/spec/tokens.h"

#include "runtime/numbers.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAME_LENGTH = 32 };

static const char digits[] = "0123456789";

// The names that are in neither table.
static const struct keyword {
    const char *name;
    struct node node;
} other_keywords[] = {
    {"inf", {.kind = NODE_CONSTANT, .number.real = INFINITY}},
    {"nan", {.kind = NODE_CONSTANT, .number.real = NAN}},
    {"pi", {.kind = NODE_CONSTANT, .number.real = M_PI}},
    {"index", {.kind = NODE_INDEX}},
    {"size", {.kind = NODE_SIZE}},
    {"add", {.kind = NODE_ALL_OPERANDS, .function = FUNCTION_ADD}},
    {"multiply", {.kind = NODE_ALL_OPERANDS, .function = FUNCTION_MULTIPLY}},
};

enum { KEYWORD_COUNT = FUNCTION_COUNT + NAMED_FOLD_COUNT + COUNT_OF(other_keywords) };

// The name is null for a function that formulas do not call by name.
static struct keyword keyword_at(int index)
{
    if (index >= FUNCTION_COUNT + NAMED_FOLD_COUNT)
        return other_keywords[index - FUNCTION_COUNT - NAMED_FOLD_COUNT];
    if (index >= FUNCTION_COUNT) {
        enum reduction_id reduction = (enum reduction_id)(index - FUNCTION_COUNT);
        return (struct keyword){reductions[reduction].name,
                                {.kind = NODE_REDUCTION, .reduction = reduction}};
    }
    enum notation notation = functions[index].notation;
    return (struct keyword){
        notation == NOTATION_CALL || notation == NOTATION_SEEDED ? functions[index].name : NULL,
        {.kind = notation == NOTATION_SEEDED ? NODE_RANDOM : NODE_FUNCTION,
         .function = (enum function_id)index}};
}

// Whether one slip of the finger makes `typed` of `name`: two letters exchanged, or one left out,
// doubled or, in a long name, added or replaced. Short names lie too close together for those two:
// gelu is no slip for relu. Letter case is ignored.
static bool is_slip_for(const char *typed, const char *name)
{
    enum { LONG_NAME = 5 };
    bool is_long = strlen(name) >= LONG_NAME;
    size_t same = 0;
    while (name[same] && name[same] == typed[same])
        same++;
    const char *rest = typed + same, *meant = name + same;
    if (!*rest)
        return strlen(meant) <= 1;
    return (*meant && strcmp(rest, meant + 1) == 0) ||
           (strcmp(rest + 1, meant) == 0 && (is_long || (same > 0 && rest[0] == rest[-1]))) ||
           (*meant && is_long && strcmp(rest + 1, meant + 1) == 0) ||
           (*meant && rest[0] == meant[1] && rest[1] == meant[0] &&
            strcmp(rest + 2, meant + 2) == 0);
}

static vke_status fail_unknown(const char *typed, struct span span)
{
    int length = (int)smaller((int64_t)(span.end - span.start), MAX_NAME_LENGTH), found = 0;
    char lower[MAX_NAME_LENGTH + 1] = {0};
    for (int index = 0; index < length; index++)
        lower[index] = (char)(is_letter(typed[index]) ? typed[index] | ' ' : typed[index]);
    const char *meant = NULL;
    for (int index = 0; index < KEYWORD_COUNT; index++) {
        const char *name = keyword_at(index).name;
        if (name && is_slip_for(lower, name)) {
            meant = name;
            found++;
        }
    }
    // A name from mathematics.
    if (strcmp(lower, "ln") == 0)
        meant = functions[FUNCTION_LOG].name;
    if (meant && found <= 1)
        return fail_at(VKE_ERROR_SPEC, span, "unknown name '%.*s'; did you mean '%s'?", length,
                       typed, meant);
    return fail_at(VKE_ERROR_SPEC, span,
                   "unknown name '%.*s'; the functions and reductions are listed under Formulas in "
                   "docs/spec.md, and a name of your own needs a 'let' before it",
                   length, typed);
}

int64_t operand_named(const char *name, size_t length)
{
    if (length == 1)
        return is_letter(name[0]) && name[0] >= 'a' ? name[0] - 'a' : -1;
    if (name[0] != 'a' || strspn(name + 1, digits) != length - 1)
        return -1;
    return strtoll(name + 1, NULL, 10);
}

static bool is_spelled(const char *keyword, const char *name, size_t length)
{
    return keyword && strlen(keyword) == length && memcmp(keyword, name, length) == 0;
}

bool is_keyword(const char *name, size_t length)
{
    bool is_found = is_spelled("let", name, length);
    for (int index = 0; index < KEYWORD_COUNT; index++) {
        struct keyword word = keyword_at(index);
        is_found |=
            reductions[word.node.reduction].order == ORDER_NONE &&
            is_spelled(index < FUNCTION_COUNT ? functions[index].name : word.name, name, length);
    }
    return is_found;
}

vke_status scan_name(struct scanner *scanner, int operand_count, struct node *node)
{
    const char *name = scanner->text + scanner->position;
    size_t length = word_length(name);
    struct span span = {scanner->position, scanner->position + length};
    scanner->position = span.end;

    int64_t operand = operand_named(name, length);
    if (operand >= operand_count || (operand < 0 && length == 1))
        return fail_at(
            VKE_ERROR_SPEC, span,
            "'%.*s' names no operand: there %s %d, called a, b, c, ... or a0, a1, ... in "
            "order, and no 'let' before it defines it. For the position along a label, write "
            "index(i)",
            (int)smaller((int64_t)length, MAX_NAME_LENGTH), name, operand_count == 1 ? "is" : "are",
            operand_count);
    if (operand >= 0) {
        *node = (struct node){.kind = NODE_OPERAND, .slot = (int)operand, .span = span};
        return VKE_OK;
    }
    for (int index = 0; index < KEYWORD_COUNT; index++) {
        struct keyword word = keyword_at(index);
        if (is_spelled(word.name, name, length)) {
            *node = word.node;
            node->span = span;
            return VKE_OK;
        }
    }
    if (is_spelled("let", name, length))
        return fail_at(VKE_ERROR_SPEC, span,
                       "a name is defined before the formula, as in '; let m = max[j](a); a - m'");
    if (is_keyword(name, length))
        return fail_at(VKE_ERROR_SPEC, span,
                       "expected a value, but '%.*s' is an operator, and looser than comparisons",
                       (int)length, name);
    return fail_unknown(name, span);
}

// The length of digits[.digits][e[sign]digits].
static size_t number_length(const char *text)
{
    size_t length = strspn(text, digits);
    if (text[length] == '.')
        length += 1 + strspn(text + length + 1, digits);
    if (text[length] != 'e' && text[length] != 'E')
        return length;
    size_t exponent = length + 1 + (text[length + 1] == '+' || text[length + 1] == '-');
    return is_digit(text[exponent]) ? exponent + strspn(text + exponent, digits) : length;
}

// Reads the digits themselves, as a double holds too few. False for a fraction, or beyond 64 bits.
static bool read_whole(const char *text, size_t length, uint64_t *whole)
{
    size_t point = strspn(text, digits);
    size_t end = text[point] == '.' ? point + 1 + strspn(text + point + 1, digits) : point;
    // The power of ten that the next digit stands for. A spec is too short to make up for more.
    int64_t exponent = end < length ? strtoll(text + end + 1, NULL, 10) : 0;
    int64_t place = (int64_t)point - 1 + larger(smaller(exponent, INT32_MAX), INT32_MIN);
    *whole = 0;
    for (size_t index = 0; index < end; index++) {
        if (index == point)
            continue;
        uint64_t digit = (uint64_t)(text[index] - '0');
        if (place-- < 0 ? digit != 0
                        : __builtin_mul_overflow(*whole, 10, whole) ||
                              __builtin_add_overflow(*whole, digit, whole))
            return false;
    }
    for (; place >= 0 && *whole != 0; place--)
        if (__builtin_mul_overflow(*whole, 10, whole))
            return false;
    return true;
}

// 2^63 is no i64, but its negative is. It is kept as not whole, with the bits of that negative.
static struct number number_of(double real, const char *text, size_t length)
{
    uint64_t whole = 0;
    if (!read_whole(text, length, &whole) || whole > (uint64_t)INT64_MAX + 1)
        return (struct number){.real = real};
    return whole > INT64_MAX ? (struct number){real, INT64_MIN, false}
                             : (struct number){real, (int64_t)whole, true};
}

vke_status scan_number(struct scanner *scanner, struct node *node)
{
    const char *text = scanner->text + scanner->position;
    struct span span = {scanner->position, scanner->position + number_length(text)};
    scanner->position = span.end;
    if (is_letter(scanner->text[span.end]))
        return scanner_expected(scanner, "an operator after the number");

    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain)
        return fail_host_memory();
    struct number number = number_of(strtod_l(text, NULL, plain), text, span.end - span.start);
    freelocale(plain);
    if (isinf(number.real))
        return fail_at(VKE_ERROR_SPEC, span,
                       "this number is too large; write inf if that is meant");
    *node = (struct node){.kind = NODE_CONSTANT, .number = number, .span = span};
    return VKE_OK;
}

struct number number_negated(struct number number)
{
    if (number.whole == INT64_MIN)
        return (struct number){-number.real, INT64_MIN, !number.is_whole};
    return (struct number){-number.real, -number.whole, number.is_whole};
}
