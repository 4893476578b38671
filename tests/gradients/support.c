#include "tests/gradients/support.h"

#include "einsum/shape.h"
#include "runtime/numbers.h"

#include <stdlib.h>

#define STEP 1e-6L
#define TOLERANCE 2e-6L

void outcome_release(struct outcome *outcome)
{
    vke_tensor_release(outcome->value);
    for (int index = 0; index < MAX_OPERANDS; index++)
        vke_tensor_release(outcome->gradients[index]);
    *outcome = (struct outcome){0};
}

static long double uniform(double low, double high, uint64_t *state)
{
    return low + (high - low) * (double)random_below(state, 1 << 30) / (1 << 30);
}

vke_tensor *uniform_tensor(vke_dtype dtype, struct shape shape, double low, double high,
                           uint64_t *state)
{
    int64_t size = shape_size(shape.rank, shape.extents);
    element *values = calloc((size_t)size + 1, sizeof *values);
    bool is_complex = dtype_facts[dtype].kind == KIND_COMPLEX;
    for (int64_t index = 0; values && index < size; index++) {
        long double real = uniform(low, high, state);
        values[index] = __builtin_complex(real, is_complex ? uniform(low, high, state) : 0);
    }
    vke_tensor *tensor = tensor_of(dtype, shape, values);
    free(values);
    return tensor;
}

struct shape shape_of(const vke_tensor *tensor)
{
    struct shape shape = {vke_tensor_rank(tensor)};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.extents[axis] = vke_tensor_shape(tensor)[axis];
    return shape;
}

// The real inner product, by which a gradient is defined for complex numbers too.
static long double inner_product(const vke_tensor *tensor, const element *other)
{
    element *own = tensor_elements(tensor);
    long double sum = 0;
    for (int64_t index = 0; index < vke_tensor_size(tensor); index++)
        sum += creall(conjl(own[index]) * other[index]);
    free(own);
    return sum;
}

struct probe {
    const char *spec;
    int count, operand;
    vke_tensor *const *operands;
    const vke_tensor *cotangent;
    const element *direction;
};

static long double weighted_value_at(const struct probe *probe, long double distance)
{
    vke_tensor *moved[MAX_OPERANDS], *own = probe->operands[probe->operand];
    element *values = tensor_elements(own);
    for (int64_t index = 0; index < vke_tensor_size(own); index++)
        values[index] += distance * probe->direction[index];
    for (int index = 0; index < probe->count; index++)
        moved[index] = probe->operands[index];
    moved[probe->operand] = tensor_of(vke_tensor_dtype(own), shape_of(own), values);
    element *result = reference_einsum(probe->spec, probe->count, moved);
    long double weighted = inner_product(probe->cotangent, result);
    vke_tensor_release(moved[probe->operand]);
    free(result);
    free(values);
    return weighted;
}

static long double difference(const struct probe *probe, long double step)
{
    return (weighted_value_at(probe, step) - weighted_value_at(probe, -step)) / (2 * step);
}

static bool compare_gradient(struct probe probe, const vke_tensor *gradient, uint64_t *state)
{
    const vke_tensor *operand = probe.operands[probe.operand];
    cr_assert(vke_tensor_dtype(gradient) == vke_tensor_dtype(operand) &&
                  shapes_equal(vke_tensor_rank(gradient), vke_tensor_shape(gradient),
                               vke_tensor_rank(operand), vke_tensor_shape(operand)),
              "%s: gradient %d is not like its operand", probe.spec, probe.operand);
    vke_tensor *drawn = uniform_tensor(vke_tensor_dtype(operand), shape_of(operand), -1, 1, state);
    element *direction = tensor_elements(drawn);
    probe.direction = direction;
    long double expected = difference(&probe, STEP), actual = inner_product(gradient, direction);
    long double allowed = TOLERANCE * fmaxl(1, fabsl(expected));
    bool is_settled = fabsl(difference(&probe, 3 * STEP) - expected) < allowed / 4 &&
                      fabsl(weighted_value_at(&probe, 0)) * 0x1p-52L / STEP < allowed;
    cr_expect(!is_settled || fabsl(actual - expected) <= allowed,
              "%s: the slope along operand %d is %.12Lg, but differences give %.12Lg", probe.spec,
              probe.operand, actual, expected);
    vke_tensor_release(drawn);
    free(direction);
    return is_settled;
}

int expect_like_differences(const char *spec, int count, vke_tensor *const operands[])
{
    uint64_t state = 1;
    struct outcome outcome = {0};
    vke_tensor *value = NULL;
    MUST(reference_tensor(spec, count, operands, VKE_F64, &value));
    vke_tensor *cotangent = uniform_tensor(vke_tensor_dtype(value), shape_of(value), -1, 1, &state);
    cr_assert(vke_einsum_gradient(spec, count, operands, cotangent, NULL, &outcome.value,
                                  outcome.gradients) == VKE_OK,
              "%s: %s", spec, vke_last_error());
    int compared = 0;
    for (int operand = 0; operand < count; operand++)
        if (outcome.gradients[operand])
            compared += compare_gradient((struct probe){spec, count, operand, operands, cotangent},
                                         outcome.gradients[operand], &state);
    element *expected = tensor_elements(value);
    if (compared > 0)
        expect_elements(spec, outcome.value, expected, 1e-9);
    free(expected);
    vke_tensor_release(value);
    vke_tensor_release(cotangent);
    outcome_release(&outcome);
    return compared;
}

vke_plan *gradient_plan(const char *spec, int count, vke_tensor *const operands[],
                        vke_plan_params params)
{
    vke_plan *plan = NULL;
    params.struct_size = sizeof params;
    params.spec = spec;
    params.operand_count = count;
    params.operands = operands;
    params.gives_gradients = true;
    MUST(vke_plan_create(test_device(), &params, &plan));
    return plan;
}

vke_plan_params lattice_params(struct lattice *lattice, int side, const char *formula)
{
    static const int64_t shape[] = {2, 2, 2, 2};
    *lattice = (struct lattice){side * side};
    for (int site = 0, bond = 0; site < lattice->count; site++) {
        const int neighbours[] = {site % side + 1 < side ? site + 1 : lattice->count, site + side};
        for (int index = 0; index < COUNT_OF(neighbours); index++) {
            int other = neighbours[index];
            if (other >= lattice->count)
                continue;
            lattice->labels[site][lattice->ranks[site]++] = bond;
            lattice->labels[other][lattice->ranks[other]++] = bond++;
        }
        lattice->label_lists[site] = lattice->labels[site];
        lattice->shapes[site] = shape;
    }
    return (vke_plan_params){sizeof(vke_plan_params), .labels = lattice->label_lists,
                             .formula = formula,      .operand_count = lattice->count,
                             .ranks = lattice->ranks, .shapes = lattice->shapes,
                             .dtype = VKE_F32};
}
