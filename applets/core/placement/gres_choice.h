/* Which of a node's GPUs and other generic resources a job gets. Both add to `each`. */
#ifndef CORE_PLACEMENT_GRES_CHOICE_H
#define CORE_PLACEMENT_GRES_CHOICE_H

#include "core/placement/layout.h"

/* That many of one want: of the most expensive types, or for LEAN_CHEAP the cheapest. */
void gres_choose(const struct resolved_request *, const struct gres_want *, int64_t count,
    const struct gres_list *on_node, enum leaning, struct tres *each);

/* A whole node brings its GPUs or its shares of them, not both. */
void gres_choose_all(const struct resolved_request *, const struct node_kind *, struct tres *each);

#endif
