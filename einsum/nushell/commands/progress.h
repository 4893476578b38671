// Ctrl-C, and the progress of long work on a terminal.
#pragma once

#include <stdbool.h>

// A vke_progress_function for whichever call the thread is serving.
bool report_progress(void *context, double fraction);
