// A fold over pairs whose term has factors is planned as the product that it is.
#include "runtime/numbers.h"
#include "tests/planner/planning.h"

#include <stdio.h>

static void expect_cost_of(const char *plain, const char *formula, const char *sizes, double excess)
{
    char specs[2][64];
    (void)snprintf(specs[0], sizeof specs[0], "ik,kj->ij; %s", plain);
    (void)snprintf(specs[1], sizeof specs[1], "ik,kj->ij; %s", formula);
    for (int device = 0; device < DEVICES; device++) {
        struct plan peer = plan_on(device, specs[0], sizes),
                    plan = plan_on(device, specs[1], sizes);
        cr_expect_lt(plan.cost / peer.cost, 1 + excess, "%s on device %d costs %g", formula, device,
                     plan.cost / peer.cost);
        plan_free(&plan);
        plan_free(&peer);
    }
}

Test(factoring, a_term_that_has_factors_costs_what_a_product_does)
{
    static const char *const formulas[] = {"sum(a / b)",
                                           "sum(where(a > 0, a * b, 0))",
                                           "sum(where(a > 0 and b, a, 0))",
                                           "sum(exp(a - b))",
                                           "sum(a > 0 and b > 0)",
                                           "any(a and b)",
                                           "sum(relu(a) * abs(b))",
                                           "sum(exp(-(a + b) / 2))"};
    for (int index = 0; index < COUNT_OF(formulas); index++)
        expect_cost_of("sum(a * b)", formulas[index], "i=8192 j=8192 k=8192", 0.25);
}

Test(factoring, a_logsumexp_of_pairs_costs_what_the_logarithm_of_a_product_does)
{
    static const char *const formulas[] = {"logsumexp(a + b)", "logsumexp(add(...))",
                                           "logsumexp(a - b - a)"};
    for (int index = 0; index < COUNT_OF(formulas); index++)
        expect_cost_of("log(sum(a * b))", formulas[index], "i=8192 j=8192 k=8192", 0.25);
}

Test(factoring, a_norm_of_three_addends_costs_what_their_squares_do)
{
    expect_cost_of("sqrt(sum((a + a - b)^2))", "norm(a + a - b)", "i=2048 j=2048 k=256", 0.25);
}

Test(factoring, a_number_leaves_a_sum_of_powers)
{
    expect_cost_of("-sum((a - b)^2) / 2", "sum(-(a - b)^2 / 2)", "i=512 j=512 k=64", 0.05);
}

// A path is for the terms that the formula spells.
Test(factoring, factors_add_nothing_to_the_path)
{
    struct plan_options options = {.order = {.path = (int[]){0, 1}, .path_length = 1}};
    struct plan plan;
    MUST(try_planning("ik,kj,k->ij; sum(where(a > 0, a * b, 0) * c)", "i=8192 j=8192 k=8192",
                      made_up_gpu(), &options, &plan));
    cr_expect(plan.operand_bound > 0 && plan.orders.count == 1 &&
              plan.orders.networks[0].term_count == 2);
    plan_free(&plan);
}

Test(factoring, a_logsumexp_of_products_follows_its_path)
{
    struct plan_options options = {.order = {.path = (int[]){1, 2, 0, 1}, .path_length = 2}};
    struct plan plan;
    MUST(try_planning("ij,jk,kl->il; logsumexp(a + b + c)", "i=1024 j=4096 k=4096 l=2048",
                      made_up_gpu(), &options, &plan));
    cr_expect_gt(plan.operand_bound, 0);
    cr_expect_float_eq(plan.multiply_adds / (4096.0 * 2048 * (4096 + 1024)), 1, 0.01);
    plan_free(&plan);
}

Test(factoring, a_logsumexp_that_has_no_work_over_pairs_asks_for_no_check)
{
    struct plan plan = plan_of("ik,jl->ij; logsumexp(a + b)", "i=512 j=512 k=512 l=512");
    cr_expect_eq(plan.operand_bound, 0);
    plan_free(&plan);
}
