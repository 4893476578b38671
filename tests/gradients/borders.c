// The gradient by a large window that wraps or reflects, against a scatter to the cells it reads.
#include "einsum/plan.h"
#include "runtime/numbers.h"
#include "tests/gradients/support.h"
#include "tests/support/kept.h"

#include <stdio.h>
#include <stdlib.h>

TestSuite(borders, .fini = release_kept);

enum { HEIGHT = 150, WIDTH = 170 };

static void expect_no_listed_cells(const char *spec, vke_tensor *const operands[2])
{
    vke_plan *plan = gradient_plan(spec, 2, operands, (vke_plan_params){0});
    const struct step_list *steps = &plan->program->plan.schedules[0].steps;
    for (const struct listed_step *each = steps->each; each < steps->each + steps->count; each++)
        cr_expect(each->step.kind != STEP_SCATTER || each->step.equation_count > 0, "%s", spec);
    vke_plan_release(plan);
}

Test(borders, each_image_of_the_operand_adds_to_its_gradient)
{
    static const char *const windows[] = {"[y+u-2|reflect][x-v+1|wrap]",
                                          "[y+2*u-8|wrap][x+v|reflect]"};
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(HEIGHT, WIDTH)),
                              kept_whole(VKE_F32, SHAPE(5, 5))};
    vke_tensor *cotangent = kept_whole(VKE_F32, SHAPE(HEIGHT, WIDTH)),
               *numbers = kept_counting(VKE_I32, SHAPE(HEIGHT, WIDTH), 0);
    for (int index = 0; index < COUNT_OF(windows); index++) {
        char spec[100];
        (void)snprintf(spec, sizeof spec, "%s->yxuv; u=5; v=5", windows[index]);
        vke_tensor *cells = KEPT(vke_einsum, spec, 1, &numbers), *gradients[2];
        (void)snprintf(spec, sizeof spec, "yx,uv,yxuv->[k=@c]; k=%d", HEIGHT * WIDTH);
        element *expected =
            tensor_elements(KEPT(vke_einsum, spec, OPERANDS(cotangent, operands[1], cells)));

        (void)snprintf(spec, sizeof spec, "%s,uv->yx", windows[index]);
        expect_no_listed_cells(spec, operands);
        MUST(vke_einsum_gradient(spec, 2, operands, cotangent, (bool[]){true, false}, next_kept(),
                                 gradients));
        expect_elements(spec, keep(gradients[0]), expected, 0);
        free(expected);
    }
}
