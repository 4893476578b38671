#include "runtime/hazards.h"

static bool conflict(const struct access *first, const struct access *second)
{
    return (first->is_write || second->is_write) && first->start < second->end &&
           second->start < first->end;
}

bool hazards_add(struct hazards *hazards, const struct access *accesses, int count)
{
    bool needs_barrier = hazards->count + count > HAZARDS_MAX_ACCESSES;
    for (int earlier = 0; earlier < hazards->count && !needs_barrier; earlier++)
        for (int later = 0; later < count; later++)
            needs_barrier |= conflict(&hazards->accesses[earlier], &accesses[later]);
    if (needs_barrier)
        hazards->count = 0;
    for (int index = 0; index < count; index++)
        hazards->accesses[hazards->count++] = accesses[index];
    return needs_barrier;
}
