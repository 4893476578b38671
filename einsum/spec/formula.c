// Parses names and a formula by recursive descent, as deep as FORMULA_MAX_DEPTH allows. Each parse
// function leaves what it read as the last node. NOLINTBEGIN(misc-no-recursion)
#include "einsum/spec/names.h"
#include "einsum/spec/tokens.h"
#include "planner/labels.h"
#include "runtime/numbers.h"

#include <string.h>

struct parser {
    struct arena *arena;
    struct scanner scanner;
    struct formula *formula;
    int operand_count, depth, deepest;
    struct names names;
};

// From the loosest to the tightest. Where one operator starts another, the longer comes first.
enum { LEVEL_OR, LEVEL_AND, LEVEL_NOT, LEVEL_COMPARISON, LEVEL_SUM, LEVEL_PRODUCT, LEVEL_UNARY };
enum { LEVEL_LOOSEST = LEVEL_OR, LEVEL_MAX_OPERATORS = 6 };
static const enum function_id operators[LEVEL_UNARY][LEVEL_MAX_OPERATORS] = {
    {FUNCTION_OR},
    {FUNCTION_AND},
    {FUNCTION_NOT},
    {FUNCTION_EQUAL, FUNCTION_NOT_EQUAL, FUNCTION_LESS_EQUAL, FUNCTION_GREATER_EQUAL, FUNCTION_LESS,
     FUNCTION_GREATER},
    {FUNCTION_ADD, FUNCTION_SUBTRACT},
    {FUNCTION_MULTIPLY, FUNCTION_FLOOR_DIVIDE, FUNCTION_DIVIDE, FUNCTION_REMAINDER},
};

static vke_status parse_level(struct parser *parser, int level);

static int last(const struct parser *parser)
{
    return parser->formula->count - 1;
}

static vke_status add_node(struct parser *parser, const struct node *node)
{
    struct formula *formula = parser->formula;
    if (formula->count == FORMULA_MAX_NODES)
        return fail_at(VKE_ERROR_LIMIT, node->span, "the formula is beyond the limit of %d nodes",
                       FORMULA_MAX_NODES);
    TRY(ARENA_GROW(parser->arena, formula->nodes, formula->count));
    formula->nodes[formula->count++] = *node;
    return VKE_OK;
}

// Of the node `first` and, unless that is the same, the last. A node is too large for each level of
// the descent to hold one on a small stack, so this stays a function of its own.
__attribute__((noinline)) static vke_status
add_operator(struct parser *parser, enum function_id function, struct span span, int first)
{
    return add_node(parser,
                    &(struct node){NODE_FUNCTION, .function = function,
                                   .argument_count = functions[function].arity,
                                   .arguments = {first, first == last(parser) ? 0 : last(parser)},
                                   .span = span});
}

static vke_status reach_depth(struct parser *parser, int depth, struct span span)
{
    if (depth > FORMULA_MAX_DEPTH)
        return fail_at(VKE_ERROR_LIMIT, span, "the formula is nested beyond the limit of %d levels",
                       FORMULA_MAX_DEPTH);
    parser->deepest = (int)larger(parser->deepest, depth);
    return VKE_OK;
}

static vke_status parse_nested(struct parser *parser, int level)
{
    TRY(reach_depth(parser, parser->depth + 1, scanner_next_span(&parser->scanner)));
    parser->depth++;
    TRY(parse_level(parser, level));
    parser->depth--;
    return VKE_OK;
}

static vke_status expect(struct parser *parser, const char *token, const char *description)
{
    return scanner_accept(&parser->scanner, token)
               ? VKE_OK
               : scanner_expected(&parser->scanner, description);
}

static vke_status parse_brackets(struct parser *parser, struct node *node)
{
    struct scanner *scanner = &parser->scanner;
    int *names = NULL, *sorted = NULL, count = 0;
    do {
        int name = NAME_ELLIPSIS;
        struct span span;
        if (!scanner_accept(scanner, "...") && !scanner_accept_label(scanner, &name, &span))
            return scanner_expected(scanner, count ? "a label, '...' or ']'" : "a label or '...'");
        TRY(ARENA_GROW(parser->arena, names, count));
        names[count++] = name;
    } while (!scanner_accept(scanner, "]"));
    node->span.end = scanner->position;
    node->folded = (struct label_set){names, count};
    TRY(ARENA_COPY(parser->arena, sorted, names, count));
    if (labels_from(sorted, count).count < count)
        return fail_at(VKE_ERROR_SPEC, node->span, "the brackets hold a label twice");
    return VKE_OK;
}

