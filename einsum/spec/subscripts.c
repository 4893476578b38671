// Parses a spec up to its names and formula: subscripts { ";" label "=" size }.
#include "einsum/spec/spec.h"

#include <string.h>

struct parser {
    struct arena *arena;
    struct scanner scanner;
    struct spec *spec;
    int operand_count;
    struct span first_extension; // the first thing that NumPy lacks, all of which need "->"
};

static void note_extension(struct parser *parser, struct span span)
{
    if (parser->first_extension.end == 0)
        parser->first_extension = span;
}

static vke_status add_subscript(struct parser *parser, struct term *term, int name,
                                struct span span)
{
    if (term->count == TERM_MAX_SUBSCRIPTS)
        return fail_at(VKE_ERROR_LIMIT, span, "one term is beyond the limit of %d subscripts",
                       TERM_MAX_SUBSCRIPTS);
    TRY(ARENA_GROW(parser->arena, term->subscripts, term->count));
    term->subscripts[term->count++] =
        (struct subscript){name, 0, (uint32_t)span.start, (uint32_t)span.end};
    return VKE_OK;
}

static vke_status parse_dots(struct parser *parser, struct term *term)
{
    struct scanner *scanner = &parser->scanner;
    size_t dots = strspn(scanner->text + scanner->position, ".");
    struct span span = {scanner->position, scanner->position + dots};
    scanner->position = span.end;
    if (dots == 1) {
        note_extension(parser, span);
        return add_subscript(parser, term, NAME_UNIT, span);
    }
    if (dots != 3)
        return fail_at(VKE_ERROR_SPEC, span,
                       "%zu dots in a row mean nothing: write '...' for an ellipsis and '.' for a "
                       "unit axis, with spaces between them",
                       dots);
    for (int index = 0; index < term->count; index++)
        if (term->subscripts[index].name == NAME_ELLIPSIS)
            return fail_at(VKE_ERROR_SPEC, span, "one term cannot have a second ellipsis");
    return add_subscript(parser, term, NAME_ELLIPSIS, span);
}

// The scanner is at a digit.
static vke_status parse_digits(struct scanner *scanner, struct given_size *given)
{
    bool overflows = !scanner_read_digits(scanner, &given->size);
    given->span.end = scanner->position;
    return overflows
               ? fail_at(VKE_ERROR_LIMIT, given->span, "a size is beyond the limit of 2^63 - 1")
               : VKE_OK;
}

static vke_status add_size(struct parser *parser, struct given_size given)
{
    TRY(ARENA_GROW(parser->arena, parser->spec->sizes, parser->spec->size_count));
    parser->spec->sizes[parser->spec->size_count++] = given;
    return VKE_OK;
}

static bool is_at_number(struct parser *parser)
{
    return parser->scanner.vocabulary && is_digit(scanner_peek(&parser->scanner));
}

// A whole number among words is a label that nothing else has, with that size. But 1 is a unit
// axis, which in a group counts for nothing.
static vke_status parse_number(struct parser *parser, struct term *term, bool is_in_group)
{
    struct scanner *scanner = &parser->scanner;
    const char *text = scanner->text + scanner->position;
    struct span span = {scanner->position, scanner->position + word_length(text)};
    if (strspn(text, "0123456789") < span.end - span.start)
        return fail_at(VKE_ERROR_SPEC, span, "%s is no label, as it begins with a digit",
                       quote_word(text, span.end - span.start).text);
    struct given_size given = {vocabulary_find(scanner->vocabulary, span), .span = span};
    TRY(parse_digits(scanner, &given));
    if (given.size == 1)
        return is_in_group ? VKE_OK : add_subscript(parser, term, NAME_UNIT, span);
    TRY(add_size(parser, given));
    return add_subscript(parser, term, given.name, span);
}

