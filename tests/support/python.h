// Running the system's Python, for tests that have NumPy as their peer.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define PYTHON "/usr/bin/python3"

// Runs it with these arguments and waits. It leaves no bytecode among the sources.
#define PYTHON_SUCCEEDS(...) program_succeeds((char *[]){PYTHON, "-B", __VA_ARGS__, NULL})
bool program_succeeds(char *const arguments[]);

// Ends the test as skipped if there is no NumPy.
void test_require_numpy(void);
