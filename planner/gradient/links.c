#include "planner/gradient/links.h"

#include "planner/gradient/borders.h"
#include "planner/gradient/expressions.h"
#include "planner/gradient/moves.h"
#include "planner/graph/tables.h"

static const struct node *node_at(const struct graph *graph, int value)
{
    return &graph->values[value].node;
}

static bool counts_ties(const struct node *node)
{
    return node->kind == NODE_REDUCTION &&
           (node->reduction == REDUCTION_TIES || node->reduction == REDUCTION_LOG_TIES);
}

static bool is_state(const struct node *node)
{
    return counts_ties(node) || (node->type >= TYPE_RANKED_F32 && node->type < TYPE_BITS8);
}

// The fold whose result the value is, or -1.
static int find_fold(const struct graph *graph, int value)
{
    const struct node *node = node_at(graph, value);
    if (node->kind == NODE_REDUCTION)
        return value;
    if (node->argument_count == 0 || !is_state(node_at(graph, node->arguments[0])) ||
        node->function == FUNCTION_PEAK || node->function == FUNCTION_IMAG)
        return -1;
    while (node_at(graph, value)->kind != NODE_REDUCTION)
        value = node_at(graph, value)->arguments[0];
    return value;
}

static struct link link_of_reduction(const struct graph *graph, int value, int fold)
{
    const struct node *node = node_at(graph, fold);
    struct link link = {&reduction_derivatives[node->reduction],
                        reductions[node->reduction].name,
                        value,
                        1,
                        {node->arguments[0]},
                        fold};
    if (node->reduction == REDUCTION_LOGSUMEXP &&
        (graph->values[value].is_in_network || graph->values[fold].order == ORDER_SCATTER))
        link.derivative = &partial_logsumexp_derivative;
    for (int place = 0; is_state(node) && place < NODE_MAX_ARGUMENTS; place++)
        link.arguments[place] = node_at(graph, node->arguments[0])->arguments[place];
    return link;
}

struct link link_of(const struct graph *graph, int value)
{
    static const struct derivative flat = {.is_flat = true};
    const struct node *node = node_at(graph, value);
    int fold = find_fold(graph, value);
    bool is_count = node->function == FUNCTION_IMAG && is_state(node_at(graph, node->arguments[0]));
    if (is_state(node) || is_count)
        return (struct link){&flat, .value = value, .fold = -1};
    if (fold >= 0)
        return link_of_reduction(graph, value, fold);
    struct link link = {&function_derivatives[node->function],
                        functions[node->function].name,
                        value,
                        node->argument_count,
                        {node->arguments[0], node->arguments[1], node->arguments[2]},
                        -1};
    if (node->kind == NODE_WHOLE_POWER)
        link.derivative = &whole_power_derivative;
    if (node->function == FUNCTION_MULTIPLY && node->arguments[0] == node->arguments[1])
        link.derivative = &square_derivative;
    return link;
}

static const struct expression *rule_of(const struct graph *graph, const struct link *link,
                                        int place)
{
    const struct derivative *row = link->derivative;
    return row->by_complex && type_is_complex(node_at(graph, link->arguments[place])->type)
               ? row->by_complex
               : row->by[place];
}

bool link_depends_on(const struct graph *graph, const struct link *link, int place)
{
    return !derivative_exists(link->derivative) || rule_of(graph, link, place);
}

static vke_status bind(struct graph *graph, const struct link *link, int cotangent,
                       struct bindings *bindings)
{
    const struct node node = *node_at(graph, link->value);
    const int *arguments = link->arguments;
    int *given = bindings->given;
    *bindings = (struct bindings){
        {arguments[0], arguments[1], arguments[2], link->value, cotangent, link->fold},
        .real = type_real(node.type)};
    if (node.kind == NODE_WHOLE_POWER) {
        given[GIVEN_Z] = given[GIVEN_X];
        TRY(graph_constant(graph, node.type, node.slot, &given[GIVEN_Y]));
        return graph_whole_power(graph, node.slot - 1, &given[GIVEN_Z]);
    }
    if (link->fold < 0)
        return VKE_OK;
    const struct value *fold = &bindings->fold;
    bindings->fold = graph->values[link->fold];
    if (node.function == FUNCTION_EXCESS)
        TRY(graph_call(graph, FUNCTION_SCALED_LOG, node.type, (int[NODE_MAX_ARGUMENTS]){link->fold},
                       &given[GIVEN_RESULT]));
    // Each element of a scatter sees its own cell. Tables that the rule does not read are not made.
    for (int name = GIVEN_RESULT; fold->order == ORDER_SCATTER && name <= GIVEN_STATE; name++)
        if (name != GIVEN_STATE || counts_ties(&fold->node))
            TRY(graph_look_up(graph, fold->onto, fold->node.arguments[1], &given[name]));
    return graph_constant(graph, bindings->real,
                          labels_size(bindings->fold.node.folded, graph->problem->extents),
                          &given[GIVEN_SIZE]);
}

