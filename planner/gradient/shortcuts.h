// Links that take less work than their rules say, given what is known of their cotangents.
#pragma once

#include "planner/gradient/links.h"

// Replaces a link and its cotangent by ones that give the same.
vke_status link_take_shortcut(struct graph *graph, struct link *link, struct cotangent *cotangent);
// Notes what is known of the cotangent that a link has made for an argument, from its `own`.
void link_pass_knowledge(const struct graph *graph, const struct link *link, int place,
                         struct cotangent own, struct cotangent *passed);