// The brackets of topk.
static vke_status parse_arrow(struct parser *parser, struct node *node)
{
    static const char form[] = "two labels with an arrow between them, as in topk[j->k](x)";
    struct scanner *scanner = &parser->scanner;
    int *name = NULL;
    struct span span;
    TRY(ARENA_NEW(parser->arena, name, 1));
    if (!scanner_accept(scanner, "[") || !scanner_accept_label(scanner, name, &span) ||
        !scanner_accept(scanner, "->") || !scanner_accept_label(scanner, &node->onto, &span) ||
        !scanner_accept(scanner, "]"))
        return scanner_expected(scanner, form);
    node->span.end = scanner->position;
    node->folded = (struct label_set){name, 1};
    return VKE_OK;
}

static vke_status parse_arguments(struct parser *parser, struct node *node)
{
    bool is_reduction = node->kind == NODE_REDUCTION;
    const char *name =
        is_reduction ? reductions[node->reduction].name : functions[node->function].name;
    int arity = is_reduction ? 1 : functions[node->function].arity;
    do {
        TRY(parse_nested(parser, LEVEL_LOOSEST));
        node->arguments[node->argument_count++] = last(parser);
    } while (node->argument_count < arity && scanner_accept(&parser->scanner, ","));

    char next = scanner_peek(&parser->scanner);
    if (next != (node->argument_count < arity ? ')' : ','))
        return node->argument_count < arity
                   ? scanner_expected(&parser->scanner, "an operator or ','")
                   : VKE_OK;
    bool means_pair =
        is_reduction && (node->reduction == REDUCTION_MAX || node->reduction == REDUCTION_MIN);
    return fail_at(VKE_ERROR_SPEC, node->span, "%s takes %d argument%s%s", name, arity,
                   arity == 1 ? "" : "s",
                   means_pair ? "; to compare two values, use maximum(x, y) or minimum(x, y)" : "");
}

static vke_status parse_seed(struct parser *parser, struct node *node)
{
    TRY(parse_nested(parser, LEVEL_LOOSEST));
    const struct node *seed = formula_root(parser->formula);
    if (seed->kind != NODE_CONSTANT || !seed->number.is_whole)
        return fail_at(VKE_ERROR_SPEC, node->span,
                       "the seed of %s must be a whole number from -2^63 to 2^63 - 1",
                       functions[node->function].name);
    node->number = seed->number;
    parser->formula->count--;
    return VKE_OK;
}

static vke_status parse_named(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct node node;
    TRY(scan_name(scanner, parser->operand_count, &node));
    if (node.kind == NODE_OPERAND || node.kind == NODE_CONSTANT)
        return add_node(parser, &node);
    if (node.kind == NODE_REDUCTION && reductions[node.reduction].descends)
        TRY(parse_arrow(parser, &node));
    else if ((node.kind == NODE_REDUCTION || node.kind == NODE_RANDOM) &&
             scanner_accept(scanner, "["))
        TRY(parse_brackets(parser, &node));

    TRY(expect(parser, "(", "'('"));
    if (node.kind == NODE_ALL_OPERANDS) {
        TRY(expect(parser, "...", "'...', which stands for all operands"));
    } else if (node.kind == NODE_INDEX || node.kind == NODE_SIZE) {
        struct span label;
        if (!scanner_accept_label(scanner, &node.slot, &label))
            return scanner_expected(scanner, "a label");
        node.span = label;
    } else {
        TRY(node.kind == NODE_RANDOM ? parse_seed(parser, &node) : parse_arguments(parser, &node));
    }
    TRY(expect(parser, ")", "')'"));
    return add_node(parser, &node);
}

// The word that the scanner is at.
static struct span word_span(const struct scanner *scanner)
{
    return (struct span){scanner->position,
                         scanner->position + word_length(scanner->text + scanner->position)};
}

