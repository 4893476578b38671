// On a CPU, the tile that large work gets untuned is as wide as the vector registers allow.
#include "runtime/numbers.h"
#include "tests/planner/planning.h"

// That of the last launch.
static struct tile tile_for(const char *spec, const char *sizes, vke_dtype dtype, int registers)
{
    struct capabilities capabilities = made_up_cpu(LOADS_UNIFORM);
    struct plan plan;
    capabilities.vector_registers = registers;
    MUST(try_planning_in(dtype, spec, sizes, capabilities, NULL, &plan));
    struct tile tile = *plan.schedules[0].launches[plan.schedules[0].launch_count - 1].tile;
    plan_free(&plan);
    return tile;
}

Test(registers, hold_the_totals_of_a_product)
{
    // How many registers a vector of totals takes, where there are 16 and where there are 32.
    static const struct {
        vke_dtype dtype;
        int of_few, of_many;
    } cases[] = {
        {VKE_F32, 1, 1}, {VKE_F64, 2, 1}, {VKE_I64, 2, 1}, {VKE_C64, 2, 2}, {VKE_C128, 4, 2}};
    for (int index = 0; index < COUNT_OF(cases); index++) {
        vke_dtype dtype = cases[index].dtype;
        struct tile few = tile_for("ik,kj->ij", "i=1024 j=1024 k=1024", dtype, 16),
                    many = tile_for("ik,kj->ij", "i=1024 j=1024 k=1024", dtype, 32);
        cr_expect_leq(few.rows * few.run * cases[index].of_few, 16, "%s", vke_dtype_name(dtype));
        cr_expect_leq(many.rows * many.run * cases[index].of_many, 24, "%s", vke_dtype_name(dtype));
        cr_expect_gt(many.run, 1, "%s", vke_dtype_name(dtype));
    }
}

Test(registers, decide_how_many_rows_a_kernel_sum_takes_at_once)
{
    const char *spec = "id,jd,j->i; sum[j](exp(-sum[d]((a - b)^2)) * c)";
    cr_expect_eq(tile_for(spec, "i=10000 j=10000 d=3", VKE_F32, 16).run, 2);
    cr_expect_eq(tile_for(spec, "i=10000 j=10000 d=3", VKE_F32, 32).run, 4);
}
