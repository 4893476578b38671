// Plans.
#include "binding.h"

// `extents` are those of all operands, one after another.
static bool point_at_shapes(struct list ranks, struct list extents, struct list *shapes)
{
    if (!list_create(shapes, ranks.count, sizeof(const int64_t *)))
        return false;
    const int64_t *next = extents.items;
    for (int operand = 0; operand < ranks.count; operand++) {
        ((const int64_t **)shapes->items)[operand] = next;
        next += ((const int *)ranks.items)[operand];
    }
    return true;
}

BINDING(create_plan)
{
    vke_device *device = NULL;
    vke_plan_params params = {sizeof params};
    LIST ranks = {0}, extents = {0}, shapes = {0}, dtypes = {0}, path = {0}, wanted = {0};
    unsigned long long seed = 0, memory_limit = 0;
    if (!PyArg_ParseTuple(arguments, "O&sO&O&O&O&(O&O&dKKdO&O&O&)", to_device, &device,
                          &params.spec, to_ints, &ranks, to_int64s, &extents, to_dtypes, &dtypes,
                          to_bools, &wanted, to_dtype, &params.dtype, to_ints, &path,
                          &params.effort_seconds, &seed, &memory_limit, &params.work_limit,
                          to_int64, &params.min_slices, to_int64, &params.allows_narrowing,
                          to_int64, &params.strips_exponent) ||
        !point_at_shapes(ranks, extents, &shapes))
        return NULL;
    params.operand_count = ranks.count;
    params.ranks = ranks.items;
    params.shapes = shapes.items;
    params.dtypes = dtypes.items;
    params.path = path.count > 0 ? path.items : NULL;
    params.path_length = path.count / 2;
    params.seed = seed;
    params.memory_limit = memory_limit;
    params.gives_gradients = wanted.count > 0;
    params.wanted_gradients = wanted.count > 0 ? wanted.items : NULL;
    vke_plan *plan = NULL;
    return CALL_ABOUT(params.spec, vke_plan_create(device, &params, &plan)) ? wrap_plan(plan)
                                                                            : NULL;
}

BINDING(check_plan)
{
    vke_plan *plan = NULL;
    if (!PyArg_ParseTuple(arguments, "O&", to_plan, &plan) || !CALL(vke_plan_check(plan)))
        return NULL;
    Py_RETURN_NONE;
}

BINDING(describe_plan)
{
    vke_plan *plan = NULL;
    if (!PyArg_ParseTuple(arguments, "O&", to_plan, &plan))
        return NULL;
    const vke_plan_info *info = vke_plan_get_info(plan);
    PyObject *results = PyList_New(0), *path = PyList_New(0), *steps = PyList_New(0);
    for (int index = 0; results && index < info->result_count; index++) {
        const vke_plan_result *result = vke_plan_get_result(plan, index);
        append_to(&results, Py_BuildValue("Ns", tuple_of_integers(result->rank, result->shape),
                                          vke_dtype_name(result->dtype)));
    }
    for (int pair = 0; path && pair < info->path_length; pair++)
        append_to(&path, Py_BuildValue("ii", info->path[2 * pair], info->path[2 * pair + 1]));
    for (int index = 0; steps && index < info->step_count; index++) {
        const vke_plan_step *step = vke_plan_get_step(plan, index);
        append_to(&steps, Py_BuildValue("sssds", step->spec, step->kernel, step->tile,
                                        step->multiply_adds, step->source));
    }
    return Py_BuildValue("NNNdddLz", results, path, steps, info->multiply_adds,
                         info->largest_intermediate, info->peak_memory, (long long)info->slices,
                         info->combine_spec);
}

// Without targets it makes the results.
BINDING(run_plan)
{
    vke_plan *plan = NULL;
    LIST operands = {0}, targets = {0}, results = {0};
    vke_run_params params = {sizeof params};
    const char *spec = NULL;
    if (!PyArg_ParseTuple(arguments, "O&sO&O&O&O&", to_plan, &plan, &spec, to_tensors, &operands,
                          to_tensors, &targets, to_int64, &params.first_slice, to_int64,
                          &params.slice_count) ||
        !list_create(&results, targets.count > 0 ? 0 : vke_plan_get_info(plan)->result_count,
                     sizeof(vke_tensor *)))
        return NULL;
    bool succeeded = CALL_ABOUT(
        spec, targets.count > 0 ? vke_plan_run_many_into(plan, operands.count, operands.items,
                                                         &params, targets.count, targets.items)
                                : vke_plan_run_many(plan, operands.count, operands.items, &params,
                                                    results.count, results.items));
    return succeeded ? wrap_tensors(results.count, results.items) : NULL;
}

PyMethodDef plan_bindings[] = {
    {"create_plan", create_plan, METH_VARARGS},
    {"check_plan", check_plan, METH_VARARGS},
    {"describe_plan", describe_plan, METH_VARARGS},
    {"run_plan", run_plan, METH_VARARGS},
    {0},
};
