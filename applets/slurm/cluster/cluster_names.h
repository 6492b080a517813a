/* -M with a list, or with "all": scontrol takes only one cluster at a time. */
#ifndef SLURM_CLUSTER_CLUSTER_NAMES_H
#define SLURM_CLUSTER_CLUSTER_NAMES_H

#include "slurm/client/client.h"

/* The value may be NULL. */
bool names_several_clusters(const char *value);
/* Those that slurm->cluster stands for, at least one; or an error text. */
const char *cluster_names_read(const struct slurm *, struct strings *names);

#endif
