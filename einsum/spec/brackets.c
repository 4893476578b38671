// Parses an index expression: [ label "=" ] addend { ("+" | "-") addend } [ "|" border ].
#include "einsum/spec/spec.h"
#include "einsum/spec/tokens.h"
#include "runtime/numbers.h"

#include <math.h>

struct parser {
    struct arena *arena;
    struct scanner *scanner;
    int operand_count;
    struct bracket *bracket;
    int factor_count;
    struct labelled_axis *factors;
    struct index_operand *indices;
};

static vke_status parse_whole(struct scanner *scanner, int64_t *whole)
{
    struct span span = {scanner->position, scanner->position};
    bool overflows = !scanner_read_digits(scanner, whole);
    span.end = scanner->position;
    return overflows || *whole > BRACKET_MAX_POSITION ? fail_far_position(span) : VKE_OK;
}

static vke_status parse_index(struct parser *parser, int sign)
{
    struct scanner *scanner = parser->scanner;
    if (!is_letter(scanner_peek(scanner)))
        return scanner_expected(scanner, "the name of an operand after '@', as in @b");
    const char *name = scanner->text + scanner->position;
    struct span span = {scanner->position, scanner->position + word_length(name)};
    int64_t operand = operand_named(name, span.end - span.start);
    if (operand < 0 || operand >= parser->operand_count)
        return fail_at(VKE_ERROR_SPEC, span,
                       "%s names no operand: there %s %d, called a, b, c, ... or a0, a1, ... in "
                       "order",
                       quote_word(name, span.end - span.start).text,
                       parser->operand_count == 1 ? "is" : "are", parser->operand_count);
    scanner->position = span.end;
    TRY(ARENA_GROW(parser->arena, parser->indices, parser->bracket->index_count));
    parser->indices[parser->bracket->index_count++] =
        (struct index_operand){(int)operand, sign < 0};
    return VKE_OK;
}

// A label that stands twice has the sum of its factors.
static vke_status add_factor(struct parser *parser, int name, int64_t factor)
{
    int place = 0, *count = &parser->factor_count;
    while (place < *count && parser->factors[place].label != name)
        place++;
    if (place == *count) {
        TRY(ARENA_GROW(parser->arena, parser->factors, *count));
        parser->factors[(*count)++] = (struct labelled_axis){name};
    }
    parser->factors[place].stride += factor;
    return VKE_OK;
}

static vke_status parse_addend(struct parser *parser, int sign)
{
    struct scanner *scanner = parser->scanner;
    if (scanner_accept(scanner, "@"))
        return parse_index(parser, sign);
    int64_t whole = 1;
    bool has_number = is_digit(scanner_peek(scanner));
    if (has_number)
        TRY(parse_whole(scanner, &whole));
    if (has_number && !scanner_accept(scanner, "*")) {
        parser->bracket->constant += sign * whole;
        return VKE_OK;
    }
    int name = 0;
    struct span span;
    if (!scanner_accept_label(scanner, &name, &span))
        return scanner_expected(scanner, has_number ? "a label, as only labels have multiples"
                                                    : "a whole number, a label or '@'");
    if (!has_number && scanner_accept(scanner, "*")) {
        if (!is_digit(scanner_peek(scanner)))
            return scanner_expected(scanner, "a whole number, to multiply the label by");
        TRY(parse_whole(scanner, &whole));
    }
    return add_factor(parser, name, sign * whole);
}

static vke_status parse_fill(struct scanner *scanner, struct number *fill)
{
    bool is_negated = scanner_accept(scanner, "-");
    char next = scanner_peek(scanner);
    struct node node = {0};
    if (scanner_accept_word(scanner, "inf"))
        node.number.real = INFINITY;
    else if (scanner_accept_word(scanner, "nan"))
        node.number.real = NAN;
    else if (is_digit(next) || (next == '.' && is_digit(scanner->text[scanner->position + 1])))
        TRY(scan_number(scanner, &node));
    else
        return scanner_expected(scanner, "a border: a number, 'wrap', 'clamp' or 'reflect'");
    *fill = is_negated ? number_negated(node.number) : node.number;
    return VKE_OK;
}

static vke_status parse_border(struct scanner *scanner, bool is_output, struct bracket *bracket)
{
    static const struct {
        const char *name;
        enum border border;
    } named[] = {{"wrap", BORDER_WRAP}, {"clamp", BORDER_CLAMP}, {"reflect", BORDER_REFLECT}};
    if (is_output) {
        bracket->border = BORDER_DROP;
        return scanner_accept_word(scanner, "drop")
                   ? VKE_OK
                   : scanner_expected(scanner, "'drop', the only border of an output");
    }
    for (int index = 0; index < COUNT_OF(named); index++) {
        bracket->border = named[index].border;
        if (scanner_accept_word(scanner, named[index].name))
            return VKE_OK;
    }
    bracket->border = BORDER_NUMBER;
    return parse_fill(scanner, &bracket->fill);
}

vke_status bracket_parse(struct arena *arena, struct scanner *scanner, int operand_count,
                         bool is_output, struct bracket *bracket)
{
    struct parser parser = {arena, scanner, operand_count, bracket};
    *bracket = (struct bracket){.span.start = scanner->position - 1};
    struct span span;
    if (is_output &&
        !(scanner_accept_label(scanner, &bracket->label, &span) && scanner_accept(scanner, "=")))
        return scanner_expected(scanner, "a label and '=', as a bracket in the output scatters: "
                                         "[k=@b]");
    int sign = scanner_accept(scanner, "-") ? -1 : 1;
    for (int count = 0; sign != 0; count++) {
        if (count == BRACKET_MAX_ADDENDS)
            return fail_at(VKE_ERROR_LIMIT, scanner_next_span(scanner),
                           "this bracket is beyond the limit of %d addends", BRACKET_MAX_ADDENDS);
        TRY(parse_addend(&parser, sign));
        sign = scanner_accept(scanner, "+") ? 1 : scanner_accept(scanner, "-") ? -1 : 0;
    }
    bool has_border = scanner_accept(scanner, "|");
    if (has_border)
        TRY(parse_border(scanner, is_output, bracket));
    if (!scanner_accept(scanner, "]"))
        return scanner_expected(scanner, has_border ? "']'" : "'+', '-', '|' or ']'");
    bracket->span.end = scanner->position;
    bracket->factor_count = parser.factor_count;
    bracket->factors = parser.factors;
    bracket->indices = parser.indices;
    return VKE_OK;
}
