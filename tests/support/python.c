#include "tests/support/python.h"

#include <criterion/criterion.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

bool program_succeeds(char *const arguments[])
{
    pid_t child = 0;
    int status = -1;
    return posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

void test_require_numpy(void)
{
    if (!PYTHON_SUCCEEDS("-c", "import numpy"))
        cr_skip_test(PYTHON " has no NumPy");
}
