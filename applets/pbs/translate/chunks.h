/* Every way to ask PBS for processors, read into one form. */
#ifndef PBS_TRANSLATE_CHUNKS_H
#define PBS_TRANSLATE_CHUNKS_H

#include "pbs/translate/job.h"

/* Some equal pieces of a job, each of which lies on one node. */
struct chunk {
	int64_t count;
	int64_t cpus, ranks, threads, gpus; /* of each piece */
	int64_t memory;                     /* MiB, or UNSET */
	bool states_cpus, states_ranks;     /* or they are left to the old site's defaults */
	struct needs needs;
};

enum arrangement {
	ARRANGE_SCATTER, /* a node for each piece */
	ARRANGE_PACK,    /* one node for all */
	ARRANGE_FREE,
};

struct chunks {
	VECTOR(struct chunk); /* at least one */
	enum arrangement arrangement;
	const struct item *request; /* that gave them; NULL if the job asks for no processors */
	int64_t ranks_per_node;     /* a cap on a free arrangement, or UNSET */
	bool lists_cpus;            /* the node file has a line for each CPU, not each rank */
};

struct chunks chunks_read(struct job *);
/* Holds the chunks against the body's calls of mpirun and aprun, and enlarges them for aprun. */
void chunks_fit_launches(struct job *, struct chunks *);
/* The tasks that Slurm is asked for on a chunk's node. They divide its CPUs. */
int64_t chunk_tasks(const struct chunk *);
/* `single` is what Slurm is asked for in place of them all, or NULL if each is a component. */
struct pbs_layout chunks_layout(const struct chunks *, const struct chunk *single, bool has_nodes);
/* The sum of one member over every piece. */
#define CHUNKS_TOTAL(chunks, member) chunks_total(chunks, offsetof(struct chunk, member))
int64_t chunks_total(const struct chunks *, size_t offset);
int64_t chunks_pieces(const struct chunks *);

#endif
