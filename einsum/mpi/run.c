// Running a share of the slices, and combining the shares with an all-reduce.
#include "exponents.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

// MPI counts in ints.
enum { ELEMENTS_PER_REDUCE = 1 << 26 };

struct sharing {
    struct team team;
    const vke_plan_info *info;
    vke_tensor *result, *partial; // the same, unless that would round too early
    vke_tensor *exponent;         // if it is stripped
    int32_t common_exponent;
    char *elements; // of the partial result, on the host
    // The first failure to combine, and its message, which vke_last_error() has on one thread only.
    _Atomic vke_status combining;
    char cause[MESSAGE_BYTES];
};

static vke_status run_share(struct sharing *sharing, vke_plan *plan, int count,
                            vke_tensor *const operands[])
{
    const vke_plan_info *info = sharing->info;
    int64_t rank = sharing->team.rank, each = info->slices / sharing->team.size;
    int64_t spare = info->slices % sharing->team.size;
    vke_run_params none = {sizeof none, info->slices};
    vke_run_params share = {sizeof share, rank * each + (rank < spare ? rank : spare),
                            each + (rank < spare)};
    bool is_narrow = info->dtype == VKE_F16 || info->dtype == VKE_BF16;
    int result_count = info->strips_exponent ? 2 : 1;
    vke_tensor *results[2] = {0};
    TRY(vke_plan_run_many(plan, count, operands, is_narrow ? &none : &share, result_count,
                          results));
    sharing->result = results[0];
    sharing->exponent = results[1];
    if (!is_narrow) {
        sharing->partial = vke_tensor_retain(sharing->result);
        return VKE_OK;
    }
    TRY(vke_tensor_create(vke_tensor_device(sharing->result), VKE_F32, info->rank, info->shape,
                          &sharing->partial));
    results[0] = sharing->partial;
    return vke_plan_run_many_into(plan, count, operands, &share, result_count, results);
}

static vke_status combine(const struct sharing *sharing, const void *other, void *total,
                          int64_t count)
{
    vke_device *device = vke_tensor_device(sharing->partial);
    vke_dtype dtype = vke_tensor_dtype(sharing->partial);
    vke_tensor *pair[2] = {0};
    vke_status status = vke_tensor_from_host(device, dtype, 1, &count, other, &pair[0]);
    if (status == VKE_OK)
        status = vke_tensor_from_host(device, dtype, 1, &count, total, &pair[1]);
    if (status == VKE_OK)
        status = vke_einsum_into(sharing->info->combine_spec, 2, pair, pair[1]);
    if (status == VKE_OK)
        status = vke_tensor_to_host(pair[1], total, (size_t)count * vke_dtype_size(dtype));
    vke_tensor_release(pair[0]);
    vke_tensor_release(pair[1]);
    return status;
}

// MPI gives an operation no context, and may call it on a thread of its own. So each all-reduce has
// a copy of the datatype, which carries its `struct sharing` under this key.
static int sharing_key = MPI_KEYVAL_INVALID, sharing_key_code;

static void create_sharing_key(void)
{
    sharing_key_code =
        MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &sharing_key, NULL);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's
static void combine_for_mpi(void *other, void *total, int *count, MPI_Datatype *type)
{
    struct sharing *sharing = NULL;
    int is_found = 0;
    // This cannot fail: MPI promises to pass the datatype that the all-reduce was given.
    MPI_Type_get_attr(*type, sharing_key, &sharing, &is_found);
    if (sharing->combining != VKE_OK)
        return;
    vke_status status = combine(sharing, other, total, *count), none = VKE_OK;
    if (status != VKE_OK && atomic_compare_exchange_strong(&sharing->combining, &none, status))
        (void)snprintf(sharing->cause, sizeof sharing->cause, "%s", vke_last_error());
}

static vke_status reduce_with(const struct sharing *sharing, MPI_Datatype type, MPI_Op operation)
{
    int64_t size = vke_tensor_size(sharing->partial);
    size_t element_bytes = vke_dtype_size(vke_tensor_dtype(sharing->partial));
    for (int64_t first = 0; first < size; first += ELEMENTS_PER_REDUCE) {
        int count = size - first < ELEMENTS_PER_REDUCE ? (int)(size - first) : ELEMENTS_PER_REDUCE;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): MPI_IN_PLACE
        TRY(from_mpi(MPI_Allreduce(MPI_IN_PLACE, sharing->elements + (size_t)first * element_bytes,
                                   count, type, operation, sharing->team.communicator)));
    }
    return VKE_OK;
}