__attribute__((noinline)) static vke_status use_name(struct parser *parser, const struct name *name)
{
    struct span span = word_span(&parser->scanner);
    int first = name->is_shared ? name->last : name->first, shift = parser->formula->count - first;
    parser->scanner.position = span.end;
    TRY(reach_depth(parser, parser->depth + 1 + name->depth, span));
    for (int index = first; index <= name->last; index++) {
        struct node node = parser->formula->nodes[index];
        for (int place = 0; place < node.argument_count; place++)
            node.arguments[place] += node.arguments[place] >= first ? shift : 0;
        node.is_one_term |= index == name->last;
        TRY(add_node(parser, &node));
    }
    return VKE_OK;
}

static vke_status parse_primary(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    char next = scanner_peek(scanner);
    if (starts_word(next)) {
        const struct name *name = names_find(&parser->names, word_span(scanner));
        return name ? use_name(parser, name) : parse_named(parser);
    }
    if (is_digit(next) || (next == '.' && is_digit(scanner->text[scanner->position + 1]))) {
        struct node node;
        TRY(scan_number(scanner, &node));
        return add_node(parser, &node);
    }
    TRY(expect(parser, "(", "an operand, a number, a function or '('"));
    TRY(parse_nested(parser, LEVEL_LOOSEST));
    parser->formula->nodes[last(parser)].is_one_term = true;
    return expect(parser, ")", "an operator or ')'");
}

// Whether the node is a whole literal, or a whole power of one, as in the exponent of a^2^3.
static bool evaluate_whole(const struct node *nodes, const struct node *node, int64_t *whole)
{
    *whole = node->number.whole;
    if (node->kind != NODE_WHOLE_POWER)
        return node->kind == NODE_CONSTANT && node->number.is_whole;
    int64_t base = 0;
    bool fits = node->number.whole >= 0 && node->number.whole < 64 &&
                evaluate_whole(nodes, &nodes[node->arguments[0]], &base);
    *whole = 1;
    for (int64_t done = 0; fits && done < node->number.whole; done++)
        fits = !__builtin_mul_overflow(*whole, base, whole);
    return fits;
}

static vke_status parse_power(struct parser *parser)
{
    TRY(parse_primary(parser));
    struct span span = scanner_next_span(&parser->scanner);
    int base = last(parser);
    if (!scanner_accept(&parser->scanner, "^"))
        return VKE_OK;
    TRY(parse_nested(parser, LEVEL_UNARY));
    int64_t whole = 0;
    if (!evaluate_whole(parser->formula->nodes, formula_root(parser->formula), &whole))
        return add_operator(parser, FUNCTION_POWER, span, base);
    parser->formula->count = base + 2;
    parser->formula->nodes[base + 1] =
        (struct node){NODE_WHOLE_POWER, .argument_count = 1, .arguments = {base},
                      .number.whole = whole, .span = span};
    return VKE_OK;
}

static vke_status parse_unary(struct parser *parser)
{
    struct span span = scanner_next_span(&parser->scanner);
    if (!scanner_accept(&parser->scanner, "-"))
        return parse_power(parser);
    TRY(parse_nested(parser, LEVEL_UNARY));
    struct node *negated = &parser->formula->nodes[last(parser)];
    if (negated->kind != NODE_CONSTANT)
        return add_operator(parser, FUNCTION_NEGATE, span, last(parser));
    negated->number = number_negated(negated->number);
    // The digits of a named number stand elsewhere.
    if (negated->span.start > span.start)
        negated->span.start = span.start;
    return VKE_OK;
}

static enum function_id accept_operator(struct scanner *scanner, int level, struct span *span)
{
    for (int index = 0; index < LEVEL_MAX_OPERATORS && operators[level][index]; index++) {
        const char *name = functions[operators[level][index]].name;
        if ((is_letter(*name) ? scanner_accept_word : scanner_accept)(scanner, name)) {
            *span = (struct span){scanner->position - strlen(name), scanner->position};
            return operators[level][index];
        }
    }
    return FUNCTION_NONE;
}

static vke_status parse_level(struct parser *parser, int level)
{
    if (level == LEVEL_UNARY)
        return parse_unary(parser);
    struct span span;
    if (level == LEVEL_NOT && accept_operator(&parser->scanner, level, &span)) {
        TRY(parse_nested(parser, level));
        return add_operator(parser, FUNCTION_NOT, span, last(parser));
    }
    TRY(parse_level(parser, level + 1));
    for (int count = 0; level != LEVEL_NOT; count++) {
        enum function_id function = accept_operator(&parser->scanner, level, &span);
        if (!function)
            return VKE_OK;
        if (level == LEVEL_COMPARISON && count > 0)
            return fail_at(VKE_ERROR_SPEC, span,
                           "comparisons do not chain: write x < y and y < z for both");
        if (function == FUNCTION_MULTIPLY && parser->scanner.text[span.end] == '*')
            return fail_at(VKE_ERROR_SPEC, ((struct span){span.start, span.end + 1}),
                           "'**' is no operator: write '^' for a power");
        int left = last(parser);
        TRY(parse_level(parser, level + 1));
        TRY(add_operator(parser, function, span, left));
    }
    return VKE_OK;
}