static vke_status parse_members(struct parser *parser, struct term *term, bool is_output)
{
    struct scanner *scanner = &parser->scanner;
    for (;;) {
        int name = 0;
        struct span span;
        if (scanner_accept_label(scanner, &name, &span))
            TRY(add_subscript(parser, term, name, span));
        else if (is_at_number(parser))
            TRY(parse_number(parser, term, true));
        else if (strncmp(scanner->text + scanner->position, "...", 3) != 0)
            return VKE_OK;
        else if (is_output)
            TRY(parse_dots(parser, term));
        else
            return fail_at(VKE_ERROR_SPEC, scanner_next_span(scanner),
                           "a group holds labels only, but for '...' in the output: the shapes "
                           "cannot say how to split an axis into an ellipsis");
    }
}

static vke_status parse_group(struct parser *parser, struct term *term, bool is_output)
{
    struct scanner *scanner = &parser->scanner;
    struct span span = scanner_next_span(scanner);
    int group = term->count;
    scanner->position = span.end;
    note_extension(parser, span);
    TRY(add_subscript(parser, term, NAME_GROUP, span));
    TRY(parse_members(parser, term, is_output));
    int size = term->count - group - 1;
    if (size == 0 && !scanner->vocabulary)
        return scanner_expected(scanner, "a label, as a group holds labels only");
    if (!scanner_accept(scanner, ")"))
        return scanner_expected(scanner, "a label or ')', as a group holds labels only");
    term->subscripts[group] = (struct subscript){size > 0 ? NAME_GROUP : NAME_UNIT, size,
                                                 (uint32_t)span.start, (uint32_t)scanner->position};
    return VKE_OK;
}

// After its '['.
static vke_status parse_bracket(struct parser *parser, struct term *term, bool is_output)
{
    struct bracket bracket;
    TRY(bracket_parse(parser->arena, &parser->scanner, parser->operand_count, is_output, &bracket));
    if (term->bracket_count == TERM_MAX_BRACKETS)
        return fail_at(VKE_ERROR_LIMIT, bracket.span, "one term is beyond the limit of %d brackets",
                       TERM_MAX_BRACKETS);
    note_extension(parser, bracket.span);
    TRY(ARENA_GROW(parser->arena, term->brackets, term->bracket_count));
    term->brackets[term->bracket_count++] = bracket;
    return add_subscript(parser, term, is_output ? bracket.label : NAME_BRACKET, bracket.span);
}

static vke_status parse_term(struct parser *parser, struct term *term, bool is_output)
{
    struct scanner *scanner = &parser->scanner;
    term->span = scanner_next_span(scanner);
    for (;;) {
        int name = 0;
        struct span span;
        if (scanner_accept_label(scanner, &name, &span))
            TRY(add_subscript(parser, term, name, span));
        else if (is_at_number(parser))
            TRY(parse_number(parser, term, false));
        else if (scanner_peek(scanner) == '.')
            TRY(parse_dots(parser, term));
        else if (scanner_peek(scanner) == '(')
            TRY(parse_group(parser, term, is_output));
        else if (scanner_accept(scanner, "["))
            TRY(parse_bracket(parser, term, is_output));
        else
            return VKE_OK;
        term->span.end = scanner->position;
    }
}

// Up to the arrow, or whatever else ends the inputs. A bracket may hold a minus.
static size_t inputs_length(const char *text, bool is_braced)
{
    size_t length = 0;
    for (bool is_in_bracket = false;; length++) {
        length += strcspn(text + length, is_braced ? "[]-;}" : "[]-;");
        if (text[length] == '[' || text[length] == ']')
            is_in_bracket = text[length] == '[';
        else if (text[length] != '-' || !is_in_bracket || text[length + 1] == '>')
            return length;
    }
}

static vke_status parse_inputs(struct parser *parser, int operand_count)
{
    struct spec *spec = parser->spec;
    const char *text = parser->scanner.text;
    size_t start = parser->scanner.position, length = inputs_length(text, start > 0);
    int count = 1;
    for (size_t position = 0; position < length; position++)
        count += text[position] == ',';
    // Nothing before the arrow is one scalar if there is an operand, and otherwise none.
    if (operand_count == 0 && scanner_peek(&parser->scanner) == '-')
        return VKE_OK;
    if (count != operand_count)
        return fail_at(VKE_ERROR_SPEC, ((struct span){start, length}),
                       "the spec has subscripts for %d operand%s, but %d %s given", count,
                       count == 1 ? "" : "s", operand_count, operand_count == 1 ? "was" : "were");

    TRY(ARENA_NEW(parser->arena, spec->inputs, count));
    do
        TRY(parse_term(parser, &spec->inputs[spec->input_count++], false));
    while (scanner_accept(&parser->scanner, ","));
    return VKE_OK;
}

