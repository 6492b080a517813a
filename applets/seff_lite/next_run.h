/* The request of a job's next run: as its record shows it, with a suggestion laid over that. */
#ifndef SEFF_LITE_NEXT_RUN_H
#define SEFF_LITE_NEXT_RUN_H

#include "core/placement/request.h"
#include "core/usage/run_cost.h"
#include "core/usage/suggestion.h"

/* As sbatch takes them, each as --name=value. */
struct strings suggested_options(const struct suggestion *, const struct run *);
/* The run's partition, account and QOS, as far as the cluster knows them. */
struct strings options_of_standing(const struct cluster *, const struct run *);
/* `submitted` gives what the record lacks, such as --exclusive. False if the record is too thin. */
bool next_request(const struct cluster *, const struct run *, const struct component *submitted,
    const struct suggestion *, struct request *);
/* For a cluster whose nodes are not known: the options are taken at their word. */
struct allocation allocation_as_asked(
    const struct pricing *, const struct suggestion *, const struct run *);
/* The cluster as it is for the run's user, who may be another than the caller. */
struct cluster cluster_for_run(const struct cluster *, const struct run *);

#endif
