#include "planner/order.h"

// From left to right.
vke_status order_network(const struct network *network, struct pair *pairs)
{
    for (int index = 0; index < network->term_count - 1; index++)
        pairs[index] = (struct pair){index == 0 ? 0 : network->term_count + index - 1, index + 1};
    return VKE_OK;
}
