#include "runtime/processor.h"

#include "runtime/numbers.h"

#include <unistd.h>

void processor_describe(struct capabilities *capabilities)
{
    capabilities->vector_registers = 16;
#if defined(__x86_64__)
    enum { INTEL_FOLLOWED_PAGES = 64 }; // measured on Ice Lake
    bool has_avx512 = __builtin_cpu_supports("avx512vl");
    if (has_avx512)
        capabilities->vector_registers = 32;
    // lavapipe stores by the scatter instruction where there is one, and AMD's overlaps few misses.
    capabilities->scatters_slowly = has_avx512 && __builtin_cpu_is("amd");
    if (!__builtin_cpu_is("intel"))
        return;
    capabilities->followed_pages = INTEL_FOLLOWED_PAGES;
#ifdef _SC_LEVEL2_CACHE_SIZE
    capabilities->own_cache_bytes = larger(sysconf(_SC_LEVEL2_CACHE_SIZE), 0);
#endif
#endif
}
