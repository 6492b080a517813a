/* From a waiting job's options to the request that is priced. */
#include <inttypes.h>

#include "slurm/jobs/waiting_job.h"
#include "slurm/sbatch/sbatch.h"

static bool
asks_for_a_gpu(const struct component *component)
{
	const struct strings gres = text_split(text_of(component, FIELD_GRES), ",:/=");

	return strings_have(&gres, "gpu") ||
	    BLAME(component, FIELD_GPUS, FIELD_GPUS_PER_NODE, FIELD_GPUS_PER_SOCKET,
		FIELD_GPUS_PER_TASK)
		->text != NULL;
}

/*
 * Slurm fills in DefMemPerGPU only when the job starts. Until then it shows the job's memory as 0,
 * just as it shows --mem=0, which is much the rarer of the two.
 */
static bool
has_default_memory(const struct cluster *cluster, const struct component *component)
{
	const struct strings names = text_split(text_of(component, FIELD_PARTITION), ",");
	const struct partition *partition =
	    names.count > 0 ? cluster_find_partition(cluster, names.items[0]) : NULL;

	return partition != NULL && number_or(component, FIELD_MEM, 1) == 0 &&
	    asks_for_a_gpu(component) && partition_defaults(cluster, partition).mem_per_gpu > 0;
}

static bool
gives_memory(const struct strings *changes)
{
	struct request given;

	sbatch_read(&(struct submission){ .options = *changes }, &given, &(struct findings){ 0 });
	return is_given(&given.items[0], FIELD_MEM);
}

/* The record states each component in full, so none inherits from the one before, as in sbatch. */
static bool
add_component(const struct strings *options, struct request *request, struct findings *findings)
{
	struct request one;
	const bool plain = sbatch_read(&(struct submission){ .options = *options }, &one, findings);

	*PUSH(request) = one.items[0];
	return plain;
}

/* As on sbatch's command line, options that come last are for the last component. */
static bool
apply_changes(const struct strings *changes, struct request *request, struct findings *findings)
{
	struct component *last = &request->items[request->count - 1];
	struct request given;
	const bool plain =
	    sbatch_read(&(struct submission){ .options = *changes }, &given, findings);

	*last = sbatch_vary(&(struct request){ .items = last, .count = 1 }, changes).items[0];
	request->dated_options = given.dated_options;
	return plain;
}

bool
waiting_job_request(const struct waiting_job *job, const struct strings *changes,
    const struct cluster *cluster, struct request *request, struct findings *findings)
{
	struct strings options = { 0 };
	bool plain = true;

	*request = (struct request){ .is_queued = true };
	for (size_t i = 0; i < job->options.count; i++) {
		if (text_equal(job->options.items[i], ":")) {
			plain &= add_component(&options, request, findings);
			options = (struct strings){ 0 };
		} else {
			strings_add(&options, job->options.items[i]);
		}
	}
	if (job->indexes != NULL)
		strings_add(&options, text_format("--array=%s", job->indexes));
	plain &= add_component(&options, request, findings);
	if (changes != NULL)
		plain &= apply_changes(changes, request, findings);
	if (cluster == NULL || (changes != NULL && gives_memory(changes)))
		return plain;
	FOR_EACH (struct component, component, request) {
		if (!has_default_memory(cluster, component))
			continue;
		component->settings[FIELD_MEM] = (struct setting){ 0 };
		findings_add(findings, FINDING_DEFAULT_MEMORY, NOWHERE,
		    "job %s is priced with the default memory for its GPUs; if it asked for "
		    "--mem=0, give that",
		    strchr(job->id, '[') != NULL ? text_format("%" PRId64, job->array) : job->id);
	}
	return plain;
}
