# VKE_PYTHON is an interpreter with NumPy, pytest, opt_einsum, einops, pip and scikit-build-core.
if(NOT TARGET vkeinsum_python OR NOT VKE_PYTHON)
  return()
endif()

add_test(NAME python COMMAND ${VKE_PYTHON} -m pytest -q -p no:cacheprovider
                             ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES LABELS python ENVIRONMENT
                     "PYTHONPATH=${PROJECT_BINARY_DIR}/einsum/python;PYTHONDONTWRITEBYTECODE=1")

add_test(NAME python_installing COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${VKE_PYTHON})
set_tests_properties(python_installing PROPERTIES LABELS "python;packaging")
