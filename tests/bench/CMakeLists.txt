add_executable(bench_from_c EXCLUDE_FROM_ALL from_c.c)
target_link_libraries(bench_from_c PRIVATE vkeinsum)
