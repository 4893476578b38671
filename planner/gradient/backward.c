// Reverse mode: each value passes its cotangent on to its arguments, once all its users have done
// so. Steps run in the order of the graph, so this goes depth first and ends short branches
// before long ones, which frees large cotangents early.
#include "planner/gradient/expressions.h"
#include "planner/gradient/gradient.h"
#include "planner/gradient/shortcuts.h"

struct notes {
    bool is_active; // it depends on an operand whose gradient is asked for
    int height;     // the most links between it and such an operand
    int waiting;    // how many uses have yet to add to its cotangent
    int result;     // the gradient of the operand that it reads, or 0
    bool has_cotangent;
    struct cotangent cotangent;
};

struct reversal {
    struct graph *graph;
    struct notes *notes; // for each value of the forward pass
    int *ready, ready_count;
    // For each result. An operand with brackets is read once for each type that it is needed in.
    struct notes *gradients;
};

static bool passes_to(const struct reversal *reversal, const struct link *link, int place)
{
    return reversal->notes[link->arguments[place]].is_active &&
           link_depends_on(reversal->graph, link, place);
}

static vke_status find_active(struct reversal *reversal, int forward)
{
    struct graph *graph = reversal->graph;
    const struct problem *problem = graph->problem;
    int *results = NULL; // for each operand
    TRY(ARENA_NEW(graph->arena, results, problem->operand_count));
    for (int result = 1; result < problem->result_count - problem->gives_ties; result++)
        results[problem->gradient_of[result - 1]] = result;
    for (int index = 0; index <= forward; index++) {
        const struct value *value = &graph->values[index];
        struct notes *own = &reversal->notes[index];
        own->result = value->read_of > 0 ? results[value->read_of - 1] : 0;
        struct link link = link_of(graph, index);
        for (int place = 0; place < link.argument_count; place++)
            if (passes_to(reversal, &link, place) &&
                own->height <= reversal->notes[link.arguments[place]].height)
                own->height = reversal->notes[link.arguments[place]].height + 1;
        own->is_active = own->result > 0 || own->height > 0;
    }
    for (int index = forward; index >= 0; index--) {
        if (index < forward && reversal->notes[index].waiting == 0)
            continue;
        reversal->gradients[reversal->notes[index].result].waiting++;
        struct link link = link_of(graph, index);
        for (int place = 0; place < link.argument_count; place++)
            reversal->notes[link.arguments[place]].waiting += passes_to(reversal, &link, place);
    }
    return VKE_OK;
}

static vke_status conjugate(struct graph *graph, int *value)
{
    return expression_call(graph, FUNCTION_CONJ, (int[NODE_MAX_ARGUMENTS]){*value}, value);
}

static vke_status add_seed(struct graph *graph, int forward, int *seed)
{
    const struct problem *problem = graph->problem;
    enum value_type type = graph->values[forward].node.type;
    if (!problem->has_cotangent)
        return graph_constant(graph, type, 1, seed);
    int operand = problem->operand_count - 1;
    const struct problem_tensor *given = &problem->operands[operand], *result = problem->results;
    struct step_tensor tensor = {type_of_dtype(given->dtype), STORAGE_OPERANDS + operand,
                                 given->misalignment};
    struct value read = {{NODE_OPERAND, type_facts[tensor.type].loaded}}, written = {0};
    TRY(graph_place(graph, given->axes, given->axis_count, tensor, &read));
    TRY(graph_place(graph, result->axes, result->axis_count, tensor, &written));
    TRY(graph_add(graph, read, seed));
    TRY(conjugate(graph, seed));
    TRY(graph_cast(graph, type, seed));
    return cotangent_gather(graph, written.labels, forward, seed);
}

static vke_status accumulate(struct graph *graph, struct notes *own, struct cotangent added)
{
    own->waiting--;
    if (own->has_cotangent) {
        added.is_masked &= own->cotangent.is_masked;
        added.shows_infinities &= own->cotangent.shows_infinities;
        added.sum.value = 0;
        TRY(graph_combine(graph, FUNCTION_ADD, own->cotangent.value, &added.value));
    }
    own->has_cotangent = true;
    own->cotangent = added;
    return VKE_OK;
}

