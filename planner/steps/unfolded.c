#include "planner/steps/unfolded.h"

#include "planner/graph/unfoldings.h"
#include "planner/steps/split.h"

// A window has its strides and its start apart from the step's.
static void extend_axis(struct listed_step *listed, int axis, int64_t first, int64_t extent)
{
    struct step *step = &listed->step;
    step_narrow(step, axis, first, extent);
    for (struct window *window = listed->windows; window < listed->windows + listed->window_count;
         window++) {
        step->tensors[window->tensor].offset -= first * step->axes[axis].strides[window->tensor];
        for (int number = 0; number < window->bracket_count; number++)
            window->brackets[number].facts.constant +=
                first * window->brackets[number].factors[axis];
    }
}

void unfolded_shorten(const struct graph *graph, const struct value *value,
                      struct listed_step *listed)
{
    for (int number = 0; number < value->unfoldings.count; number++) {
        const struct bracket *bracket = value->unfoldings.each[number];
        struct line line = line_of(graph->problem, bracket);
        for (int index = 0; index < bracket->factor_count; index++) {
            int axis = labels_find(value->labels, bracket->factors[index].label);
            if (axis >= 0 && bracket->factors[index].stride != 0)
                listed->step.axes[axis].extent = 1;
        }
        extend_axis(listed, labels_find(value->labels, line.factor.label), line.first, line.extent);
    }
}

vke_status unfolded_place(const struct graph *graph, struct value *value)
{
    int64_t *strides = NULL;
    TRY(ARENA_COPY(graph->arena, strides, value->placement.strides, value->labels.count));
    value->placement.strides = strides;
    for (int number = 0; number < value->unfoldings.count; number++) {
        const struct bracket *bracket = value->unfoldings.each[number];
        struct line line = line_of(graph->problem, bracket);
        int64_t stride = strides[labels_find(value->labels, line.factor.label)];
        value->placement.tensor.offset -= line.first * stride;
        for (int index = 0; index < bracket->factor_count; index++) {
            int axis = labels_find(value->labels, bracket->factors[index].label);
            if (axis >= 0 && bracket->factors[index].stride != 0)
                strides[axis] = bracket->factors[index].stride / line.factor.stride * stride;
        }
    }
    return VKE_OK;
}
