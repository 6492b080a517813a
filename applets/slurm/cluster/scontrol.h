/* Reads what scontrol shows of the config, partitions, nodes and licences into a cluster. */
#ifndef SLURM_CLUSTER_SCONTROL_H
#define SLURM_CLUSTER_SCONTROL_H

#include "core/cluster/cluster.h"
#include "slurm/client/record.h"

struct cluster_reader {
	struct cluster *cluster;
	struct map kinds; /* by all that makes nodes alike */
	struct {
		VECTOR(struct strings);
	} partitions_of_kinds;
	struct map states, gres_left; /* by their text, since most nodes have the same as another */
	/* Under priority/basic, MAX_TRES is obeyed but not shown. The partitions' billing tells it.
	 */
	bool hides_combine;
	double misfits[COMBINE_COUNT];
	const char *error;     /* the first thing that could not be understood */
	const char *use_error; /* the first gap in what is in use; the hardware is known even so */
};

/* A line_handler for `scontrol show config`, whose context is a cluster_reader. */
void scontrol_config_line(char *line, size_t length, void *reader);
/* Each passes over records of other types. */
void scontrol_add_partition(struct cluster_reader *, const struct record *);
void scontrol_add_license(struct cluster_reader *, const struct record *);
/* NULL if the record is no node's. The address holds until the next node is added. */
const struct node *scontrol_add_node(struct cluster_reader *, const struct record *);
/* Joins nodes to partitions. If no partition was read, it adds those that the nodes name. */
void scontrol_finish(struct cluster_reader *);

/* Keeps the problem, with the record's name, unless it is NULL or one is kept already. */
void scontrol_keep_fault(const char **first, const struct record *, const char *problem);
const char *scontrol_text_or_empty(const struct record *, const char *key);
/* A copy of record_text's answer. */
const char *scontrol_kept_text(const struct record *, const char *key);

/* Settings that the cluster and a partition spell alike. */
enum allocation_unit scontrol_allocation_unit(const char *select_parameters);
void scontrol_job_defaults(const char *list, struct job_defaults *);
void scontrol_memory_setting(struct job_defaults *, const char *key, const char *value);

#endif
