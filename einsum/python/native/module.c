#include "binding.h"

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "vkeinsum._native",
                                 "The C API, as the package vkeinsum uses it.", -1};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    PyMethodDef *tables[] = {device_bindings,   tensor_bindings, operation_bindings, plan_bindings,
                             gradient_bindings, npy_bindings,    archive_bindings,   NULL};
    PyObject *module = PyModule_Create(&definition);
    for (PyMethodDef **table = tables; module && *table; table++)
        if (PyModule_AddFunctions(module, *table) != 0)
            Py_CLEAR(module);
    if (module && PyModule_AddStringConstant(module, "version", vke_version()) != 0)
        Py_CLEAR(module);
    return module;
}