static vke_status parse_outputs(struct parser *parser)
{
    struct spec *spec = parser->spec;
    struct scanner *scanner = &parser->scanner;
    spec->has_output = scanner_accept(scanner, "->");
    spec->outputs_span = (struct span){scanner->position, scanner->position};
    do {
        if (spec->output_count == SPEC_MAX_RESULTS)
            return fail_at(VKE_ERROR_LIMIT, scanner_next_span(scanner),
                           "the outputs are beyond the limit of %d", SPEC_MAX_RESULTS);
        TRY(ARENA_GROW(parser->arena, spec->outputs, spec->output_count));
        struct term *output = &spec->outputs[spec->output_count++];
        *output = (struct term){0};
        if (!spec->has_output)
            return VKE_OK;
        TRY(parse_term(parser, output, true));
        spec->outputs_span.end = scanner->position;
    } while (scanner_accept(scanner, ","));
    return VKE_OK;
}

// Leaves the scanner where it was if no size comes next.
static vke_status parse_size(struct parser *parser, bool *found)
{
    struct scanner ahead = parser->scanner;
    struct given_size given = {0};
    *found = scanner_accept_label(&ahead, &given.name, &given.span) &&
             !scanner_accept(&ahead, "==") && scanner_accept(&ahead, "=");
    if (!*found)
        return VKE_OK;
    if (!is_digit(scanner_peek(&ahead)))
        return scanner_expected(&ahead, "a size, which is a whole number of 0 or more");
    TRY(parse_digits(&ahead, &given));
    parser->scanner = ahead;
    return add_size(parser, given);
}

static vke_status end_letters(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    bool has_output = parser->spec->has_output;
    if (scanner_peek(scanner) == ';')
        note_extension(parser, scanner_next_span(scanner));
    else if (scanner_peek(scanner))
        return scanner_expected(scanner, has_output ? "a label (a letter) or ';'"
                                                    : "a label (a letter), ',' or '->'");
    if (!has_output && parser->first_extension.end > 0)
        return fail_at(
            VKE_ERROR_SPEC, parser->first_extension,
            "a spec with a formula, group, bracket, lone dot or size needs '->' and its output");
    return VKE_OK;
}

static vke_status end_words(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    if (!parser->spec->has_output)
        return scanner_expected(scanner, scanner_peek(scanner) == '}'
                                             ? "'->' and the output, which words need"
                                             : "a label (a word), ',' or '->'");
    if (!scanner_accept(scanner, "}"))
        return scanner_expected(scanner, "a label (a word) or '}'");
    char next = scanner_peek(scanner);
    return next && next != ';' ? scanner_expected(scanner, "';' after the braces") : VKE_OK;
}

vke_status spec_parse(struct arena *arena, const char *text, int operand_count, struct spec *spec)
{
    *spec = (struct spec){0};
    TRY(scanner_check_text(text));
    struct parser parser = {arena, {text, 0}, spec, operand_count};
    struct scanner *scanner = &parser.scanner;
    if (scanner_accept(scanner, "{")) {
        TRY(vocabulary_gather(arena, text, &spec->vocabulary));
        scanner->vocabulary = &spec->vocabulary;
    } else {
        scanner->position = 0;
    }
    TRY(parse_inputs(&parser, operand_count));
    TRY(parse_outputs(&parser));
    TRY(scanner->vocabulary ? end_words(&parser) : end_letters(&parser));

    while (scanner_accept(scanner, ";")) {
        bool is_size = false;
        TRY(parse_size(&parser, &is_size));
        if (!is_size)
            return formula_parse(arena, *scanner, spec);
    }
    if (scanner_peek(scanner))
        return scanner_expected(scanner, "';' after a size");
    return formula_parse(arena, (struct scanner){0}, spec);
}