static bool is_normalised(const struct graph *graph, const struct link *link)
{
    return link->fold >= 0 &&
           reductions[node_at(graph, link->fold)->reduction].form == FORM_NORMALISED;
}

// Makes `*value` 0 wherever all the cotangents that it comes from are.
static vke_status keep_masked(struct graph *graph, const struct link *link,
                              const struct bindings *bindings, int *value)
{
    int arguments[NODE_MAX_ARGUMENTS] = {bindings->given[GIVEN_COTANGENT], *value};
    if (node_at(graph, *value)->kind == NODE_CONSTANT)
        return VKE_OK;
    if (is_normalised(graph, link))
        TRY(graph_reduce(graph, REDUCTION_ANY, bindings->fold.node.folded, 0, &arguments[0]));
    TRY(graph_constant(graph, node_at(graph, *value)->type, 0, &arguments[2]));
    return expression_call(graph, FUNCTION_WHERE, arguments, value);
}

static bool is_cotangent_times_slope(const struct expression *rule)
{
    return rule->kind == EXPRESSION_CALL && rule->function == FUNCTION_MULTIPLY &&
           rule->first->kind == EXPRESSION_GIVEN && rule->first->given == GIVEN_COTANGENT;
}

// A product is masked in its slope, so that a sum of it is still one of multiply-adds.
static vke_status add_masked(struct graph *graph, const struct link *link,
                             const struct expression *rule, struct bindings *bindings, int *value)
{
    bool is_product = is_cotangent_times_slope(rule);
    TRY(expression_add(graph, is_product ? rule->second : rule, bindings, value));
    TRY(keep_masked(graph, link, bindings, value));
    const int factors[NODE_MAX_ARGUMENTS] = {bindings->given[GIVEN_COTANGENT], *value};
    return is_product ? expression_call(graph, FUNCTION_MULTIPLY, factors, value) : VKE_OK;
}

vke_status link_pull_back(struct graph *graph, const struct link *link, int place,
                          struct cotangent *cotangent)
{
    const struct derivative *row = link->derivative;
    if (!derivative_exists(row))
        return fail(VKE_ERROR_UNSUPPORTED, "'%s' has no derivative", link->name);
    const struct expression *rule = rule_of(graph, link, place);
    struct bindings bindings;
    TRY(bind(graph, link, cotangent->value, &bindings));
    // A scatter may drop elements.
    cotangent->is_masked |= bindings.fold.order == ORDER_SCATTER;
    TRY(cotangent->is_masked && !row->only_routes
            ? add_masked(graph, link, rule, &bindings, &cotangent->value)
            : expression_add(graph, rule, &bindings, &cotangent->value));
    cotangent->is_masked |= row->masks;
    if (row->moves)
        TRY(link_move_back(graph, link, &cotangent->value));

    // A fold may repeat an element along labels that it lacks, and each repeat has its share.
    struct label_set labels;
    TRY(labels_without(graph->arena, graph->values[link->value].labels, bindings.fold.onto,
                       &labels));
    if (!is_normalised(graph, link))
        TRY(labels_union(graph->arena, labels, bindings.fold.node.folded, &labels));
    return cotangent_gather(graph, labels, link->arguments[place], &cotangent->value);
}

static vke_status drop_imaginary_part(struct graph *graph, enum value_type type, int *cotangent)
{
    return !type_is_complex(type) && type_is_complex(node_at(graph, *cotangent)->type)
               ? expression_call(graph, FUNCTION_REAL, (int[NODE_MAX_ARGUMENTS]){*cotangent},
                                 cotangent)
               : VKE_OK;
}

vke_status cotangent_of_operand(struct graph *graph, int operand, int *cotangent)
{
    const struct problem_tensor *source = &graph->problem->operands[operand];
    enum value_type type = type_of_dtype(dtype_facts[source->dtype].compute);
    TRY(drop_imaginary_part(graph, type, cotangent));
    if (source->bracket_count > 0)
        TRY(scatter_through_borders(graph, source, cotangent));
    return graph_cast(graph, type, cotangent);
}

vke_status cotangent_gather(struct graph *graph, struct label_set labels, int argument,
                            int *cotangent)
{
    struct label_set summed, repeated;
    enum value_type type = node_at(graph, argument)->type;
    TRY(labels_without(graph->arena, labels, graph->values[argument].labels, &summed));
    TRY(labels_without(graph->arena, summed, graph->values[*cotangent].labels, &repeated));
    TRY(labels_without(graph->arena, summed, repeated, &summed));
    TRY(drop_imaginary_part(graph, type, cotangent));
    TRY(graph_reduce(graph, REDUCTION_SUM, summed, 0, cotangent));
    if (repeated.count > 0) {
        int repeats = 0;
        TRY(graph_constant(graph, node_at(graph, *cotangent)->type,
                           labels_size(repeated, graph->problem->extents), &repeats));
        TRY(graph_combine(graph, FUNCTION_MULTIPLY, repeats, cotangent));
    }
    return graph_cast(graph, type, cotangent);
}