// Among those from `first` on, the lowest comes out first.
static void push_ready(struct reversal *reversal, int index, int first)
{
    int place = reversal->ready_count++;
    for (; place > first &&
           reversal->notes[reversal->ready[place - 1]].height < reversal->notes[index].height;
         place--)
        reversal->ready[place] = reversal->ready[place - 1];
    reversal->ready[place] = index;
}

// The steps of a network's backward pass are cut where those of its forward pass are.
static void mirror_network(struct graph *graph, const struct link *link, int cotangent)
{
    struct value *own = &graph->values[cotangent];
    const struct value *forward = &graph->values[link->value],
                       *fold = link->fold < 0 ? forward : &graph->values[link->fold];
    if (cotangent < link->value || own->node.argument_count == 0)
        return;
    own->is_stored |= forward->is_stored || fold->is_stored;
    own->is_partial |= forward->is_in_network;
}

static vke_status add_to_gradient(struct reversal *reversal, int result, struct cotangent added)
{
    struct graph *graph = reversal->graph;
    struct notes *gradient = &reversal->gradients[result];
    TRY(cotangent_of_operand(graph, graph->problem->gradient_of[result - 1], &added.value));
    TRY(accumulate(graph, gradient, added));
    if (gradient->waiting > 0)
        return VKE_OK;
    TRY(conjugate(graph, &gradient->cotangent.value));
    return graph_add_result(graph, result, gradient->cotangent.value);
}

static vke_status pass_on(struct reversal *reversal, int index)
{
    struct graph *graph = reversal->graph;
    struct notes own = reversal->notes[index];
    if (own.result > 0)
        return add_to_gradient(reversal, own.result, own.cotangent);
    struct link link = link_of(graph, index), simpler = link;
    mirror_network(graph, &link, own.cotangent.value);
    TRY(link_take_shortcut(graph, &simpler, &own.cotangent));
    for (int place = 0, first = reversal->ready_count; place < link.argument_count; place++) {
        struct cotangent passed = own.cotangent;
        if (!passes_to(reversal, &link, place))
            continue;
        TRY(link_pull_back(graph, &simpler, place, &passed));
        link_pass_knowledge(graph, &link, place, own.cotangent, &passed);
        TRY(accumulate(graph, &reversal->notes[link.arguments[place]], passed));
        if (reversal->notes[link.arguments[place]].waiting == 0)
            push_ready(reversal, link.arguments[place], first);
    }
    return VKE_OK;
}

static vke_status reverse_from(struct reversal *reversal, int forward)
{
    struct graph *graph = reversal->graph;
    TRY(ARENA_NEW(graph->arena, reversal->notes, forward + 1));
    TRY(ARENA_NEW(graph->arena, reversal->ready, forward + 1));
    TRY(find_active(reversal, forward));
    if (!reversal->notes[forward].is_active)
        return VKE_OK;
    TRY(add_seed(graph, forward, &reversal->notes[forward].cotangent.value));
    push_ready(reversal, forward, 0);
    while (reversal->ready_count > 0)
        TRY(pass_on(reversal, reversal->ready[--reversal->ready_count]));
    return VKE_OK;
}

vke_status graph_add_gradients(struct graph *graph, int forward)
{
    const struct problem *problem = graph->problem;
    struct reversal reversal = {graph};
    TRY(ARENA_NEW(graph->arena, reversal.gradients, problem->result_count));
    if (forward >= 0)
        TRY(reverse_from(&reversal, forward));
    for (int result = 1, zero = 0; result < problem->result_count - problem->gives_ties; result++) {
        if (reversal.gradients[result].has_cotangent || problem_result_size(problem, result) == 0)
            continue;
        enum value_type type = type_facts[type_of_dtype(problem->results[result].dtype)].loaded;
        TRY(graph_constant(graph, type, 0, &zero));
        TRY(graph_add_result(graph, result, zero));
    }
    return VKE_OK;
}
