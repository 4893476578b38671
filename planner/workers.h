// Jobs that share nothing, done on all cores. Their outcomes do not depend on how many those are.
#pragma once

#include "planner/watch.h"

struct jobs {
    int count;
    vke_status (*run)(void *context, int job, struct watch *watch);
    void *context;
    bool are_short; // and so not worth a thread
    // Is asked on the calling thread alone. Its fraction grows by `share` as the jobs are done.
    struct watch *watch;
    double share;
    int most_workers; // 0 for all cores
};

// The cores that this process may use.
int workers_available(void);
vke_status workers_do(const struct jobs *jobs);
