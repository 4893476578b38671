# VKE_PYTHON is an interpreter with NumPy, pytest, opt_einsum, einops, pip and scikit-build-core.
if(NOT TARGET vkeinsum_python OR NOT VKE_PYTHON)
  return()
endif()

add_test(NAME python COMMAND ${VKE_PYTHON} -m pytest -q -p no:cacheprovider
                             ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME indexed_peer COMMAND ${VKE_PYTHON} ${PROJECT_SOURCE_DIR}/tests/indexed/peer.py 0 8)
set_tests_properties(python indexed_peer PROPERTIES LABELS python ENVIRONMENT
                     "PYTHONPATH=${PROJECT_BINARY_DIR}/einsum/python;PYTHONDONTWRITEBYTECODE=1")

add_test(NAME python_installing COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${VKE_PYTHON})
set_tests_properties(python_installing PROPERTIES LABELS "python;packaging")
