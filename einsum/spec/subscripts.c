// Parses a spec up to its formula: subscripts { ";" label "=" size }.
#include "einsum/spec/scanner.h"
#include "einsum/spec/spec.h"

#include <string.h>

struct parser {
    struct arena *arena;
    struct scanner scanner;
    struct spec *spec;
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

static vke_status parse_group(struct parser *parser, struct term *term)
{
    struct scanner *scanner = &parser->scanner;
    struct span span = scanner_next_span(scanner);
    int group = term->count, name = 0;
    scanner->position = span.end;
    note_extension(parser, span);
    TRY(add_subscript(parser, term, NAME_GROUP, span));
    while (scanner_accept_label(scanner, &name, &span))
        TRY(add_subscript(parser, term, name, span));
    if (term->count == group + 1)
        return scanner_expected(scanner, "a label, as a group holds labels only");
    if (!scanner_accept(scanner, ")"))
        return scanner_expected(scanner, "a label or ')', as a group holds labels only");
    term->subscripts[group].group_size = term->count - group - 1;
    term->subscripts[group].end = (uint32_t)scanner->position;
    return VKE_OK;
}

static vke_status parse_term(struct parser *parser, struct term *term)
{
    struct scanner *scanner = &parser->scanner;
    term->span = scanner_next_span(scanner);
    for (;;) {
        int name = 0;
        struct span span;
        if (scanner_accept_label(scanner, &name, &span))
            TRY(add_subscript(parser, term, name, span));
        else if (scanner_peek(scanner) == '.')
            TRY(parse_dots(parser, term));
        else if (scanner_peek(scanner) == '(')
            TRY(parse_group(parser, term));
        else
            return VKE_OK;
        term->span.end = scanner->position;
    }
}

static vke_status parse_inputs(struct parser *parser, int operand_count)
{
    struct spec *spec = parser->spec;
    const char *text = parser->scanner.text;
    size_t length = strcspn(text, "-;");
    int count = 1;
    for (size_t position = 0; position < length; position++)
        count += text[position] == ',';
    // Nothing before the arrow is one scalar if there is an operand, and otherwise none.
    if (operand_count == 0 && scanner_peek(&parser->scanner) == '-')
        return VKE_OK;
    if (count != operand_count)
        return fail_at(VKE_ERROR_SPEC, ((struct span){0, length}),
                       "the spec has subscripts for %d operand%s, but %d %s given", count,
                       count == 1 ? "" : "s", operand_count, operand_count == 1 ? "was" : "were");

    TRY(ARENA_NEW(parser->arena, spec->inputs, count));
    do
        TRY(parse_term(parser, &spec->inputs[spec->input_count++]));
    while (scanner_accept(&parser->scanner, ","));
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
    bool overflows = false;
    for (; is_digit(ahead.text[ahead.position]); ahead.position++)
        overflows =
            overflows || __builtin_mul_overflow(given.size, 10, &given.size) ||
            __builtin_add_overflow(given.size, ahead.text[ahead.position] - '0', &given.size);
    given.span.end = ahead.position;
    if (overflows)
        return fail_at(VKE_ERROR_LIMIT, given.span, "a size is beyond the limit of 2^63 - 1");
    parser->scanner = ahead;
    TRY(ARENA_GROW(parser->arena, parser->spec->sizes, parser->spec->size_count));
    parser->spec->sizes[parser->spec->size_count++] = given;
    return VKE_OK;
}

vke_status spec_parse(struct arena *arena, const char *text, int operand_count, struct spec *spec)
{
    *spec = (struct spec){0};
    TRY(scanner_check_text(text));
    struct parser parser = {arena, {text, 0}, spec};
    struct scanner *scanner = &parser.scanner;
    TRY(parse_inputs(&parser, operand_count));
    if ((spec->has_output = scanner_accept(scanner, "->")))
        TRY(parse_term(&parser, &spec->output));
    if (scanner_peek(scanner) == ';')
        note_extension(&parser, scanner_next_span(scanner));
    else if (scanner_peek(scanner))
        return scanner_expected(scanner, spec->has_output ? "a label (a letter) or ';'"
                                                          : "a label (a letter), ',' or '->'");
    if (!spec->has_output && parser.first_extension.end > 0)
        return fail_at(VKE_ERROR_SPEC, parser.first_extension,
                       "a spec with a formula, group, lone dot or size needs '->' and its output");

    while (scanner_accept(scanner, ";")) {
        bool is_size = false;
        TRY(parse_size(&parser, &is_size));
        if (!is_size)
            return formula_parse(arena, text, scanner->position, operand_count, &spec->formula);
    }
    if (scanner_peek(scanner))
        return scanner_expected(scanner, "';' after a size");
    return formula_parse(arena, NULL, 0, operand_count, &spec->formula);
}
