#include "tests/support/usage.h"

#include "runtime/numbers.h"

#include <criterion/criterion.h>
#include <sys/resource.h>

int64_t peak_resident_bytes(void)
{
    struct rusage usage = {0};
    cr_assert_eq(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_maxrss * KIB;
}
