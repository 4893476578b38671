#include "shaders/kernels/reduce.h"

unsigned reduce_broadcast_tensors(const struct step *step)
{
    return step->kind == STEP_BROADCAST ? 1U | formula_tensors(&step->broadcast) : 0;
}

unsigned reduce_body_tensors(const struct step *step)
{
    unsigned tensors = formula_tensors(&step->body);
    for (int inner = 0; inner < step->inner_count; inner++)
        tensors |= formula_tensors(&step->inner[inner].body);
    return tensors;
}

int reduce_depth(const struct arrangement *arrangement)
{
    return (int)larger(arrangement->tile->depth, 1);
}

int reduce_element_weight(const struct weights *weights)
{
    return weights->body + weights->finish + weights->broadcast + weights->inner_bodies[0] +
           weights->inner_bodies[1];
}

struct launch *reduce_start(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement, const char *template_name, int depth,
                            int leader)
{
    struct launch *launch = arrangement_add(arrangement, step, capabilities, template_name);
    int weight = reduce_element_weight(&arrangement->weights);
    int unrolled = launch->run * depth;
    if (unrolled > 1 && weight * unrolled > rates_of(capabilities)->code_limit)
        return NULL;
    launch_add_axes(launch, step, false, leader);
    launch_add_axes(launch, step, true, step_largest_tensor(step, reduce_body_tensors(step)));
    launch_define(launch, "DEPTH", depth);
    return launch;
}

bool reduce_takes_plain_moments(const struct launch *launch)
{
    enum { LIGHT_WEIGHT = 12 };
    const struct step *step = launch->step;
    bool has_moments = false, are_light = true;
    for (enum region region = 0; region <= REGION_BODY; region += 2) {
        const struct formula *body = &step->regions[region];
        if (!starts_moments(body))
            continue;
        struct node folding = {NODE_FUNCTION, formula_root(body)->type, FUNCTION_ADD_MOMENTS};
        int weight =
            region == REGION_BODY ? launch->weights.body : launch->weights.inner_bodies[region / 2];
        has_moments = true;
        are_light &= weight - node_weight(&folding, true) <= LIGHT_WEIGHT;
    }
    return launch->lanes > 1 && has_moments && are_light;
}

int reduce_weight_in_blocks(const struct formula *body, int weight, int terms)
{
    enum { TERM_WEIGHT = 8, CHAINED = 3 };
    int combining = functions[FUNCTION_ADD_MOMENTS].weight;
    return starts_moments(body) && terms > CHAINED
               ? weight - combining + TERM_WEIGHT + CHAINED * combining / terms
               : weight;
}

double reduce_run_cost(const struct launch *launch, const struct rates *rates,
                       const struct group *along, unsigned tensors, int weight)
{
    double element =
        access_cost(launch, rates, along, tensors) + instruction_cost(launch, rates, weight);
    return (double)along->width * element;
}

double reduce_finish_cost(const struct launch *launch, const struct rates *rates)
{
    unsigned others = reduce_body_tensors(launch->step) | reduce_broadcast_tensors(launch->step);
    return access_cost(launch, rates, &launch->groups[0], ~others) +
           instruction_cost(launch, rates, launch->weights.finish + launch->weights.inner_finishes);
}
