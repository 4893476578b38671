#include "tests/einsum/lattice.h"

#include <stdlib.h>

void lattice_build(int side, vke_tensor *bond, struct lattice *lattice)
{
    lattice->count = 0;
    for (int site = 0; site < side * side; site++) {
        for (int down = 0; down < 2; down++) {
            if ((down ? site / side : site % side) == side - 1)
                continue;
            int *labels = lattice->labels[lattice->count];
            labels[0] = site;
            labels[1] = site + (down ? side : 1);
            lattice->lists[lattice->count] = labels;
            lattice->operands[lattice->count++] = bond;
        }
    }
}

vke_plan *lattice_plan(const struct lattice *lattice, vke_plan_params params)
{
    vke_plan *plan = NULL;
    params.struct_size = sizeof params;
    params.labels = lattice->lists;
    params.operand_count = lattice->count;
    params.operands = lattice->operands;
    MUST(vke_plan_create(test_device(), &params, &plan));
    return plan;
}

// The weights are of the last `side` sites, with the newest as the fastest digit.
element lattice_sum(int side, const vke_tensor *bond)
{
    int64_t states = vke_tensor_shape(bond)[0], slowest = 1;
    for (int digit = 1; digit < side; digit++)
        slowest *= states;
    element *matrix = tensor_elements(bond), total = 0;
    element *weights = calloc((size_t)(2 * slowest * states), sizeof *weights);
    cr_assert(weights);
    element *now = weights, *next = weights + slowest * states;
    now[0] = 1;
    for (int site = 0; site < side * side; site++) {
        for (int64_t index = 0; index < slowest * states; index++) {
            int64_t own = index % states, rest = index / states;
            next[index] = 0;
            for (int64_t above = 0; above < states; above++)
                next[index] +=
                    now[above * slowest + rest] * (site < side ? 1 : matrix[above * states + own]);
            next[index] *= site % side == 0 ? 1 : matrix[rest % states * states + own];
        }
        element *done = now;
        now = next;
        next = done;
    }
    for (int64_t index = 0; index < slowest * states; index++)
        total += now[index];
    free(weights);
    free(matrix);
    return total;
}