// After "let".
static vke_status parse_definition(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    if (!starts_word(scanner_peek(scanner)))
        return scanner_expected(scanner, "a name after 'let'");
    struct name name = {word_span(scanner), parser->formula->count};
    TRY(names_check_new(&parser->names, name.span, parser->operand_count));
    scanner->position = name.span.end;
    TRY(expect(parser, "=", "'=' after the name"));
    parser->deepest = 0;
    TRY(parse_level(parser, LEVEL_LOOSEST));
    name.depth = parser->deepest;
    TRY(expect(parser, ";", "an operator, or ';' and the formula that uses the name"));
    return names_add(parser->arena, &parser->names, parser->formula, name);
}

static vke_status refuse_late_size(struct scanner ahead)
{
    int name = 0;
    struct span span;
    if (scanner_accept_label(&ahead, &name, &span) && !scanner_accept(&ahead, "==") &&
        scanner_accept(&ahead, "="))
        return fail_at(VKE_ERROR_SPEC, span,
                       "a size comes before the names, and a name needs a 'let' before it");
    return VKE_OK;
}

static vke_status end_formula(struct parser *parser, const struct spec *spec, int parsed_count)
{
    struct scanner *scanner = &parser->scanner;
    char next = scanner_peek(scanner);
    bool is_last = parsed_count == spec->output_count;
    if (!is_last && scanner_accept(scanner, ","))
        return VKE_OK;
    if (next == ';')
        return fail_at(VKE_ERROR_SPEC, scanner_next_span(scanner),
                       "the formula ends the spec: put sizes before it, and names too");
    if (next == ',')
        return scanner_expected(scanner, "an operator, as there is no output for another formula");
    if (next)
        return scanner_expected(scanner, is_last ? "an operator" : "an operator or ','");
    if (is_last)
        return VKE_OK;
    return fail_at(VKE_ERROR_SPEC, spec->outputs_span,
                   "the spec has %d outputs, but %d formula%s: give one for each, with commas "
                   "between them",
                   spec->output_count, parsed_count, parsed_count == 1 ? "" : "s");
}

static vke_status parse_names(struct parser *parser)
{
    while (scanner_accept_word(&parser->scanner, "let")) {
        TRY(parse_definition(parser));
        TRY(refuse_late_size(parser->scanner));
    }
    return VKE_OK;
}

static vke_status add_default(struct parser *parser)
{
    TRY(add_node(parser, &(struct node){NODE_ALL_OPERANDS, .function = FUNCTION_MULTIPLY}));
    return add_node(parser, &(struct node){NODE_REDUCTION, .reduction = REDUCTION_SUM,
                                           .argument_count = 1, .arguments = {last(parser)}});
}

vke_status formula_parse(struct arena *arena, struct scanner scanner, struct spec *spec)
{
    struct formula parsed = {0};
    struct parser parser = {arena, scanner, &parsed, spec->input_count, .names = {scanner.text}};
    TRY(ARENA_NEW(arena, spec->formulas, spec->output_count));
    if (scanner.text)
        TRY(parse_names(&parser));
    for (int output = 0, nodes = 0; output < spec->output_count; output++) {
        struct formula *formula = &spec->formulas[output];
        TRY(scanner.text ? parse_level(&parser, LEVEL_LOOSEST) : add_default(&parser));
        if (scanner.text)
            TRY(end_formula(&parser, spec, output + 1));
        TRY(formula_extract(arena, &parsed, last(&parser), formula));
        if ((nodes += formula->count) > FORMULA_MAX_NODES)
            return fail_at(VKE_ERROR_LIMIT, formula_root(formula)->span,
                           "the formulas are beyond the limit of %d nodes, of which each has those "
                           "of the names that it uses",
                           FORMULA_MAX_NODES);
    }
    return VKE_OK;
}
// NOLINTEND(misc-no-recursion)
