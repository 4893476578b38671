// Functions that are not computed as they are written, because that would lose accuracy.
#include "planner/graph/building.h"

enum {
    // Plain products are off by up to one unit for each factor, so beyond this they are done in
    // pairs.
    MAX_PLAIN_POWER = 6,
    // Those are off by the exponent over 2^22 units in f32, and exp(n log x) then does better.
    MAX_PAIRED_POWER = 1 << 20,
    MAX_PAIRED_COMPLEX_POWER = 1 << 30,
};

vke_status graph_reciprocal(struct graph *graph, int *value)
{
    int divisor = *value;
    TRY(graph_constant(graph, graph->values[divisor].node.type, 1, value));
    return graph_combine(graph, FUNCTION_DIVIDE, divisor, value);
}

// From the exponent's highest bit down.
static vke_status multiply_out(struct graph *graph, uint64_t bits, int *value)
{
    int base = *value;
    for (int bit = 62 - __builtin_clzll(bits); bit >= 0; bit--) {
        TRY(graph_combine(graph, FUNCTION_MULTIPLY, *value, value));
        if (bits >> bit & 1)
            TRY(graph_combine(graph, FUNCTION_MULTIPLY, base, value));
    }
    return VKE_OK;
}

// In two factors, as the type may not hold the whole exponent, nor so tell odd from even.
static vke_status raise_through_logarithm(struct graph *graph, int64_t exponent, int *value)
{
    enum value_type type = graph->values[*value].node.type;
    int64_t low = exponent % MAX_PAIRED_POWER;
    int rest = *value, power = 0;
    TRY(graph_constant(graph, type, (double)low, &power));
    TRY(graph_combine(graph, FUNCTION_POWER, power, &rest));
    TRY(graph_constant(graph, type, (double)(exponent - low), &power));
    TRY(graph_combine(graph, FUNCTION_POWER, power, value));
    return graph_combine(graph, FUNCTION_MULTIPLY, rest, value);
}

vke_status graph_whole_power(struct graph *graph, int64_t exponent, int *value)
{
    enum value_type type = graph->values[*value].node.type;
    uint64_t size = exponent < 0 ? 0 - (uint64_t)exponent : (uint64_t)exponent;
    bool is_real = type_is_real(type);
    if (is_real && size > MAX_PAIRED_POWER)
        return raise_through_logarithm(graph, exponent, value);
    if ((is_real || type_is_complex(type)) && size > MAX_PLAIN_POWER &&
        size <= MAX_PAIRED_COMPLEX_POWER) {
        struct node node = {NODE_WHOLE_POWER, type, .slot = (int)exponent, .argument_count = 1,
                            .arguments = {*value}};
        return graph_add(graph, (struct value){.node = node}, value);
    }
    TRY(multiply_out(graph, size, value));
    return exponent < 0 ? graph_reciprocal(graph, value) : VKE_OK;
}

// A logsumexp is its largest term and an excess over that. Any other value has no excess.
struct peak_and_excess {
    int peak, excess;
    bool has_excess, is_negated;
};

static vke_status take_parts(struct graph *graph, int value, struct peak_and_excess *parts)
{
    struct node node = graph->values[value].node;
    bool is_negated = node.function == FUNCTION_NEGATE;
    if (is_negated)
        node = graph->values[node.arguments[0]].node;
    *parts = (struct peak_and_excess){value, .has_excess = node.function == FUNCTION_SCALED_LOG};
    if (!parts->has_excess)
        return VKE_OK;
    int both[NODE_MAX_ARGUMENTS] = {0};
    parts->is_negated = is_negated;
    TRY(graph_call(graph, FUNCTION_SCALED_PARTS, type_scaled(node.type), node.arguments, both));
    TRY(graph_call(graph, FUNCTION_PEAK, node.type, both, &parts->peak));
    TRY(graph_call(graph, FUNCTION_EXCESS, node.type, both, &parts->excess));
    return is_negated ? graph_call(graph, FUNCTION_NEGATE, node.type,
                                   (int[NODE_MAX_ARGUMENTS]){parts->peak}, &parts->peak)
                      : VKE_OK;
}

vke_status graph_add_or_subtract(struct graph *graph, enum function_id function, int other,
                                 int *value)
{
    struct peak_and_excess left, right;
    TRY(take_parts(graph, *value, &left));
    TRY(take_parts(graph, other, &right));
    *value = left.peak;
    TRY(graph_combine(graph, function, right.peak, value));
    if (left.has_excess)
        TRY(graph_combine(graph, left.is_negated ? FUNCTION_SUBTRACT : FUNCTION_ADD, left.excess,
                          value));
    if (!right.has_excess)
        return VKE_OK;
    bool subtracts = right.is_negated != (function == FUNCTION_SUBTRACT);
    return graph_combine(graph, subtracts ? FUNCTION_SUBTRACT : FUNCTION_ADD, right.excess, value);
}
