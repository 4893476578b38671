// Devices and their tuning.
#include "binding.h"

static PyObject *describe_device(const vke_device_info *info)
{
    PyObject *dtypes = PyList_New(0);
    for (unsigned dtype = 0; vke_dtype_name((vke_dtype)dtype); dtype++)
        if (info->dtypes >> dtype & 1)
            append_to(&dtypes, PyUnicode_FromString(vke_dtype_name((vke_dtype)dtype)));
    return Py_BuildValue("sssiKN", info->selector, info->name, info->driver, (int)info->kind,
                         (unsigned long long)info->memory_bytes, dtypes);
}

BINDING(list_devices)
{
    vke_device_list *list = NULL;
    if (!PyArg_ParseTuple(arguments, "") || !watch_process() ||
        !CALL(vke_device_list_create(&list)))
        return NULL;
    PyObject *devices = PyList_New(0);
    for (int index = 0; devices && index < vke_device_list_count(list); index++)
        append_to(&devices, describe_device(vke_device_list_get(list, index)));
    vke_device_list_release(list);
    return devices;
}

BINDING(open_device)
{
    const char *selector = NULL;
    vke_device *device = NULL;
    if (!PyArg_ParseTuple(arguments, "z", &selector) || !watch_process() ||
        !CALL(vke_device_open(selector, &device)))
        return NULL;
    (void)vke_device_set_progress(device, check_signals, NULL); // fails only after a fork
    return Py_BuildValue("NN", wrap_device(device), describe_device(vke_device_get_info(device)));
}

static PyObject *call_on_device(PyObject *arguments, vke_status (*function)(vke_device *device))
{
    vke_device *device = NULL;
    if (!PyArg_ParseTuple(arguments, "O&", to_device, &device) || !CALL(function(device)))
        return NULL;
    Py_RETURN_NONE;
}

BINDING(wait_for)
{
    return call_on_device(arguments, vke_device_wait);
}

BINDING(trim)
{
    return call_on_device(arguments, vke_device_trim);
}

BINDING(reset_tuning)
{
    return call_on_device(arguments, vke_tune_reset);
}

BINDING(statistics)
{
    vke_device *device = NULL;
    vke_device_statistics all = {sizeof all};
    if (!PyArg_ParseTuple(arguments, "O&", to_device, &device) ||
        !CALL(vke_device_get_statistics(device, &all)))
        return NULL;
    const uint64_t counts[] = {all.used_bytes,  all.peak_bytes,       all.reserved_bytes,
                               all.allocations, all.shaders_compiled, all.pipelines_created,
                               all.dispatches,  all.submits,          all.waits};
    return tuple_of_integers(sizeof counts / sizeof *counts, (const int64_t *)counts);
}

static bool note_tuned_case(void *context, const vke_tune_result *result)
{
    PyObject **cases = context;
    PyGILState_STATE state = PyGILState_Ensure();
    append_to(cases,
              Py_BuildValue("ssssiidd", result->spec, result->shapes, vke_dtype_name(result->dtype),
                            result->kernel, result->candidates, result->rejected,
                            result->untuned_seconds, result->tuned_seconds));
    PyGILState_Release(state);
    return *cases != NULL;
}

BINDING(tune)
{
    vke_device *device = NULL;
    PyObject *cases = NULL;
    vke_tune_params params = {sizeof params, .report = note_tuned_case, .context = &cases};
    LIST operands = {0}, dtypes = {0};
    if (!PyArg_ParseTuple(arguments, "O&zO&O&d", to_device, &device, &params.spec, to_tensors,
                          &operands, to_dtypes, &dtypes, &params.max_seconds))
        return NULL;
    params.operand_count = operands.count;
    params.operands = operands.count > 0 ? operands.items : NULL;
    for (int index = 0; index < dtypes.count; index++)
        params.dtypes |= 1U << ((const vke_dtype *)dtypes.items)[index];
    cases = PyList_New(0);
    if (cases && !CALL_ABOUT(params.spec, vke_tune(device, &params)))
        Py_CLEAR(cases);
    return cases;
}

PyMethodDef device_bindings[] = {
    {"list_devices", list_devices, METH_VARARGS}, {"open_device", open_device, METH_VARARGS},
    {"wait_for", wait_for, METH_VARARGS},         {"trim", trim, METH_VARARGS},
    {"statistics", statistics, METH_VARARGS},     {"tune", tune, METH_VARARGS},
    {"reset_tuning", reset_tuning, METH_VARARGS}, {0},
};
