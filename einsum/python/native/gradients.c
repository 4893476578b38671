// Gradients.
#include "binding.h"

static int to_optional_tensor(PyObject *object, vke_tensor **tensor)
{
    return object == Py_None || to_tensor(object, tensor);
}

// A list of the value, and then of the gradients that were given.
static PyObject *wrap_gradients(vke_tensor *value, struct list gradients)
{
    PyObject *list = wrap_tensors(1, &value);
    for (int operand = 0; operand < gradients.count; operand++) {
        vke_tensor *gradient = ((vke_tensor **)gradients.items)[operand];
        if (gradient)
            append_to(&list, wrap_tensor(gradient));
    }
    return list;
}

BINDING(gradient)
{
    const char *spec = NULL;
    LIST operands = {0}, wanted = {0}, gradients = {0};
    vke_tensor *cotangent = NULL, *value = NULL;
    bool succeeded =
        PyArg_ParseTuple(arguments, "sO&O&O&", &spec, to_tensors, &operands, to_optional_tensor,
                         &cotangent, to_bools, &wanted) &&
        list_create(&gradients, operands.count, sizeof(vke_tensor *)) &&
        CALL_ABOUT(spec, vke_einsum_gradient(spec, operands.count, operands.items, cotangent,
                                             wanted.items, &value, gradients.items));
    return succeeded ? wrap_gradients(value, gradients) : NULL;
}

BINDING(run_gradient_plan)
{
    vke_plan *plan = NULL;
    LIST operands = {0}, gradients = {0};
    vke_tensor *cotangent = NULL, *value = NULL;
    vke_run_params params = {sizeof params};
    bool succeeded = PyArg_ParseTuple(arguments, "O&O&O&O&O&", to_plan, &plan, to_tensors,
                                      &operands, to_optional_tensor, &cotangent, to_int64,
                                      &params.first_slice, to_int64, &params.slice_count) &&
                     list_create(&gradients, operands.count, sizeof(vke_tensor *)) &&
                     CALL(vke_plan_run_gradient(plan, operands.count, operands.items, cotangent,
                                                &params, &value, gradients.items));
    return succeeded ? wrap_gradients(value, gradients) : NULL;
}

PyMethodDef gradient_bindings[] = {
    {"gradient", gradient, METH_VARARGS},
    {"run_gradient_plan", run_gradient_plan, METH_VARARGS},
    {0},
};
