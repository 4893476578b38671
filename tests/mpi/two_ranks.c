// Run by mpiexec on two ranks, which Criterion's forking would not survive.
#include <vkeinsum_mpi.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 6, OPERANDS = 6, ELEMENTS = SIDE * SIDE };

#define CHECK(condition) check(condition, #condition, __LINE__)

static int rank;
static vke_device *device;

static void check(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    (void)fprintf(stderr, "rank %d, line %d: %s\n%s\n%s\n", rank, line, condition, vke_last_error(),
                  vke_mpi_last_error());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

// Small whole numbers, the same on every rank.
static void make_operands(vke_dtype dtype, vke_tensor *operands[OPERANDS])
{
    for (int operand = 0; operand < OPERANDS; operand++) {
        float values[ELEMENTS];
        vke_tensor *source = NULL;
        const int64_t shape[] = {SIDE, SIDE};
        for (int index = 0; index < ELEMENTS; index++)
            values[index] = (float)((index * index + operand * (index + 3)) % 5 - 2);
        CHECK(!vke_tensor_from_host(device, VKE_F32, 2, shape, values, &source));
        CHECK(!vke_tensor_create(device, dtype, 2, shape, &operands[operand]));
        CHECK(!vke_einsum_into("ij->ij", 1, &source, operands[operand]));
        vke_tensor_release(source);
    }
}

static void release_operands(vke_tensor *operands[OPERANDS])
{
    for (int operand = 0; operand < OPERANDS; operand++)
        vke_tensor_release(operands[operand]);
}

static void check_close(vke_tensor *actual, vke_tensor *expected, float tolerance)
{
    float error = NAN;
    vke_tensor *largest = NULL;
    CHECK(vke_tensor_dtype(actual) == vke_tensor_dtype(expected));
    CHECK(!vke_tensor_create(device, VKE_F32, 0, NULL, &largest));
    CHECK(!vke_einsum_into("...,...->; max(abs(a - b))", 2, (vke_tensor *[]){actual, expected},
                           largest));
    CHECK(!vke_tensor_to_host(largest, &error, sizeof error));
    CHECK(error <= tolerance);
    vke_tensor_release(largest);
}

static void compare_with_one_process(const char *spec, vke_dtype dtype, int64_t min_slices,
                                     float tolerance)
{
    if (!(vke_device_get_info(device)->dtypes >> dtype & 1)) {
        printf("skipped %s: the device lacks %s\n", spec, vke_dtype_name(dtype));
        return;
    }
    vke_tensor *operands[OPERANDS], *shared = NULL, *alone = NULL;
    vke_plan *plan = NULL;
    make_operands(dtype, operands);
    vke_plan_params params = {sizeof params, spec, .operand_count = OPERANDS, .operands = operands,
                              .min_slices = min_slices};
    CHECK(!vke_mpi_plan_create(MPI_COMM_WORLD, device, &params, &plan));
    CHECK(min_slices == 1 ? vke_plan_get_info(plan)->slices == 1
                          : vke_plan_get_info(plan)->slices >= 2);
    CHECK(!vke_mpi_plan_run(MPI_COMM_WORLD, plan, OPERANDS, operands, &shared));
    CHECK(!vke_einsum(spec, OPERANDS, operands, &alone));
    check_close(shared, alone, tolerance);
    vke_tensor_release(shared);
    vke_tensor_release(alone);
    vke_plan_release(plan);
    release_operands(operands);
}

// Each operand is scaled by 2^power. With one slice, one rank's share is empty.
static void compare_stripped(vke_dtype dtype, int64_t min_slices, const char *scaling, int power)
{
    const char *spec = "ij,jk,kl,li,ik,jl->i";
    vke_tensor *operands[OPERANDS], *plain = NULL, *mantissa = NULL, *exponent = NULL;
    vke_plan *plan = NULL;
    make_operands(dtype, operands);
    CHECK(!vke_einsum(spec, OPERANDS, operands, &plain));
    for (int operand = 0; operand < OPERANDS; operand++)
        CHECK(!vke_einsum_into(scaling, 1, &operands[operand], operands[operand]));
    vke_plan_params params = {sizeof params,
                              spec,
                              .operand_count = OPERANDS,
                              .operands = operands,
                              .min_slices = min_slices,
                              .strips_exponent = true};
    CHECK(!vke_mpi_plan_create(MPI_COMM_WORLD, device, &params, &plan));
    CHECK(vke_mpi_plan_run(MPI_COMM_WORLD, plan, OPERANDS, operands, &mantissa) ==
          VKE_ERROR_ARGUMENT);
    CHECK(
        !vke_mpi_plan_run_stripped(MPI_COMM_WORLD, plan, OPERANDS, operands, &mantissa, &exponent));
    char undoing[64];
    (void)snprintf(undoing, sizeof undoing, "i,->i; a * 2^(real(b) - (%d))", OPERANDS * power);
    CHECK(!vke_einsum_into(undoing, 2, (vke_tensor *[]){mantissa, exponent}, mantissa));
    check_close(mantissa, plain, 0);
    vke_tensor_release(plain);
    vke_tensor_release(mantissa);
    vke_tensor_release(exponent);
    vke_plan_release(plan);
    release_operands(operands);
}

static void fail_on_one_rank(void)
{
    vke_tensor *operands[OPERANDS], *result = NULL;
    vke_plan *plan = NULL;
    make_operands(VKE_F32, operands);
    vke_plan_params params = {sizeof params, rank == 1 ? "ij,jk->i?" : "ij,jk->ik",
                              .operand_count = 2, .operands = operands};
    CHECK(vke_mpi_plan_create(MPI_COMM_WORLD, device, &params, &plan) == VKE_ERROR_SPEC);
    CHECK(!plan && strstr(vke_mpi_last_error(), "rank 1: "));

    params.spec = rank == 1 ? "ij,jk->i" : "ij,jk->ik";
    CHECK(vke_mpi_plan_create(MPI_COMM_WORLD, device, &params, &plan) == VKE_ERROR_ARGUMENT);

    params.spec = "ij,jk->ik";
    CHECK(!vke_mpi_plan_create(MPI_COMM_WORLD, device, &params, &plan));
    CHECK(vke_mpi_plan_run(MPI_COMM_WORLD, plan, 2 + rank, operands, &result) ==
          VKE_ERROR_ARGUMENT);
    CHECK(!result && strstr(vke_mpi_last_error(), "rank 1: the plan is for 2 operands"));
    CHECK(!vke_mpi_plan_run(MPI_COMM_WORLD, plan, 2, operands, &result));
    vke_tensor_release(result);
    vke_plan_release(plan);
    release_operands(operands);
}

int main(int count, char **arguments)
{
    int size = 0;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(size == 2);
    CHECK(!vke_mpi_device_open(MPI_COMM_WORLD, &device));
    compare_with_one_process("ij,jk,kl,li,ik,jl->", VKE_C64, 0, 0);
    compare_with_one_process("ij,jk,kl,li,ik,jl->ij", VKE_F32, 1, 0);
    compare_with_one_process("ij,jk,kl,li,ik,jl->ij", VKE_F16, 100, 0);
    compare_with_one_process("ij,jk,kl,li,ik,jl->i; logsumexp(add(...))", VKE_F32, 40, 1e-4F);
    compare_stripped(VKE_F32, 1, "ij->ij; a * 2^-100", -100);
    compare_stripped(VKE_C64, 40, "ij->ij; a * 2^100", 100);
    compare_stripped(VKE_F16, 40, "ij->ij; a * 2^12", 12);
    fail_on_one_rank();
    vke_device_release(device);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
