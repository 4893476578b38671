// Networks under max, min and logsumexp, against a count over all assignments.
#include "tests/gradients/support.h"

#include <stdlib.h>

enum { SITES = 5, STATES = 3, ASSIGNMENTS = 243 };

#define RING "ij,jk,kl,lm,mi->; "

static int state_of(int assignment, int site)
{
    for (site %= SITES; site > 0; site--)
        assignment /= STATES;
    return assignment % STATES;
}

static int entry_of(int assignment, int site)
{
    return state_of(assignment, site) * STATES + state_of(assignment, site + 1);
}

// With a `sign`, the assignments of the extreme total weigh the same, and the others nothing.
static void find_marginals(element tables[SITES][STATES * STATES], int sign,
                           element marginals[SITES][STATES * STATES])
{
    long double weights[ASSIGNMENTS] = {0}, best = -INFINITY, all = 0;
    for (int assignment = 0; assignment < ASSIGNMENTS; assignment++) {
        for (int site = 0; site < SITES; site++)
            weights[assignment] += creall(tables[site][entry_of(assignment, site)]);
        best = fmaxl(best, sign * weights[assignment]);
    }
    for (long double *weight = weights; weight < weights + ASSIGNMENTS; weight++)
        all += *weight = sign ? sign * *weight == best : expl(*weight);
    for (int assignment = 0; assignment < ASSIGNMENTS; assignment++)
        for (int site = 0; site < SITES; site++)
            marginals[site][entry_of(assignment, site)] += weights[assignment] / all;
}

// The tables are of 0 and 1, so that many assignments tie, and one state of a site is impossible.
static void check_ring(const char *spec, int sign, int64_t min_slices)
{
    element tables[SITES][STATES * STATES], marginals[SITES][STATES * STATES] = {0};
    vke_tensor *operands[SITES];
    uint64_t state = 3;
    for (int site = 0; site < SITES; site++) {
        for (int entry = 0; entry < STATES * STATES; entry++)
            tables[site][entry] = site == 2 && entry < STATES ? (sign < 0 ? INFINITY : -INFINITY)
                                                              : (float)random_below(&state, 2);
        operands[site] = tensor_of(VKE_F32, SHAPE(STATES, STATES), tables[site]);
    }
    find_marginals(tables, sign, marginals);
    struct outcome outcome = {0};
    vke_plan *plan =
        gradient_plan(spec, SITES, operands, (vke_plan_params){.min_slices = min_slices});
    cr_expect_geq(vke_plan_get_info(plan)->slices, min_slices);
    MUST(vke_plan_run_gradient(plan, SITES, operands, NULL, NULL, &outcome.value,
                               outcome.gradients));
    element *value = reference_einsum(spec, SITES, operands);
    expect_elements(spec, outcome.value, value, 2e-6);
    for (int site = 0; site < SITES; site++) {
        expect_elements(spec, outcome.gradients[site], marginals[site], 2e-6);
        vke_tensor_release(operands[site]);
    }
    free(value);
    outcome_release(&outcome);
    vke_plan_release(plan);
}

Test(ties, best_assignments_share_evenly)
{
    check_ring(RING "max(add(...))", 1, 1);
    check_ring(RING "min(add(...))", -1, 1);
}

Test(ties, logsumexp_gives_marginals)
{
    check_ring(RING "logsumexp(add(...))", 0, 1);
}

Test(ties, slices_are_weighed)
{
    check_ring(RING "max(add(...))", 1, 9);
    check_ring(RING "min(add(...))", -1, 9);
    check_ring(RING "logsumexp(add(...))", 0, 9);
}

Test(ties, a_row_at_a_time)
{
    vke_tensor *rows = tensor_of(VKE_F32, SHAPE(2, 2), (element[]){1, 1, 0, 3});
    vke_tensor *weights = tensor_of(VKE_F32, SHAPE(2), (element[]){2, 5});
    struct outcome outcome = {0};
    vke_plan *plan = gradient_plan("ij->i; max(a)", 1, &rows, (vke_plan_params){.min_slices = 2});
    cr_expect_eq(vke_plan_get_info(plan)->slices, 2);
    MUST(vke_plan_run_gradient(plan, 1, &rows, weights, NULL, &outcome.value, outcome.gradients));
    expect_elements("the rows", outcome.gradients[0], (element[]){1, 1, 0, 5}, 0);
    outcome_release(&outcome);
    vke_plan_release(plan);
    vke_tensor_release(rows);
    vke_tensor_release(weights);
}

// All 4^70 assignments of a chain tie, which is more than f32 can count.
Test(ties, more_than_the_dtype_can_count)
{
    enum { LINKS = 69, WIDTH = 4 };
    int labels[LINKS + 1];
    const int *lists[LINKS];
    vke_tensor *zeros = NULL, *operands[LINKS];
    MUST(vke_tensor_create(test_device(), VKE_F32, 2, (int64_t[]){WIDTH, WIDTH}, &zeros));
    labels[LINKS] = LINKS;
    for (int link = 0; link < LINKS; link++) {
        labels[link] = link;
        lists[link] = &labels[link];
        operands[link] = zeros;
    }
    struct outcome outcome = {0};
    vke_plan *plan = gradient_plan(NULL, LINKS, operands,
                                   (vke_plan_params){.labels = lists, .formula = "max(add(...))"});
    MUST(vke_plan_run_gradient(plan, LINKS, operands, NULL, NULL, &outcome.value,
                               outcome.gradients));
    element even[WIDTH * WIDTH];
    for (int entry = 0; entry < WIDTH * WIDTH; entry++)
        even[entry] = 1.0L / (WIDTH * WIDTH);
    for (int link = 0; link < LINKS; link++)
        expect_elements("a link of the chain", outcome.gradients[link], even, 2e-6);
    outcome_release(&outcome);
    vke_plan_release(plan);
    vke_tensor_release(zeros);
}
