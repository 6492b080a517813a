/*
 * Which of a node's sockets a job runs on. That sets the bill where nodes are given out by the
 * socket, and the count of nodes where GPUs are bound to sockets.
 *
 * Slurm first tries a job with only the sockets beside its GPUs, and then with all. It deals tasks
 * of one CPU round those sockets, a core to each. Larger tasks fill a socket before the next.
 *
 * With 8 sockets of 16 CPUs and a GPU on each, `-n 8` holds 4 sockets, since it needs 4 cores.
 * With `--gres=gpu:1` it holds only the GPU's socket, and with `--gres=gpu:3` it holds 3.
 */
#ifndef CORE_PLACEMENT_SOCKETS_H
#define CORE_PLACEMENT_SOCKETS_H

#include "core/placement/node_fit.h"

/* Those that jobs can have, in all and on the largest socket. */
int64_t cores_of(const struct node_kind *);
int64_t cores_per_socket(const struct node_kind *);
/* How many sockets the job's GPUs on such a node are bound to; 0 if they are not bound. */
int64_t sockets_near_gpus(const struct resolved_request *, const struct node_kind *);
/* How many sockets have a part of that many CPUs, which take up that many cores. */
int64_t sockets_held(
    const struct resolved_request *, const struct node_fit *, int64_t cpus, int64_t cores);

#endif
