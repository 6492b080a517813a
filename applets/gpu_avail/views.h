/* The ways in which gpu_avail shows what it has counted. */
#ifndef GPU_AVAIL_VIEWS_H
#define GPU_AVAIL_VIEWS_H

#include "gpu_avail/gather.h"

typedef void gpu_view(const struct session *, const struct gpu_facts *);

/* A line for each type, a table of its counts, and that table with prices and demand. */
gpu_view view_lines, view_counts, view_long;
gpu_view view_nodes, view_users;

#endif