static vke_status reduce_on_device(struct sharing *sharing, MPI_Datatype type)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    MPI_Datatype carrier = MPI_DATATYPE_NULL;
    MPI_Op operation = MPI_OP_NULL;
    pthread_once(&once, create_sharing_key);
    TRY(from_mpi(sharing_key_code));
    TRY(from_mpi(MPI_Type_dup(type, &carrier)));
    vke_status status = from_mpi(MPI_Type_set_attr(carrier, sharing_key, sharing));
    if (status == VKE_OK)
        status = from_mpi(MPI_Op_create(combine_for_mpi, 1, &operation));
    if (status == VKE_OK) {
        status = reduce_with(sharing, carrier, operation);
        MPI_Op_free(&operation);
    }
    MPI_Type_free(&carrier);
    TRY(status);
    return team_agree(sharing->team, sharing->combining, sharing->cause);
}

// MPI's own maximum and minimum do not pass NaN on, and it has no logsumexp, so all but sums are
// combined on the device. Integers are added unsigned, to wrap.
static vke_status reduce_all(struct sharing *sharing)
{
    const MPI_Datatype types[] = {
        [VKE_F32] = MPI_FLOAT,           [VKE_F64] = MPI_DOUBLE,
        [VKE_I32] = MPI_UINT32_T,        [VKE_I64] = MPI_UINT64_T,
        [VKE_C64] = MPI_C_FLOAT_COMPLEX, [VKE_C128] = MPI_C_DOUBLE_COMPLEX,
        [VKE_U8] = MPI_UINT8_T,          [VKE_I8] = MPI_UINT8_T};
    MPI_Datatype type = types[vke_tensor_dtype(sharing->partial)];
    return sharing->info->combines_by_adding || sharing->exponent
               ? reduce_with(sharing, type, MPI_SUM)
               : reduce_on_device(sharing, type);
}

static vke_status store_total(const struct sharing *sharing)
{
    vke_tensor *total = NULL;
    TRY(vke_tensor_from_host(vke_tensor_device(sharing->partial),
                             vke_tensor_dtype(sharing->partial), sharing->info->rank,
                             sharing->info->shape, sharing->elements, &total));
    vke_status status = sharing->exponent
                            ? exponents_strip(total, sharing->common_exponent,
                                              (vke_tensor *[]){sharing->result, sharing->exponent})
                            : vke_einsum_into("...->...", 1, &total, sharing->result);
    vke_tensor_release(total);
    return status;
}

static vke_status run_together(struct sharing *sharing, vke_plan *plan, int count,
                               vke_tensor *const operands[], bool strips_exponent)
{
    struct team team = sharing->team;
    TRY(team_agree(team, vke_plan_check(plan), NULL));
    TRY(team_compare_plans(team, plan));
    sharing->info = vke_plan_get_info(plan);
    TRY(team_require(team, sharing->info->strips_exponent == strips_exponent, VKE_ERROR_ARGUMENT,
                     "vke_mpi_plan_run_stripped() is for the plans that strip their exponent, and "
                     "for no others"));
    TRY(team_agree(team, run_share(sharing, plan, count, operands), NULL));
    if (strips_exponent)
        TRY(exponents_align(team, sharing->partial, sharing->exponent, &sharing->common_exponent));
    size_t bytes = (size_t)vke_tensor_size(sharing->partial) *
                   vke_dtype_size(vke_tensor_dtype(sharing->partial));
    sharing->elements = malloc(bytes + 1);
    TRY(team_require(team, sharing->elements, VKE_ERROR_MEMORY, "out of host memory"));
    TRY(team_agree(team, vke_tensor_to_host(sharing->partial, sharing->elements, bytes), NULL));
    TRY(reduce_all(sharing));
    return team_agree(team, store_total(sharing), NULL);
}

// The places for the result and for any exponent may be null, which is an error.
static vke_status run(MPI_Comm communicator, vke_plan *plan, int count,
                      vke_tensor *const operands[], int result_count, vke_tensor **const places[])
{
    struct sharing sharing = {0};
    vke_status status = team_join(communicator, &sharing.team);
    if (status == VKE_OK)
        status = team_require(
            sharing.team, places[0] && places[result_count - 1], VKE_ERROR_ARGUMENT,
            result_count == 1 ? "`result` is null" : "`mantissa` or `exponent` is null");
    if (status == VKE_OK)
        status = run_together(&sharing, plan, count, operands, result_count == 2);
    for (int index = 0; index < result_count; index++)
        if (places[index])
            *places[index] = status == VKE_OK
                                 ? vke_tensor_retain(index == 0 ? sharing.result : sharing.exponent)
                                 : NULL;
    vke_tensor_release(sharing.result);
    vke_tensor_release(sharing.exponent);
    vke_tensor_release(sharing.partial);
    free(sharing.elements);
    return status;
}

vke_status vke_mpi_plan_run(MPI_Comm communicator, vke_plan *plan, int count,
                            vke_tensor *const operands[], vke_tensor **result)
{
    return run(communicator, plan, count, operands, 1, &result);
}

vke_status vke_mpi_plan_run_stripped(MPI_Comm communicator, vke_plan *plan, int count,
                                     vke_tensor *const operands[], vke_tensor **mantissa,
                                     vke_tensor **exponent)
{
    return run(communicator, plan, count, operands, 2, (vke_tensor * *[]){mantissa, exponent});
}
