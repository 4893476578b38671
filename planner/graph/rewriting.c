#include "planner/graph/rewriting.h"

#include "planner/graph/algebra.h"

#include <math.h>

// Sums that are left apart can run as one nested step, so joining them must save this much, unless
// it stores nothing larger than an operand or the result.
#define JOINED_SHARE 0.5

// After a brief search.
struct price {
    double work; // multiply-adds, or infinity if the path does not fit
    bool stores_much;
};

static double largest_tensor(const struct problem *problem)
{
    double largest = problem_result_size(problem, 0);
    for (int index = 0; index < problem->operand_count; index++)
        largest = fmax(largest, problem_tensor_size(problem, &problem->operands[index]));
    return largest;
}

static vke_status measure(struct arena *arena, struct problem problem, struct formula formula,
                          struct order_options options, struct watch *watch, struct price *price)
{
    struct orders orders = {0};
    options.effort.seconds = 0;
    problem.formula = formula;
    struct graph graph = {arena, &problem,          &options,
                          watch, .orders = &orders, .order_arena = arena};
    vke_status status = graph_build(&graph);
    bool fits = status == VKE_OK && (!options.path || graph.path_used == options.path_length);
    *price = (struct price){fits ? graph.multiply_adds : INFINITY,
                            graph.largest_intermediate > largest_tensor(&problem)};
    return status == VKE_ERROR_ARGUMENT || status == VKE_ERROR_LIMIT ? VKE_OK : status;
}

static vke_status compare(struct arena *arena, const struct problem *problem,
                          const struct order_options *options, struct watch *watch,
                          enum rewriting *chosen)
{
    struct formula distributed, joined, opened;
    *chosen = REWRITING_NONE;
    TRY(rewrite_formula(arena, problem, REWRITING_DISTRIBUTES, &distributed));
    TRY(rewrite_formula(arena, problem, REWRITING_JOINS, &joined));
    TRY(rewrite_formula(arena, problem, REWRITING_OPENS, &opened));
    if (opened.nodes == problem->formula.nodes)
        return VKE_OK;
    struct price apart = {0}, together = {0}, open = {INFINITY};
    TRY(measure(arena, *problem, distributed, *options, watch, &apart));
    TRY(measure(arena, *problem, joined, *options, watch, &together));
    if (apart.work < INFINITY)
        *chosen = REWRITING_DISTRIBUTES;
    else
        TRY(measure(arena, *problem, problem->formula, *options, watch, &apart));
    if (together.work < (together.stores_much ? JOINED_SHARE : 1) * apart.work)
        *chosen = REWRITING_JOINS;
    if (opened.count != joined.count)
        TRY(measure(arena, *problem, opened, *options, watch, &open));
    if (open.work < JOINED_SHARE * fmin(apart.work, together.work))
        *chosen = REWRITING_OPENS;
    return VKE_OK;
}

static vke_status choose(struct arena *arena, const struct problem *problem,
                         const struct problem *named, const struct order_options *options,
                         struct watch *watch, struct orders *orders)
{
    TRY(compare(arena, named, options, watch, &orders->rewriting));
    if (!options->path || named->formula.nodes == problem->formula.nodes)
        return VKE_OK;
    struct formula rewritten;
    struct price price = {0};
    TRY(rewrite_formula(arena, named, orders->rewriting, &rewritten));
    TRY(measure(arena, *named, rewritten, *options, watch, &price));
    orders->keeps_spelled_softmax = isinf(price.work);
    return isinf(price.work) ? compare(arena, problem, options, watch, &orders->rewriting) : VKE_OK;
}

vke_status choose_rewriting(const struct problem *problem, const struct problem *named,
                            const struct order_options *options, struct watch *watch,
                            struct orders *orders)
{
    struct arena arena = {0};
    vke_status status = choose(&arena, problem, named, options, watch, orders);
    arena_free(&arena);
    return status;
}
