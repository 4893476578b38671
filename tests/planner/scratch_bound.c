#include "runtime/numbers.h"
#include "tests/planner/planning.h"

Test(scratch, a_contraction_takes_at_most_its_tensors_size_again)
{
    static const char *const cases[][2] = {
        {"ik,kj->ij", "i=1024 j=1024 k=1024"},
        {"ki,jk->ij", "i=1021 j=1031 k=1019"},
        {"ki,jk->ij", "i=3 j=5 k=4000000"},
        {"ik,jk->ij", "i=17 j=17 k=1000003"},
        {"ik,jk->ij", "i=2000 j=2000 k=40000"},
        {"ik,jk->ij", "i=2 j=500000 k=33"},
        {"bki,bjk->bij", "b=50000 i=7 j=9 k=11"},
        {"dca,cbd->ba", "a=144 b=128 c=128 d=144"},
        {"acbd,ecfd->aebf", "a=30 b=30 c=9000 d=2 e=30 f=30"},
        {"fbea,ecfd->dcba", "a=48 b=40 c=40 d=48 e=40 f=40"},
    };
    const struct capabilities devices[] = {made_up_gpu(), made_up_cpu(LOADS_TEXEL),
                                           made_up_cpu(LOADS_UNIFORM)};
    for (int device = 0; device < COUNT_OF(devices); device++) {
        for (int index = 0; index < COUNT_OF(cases); index++) {
            const char *spec = cases[index][0], *sizes = cases[index][1];
            struct plan plan;
            MUST(try_planning(spec, sizes, devices[device], NULL, &plan));
            double bytes = 0, allowed = count_elements(spec, sizes) * sizeof(float);
            for (int block = 0; block < plan.schedules[0].scratch_count; block++)
                bytes += (double)plan.schedules[0].scratch_bytes[block];
            cr_expect_leq(bytes, allowed, "%s at %s on device %d takes %g bytes of %g", spec, sizes,
                          device, bytes, allowed);
            plan_free(&plan);
        }
    }
}
