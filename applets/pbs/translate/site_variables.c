/*
 * Variables that the old site's PBS would have set, beyond the standard ones. None may expand to
 * nothing, since a script that empties $SCRATCHDIR would then empty the root directory.
 */
#include "pbs/translate/steps.h"

/* PBS too leaves these unset, in a job without the option that they tell of. */
#define ONLY_BY_OPTION "PBS_O_INITDIR,PBS_O_ROOTDIR"
#define STORAGE_LIMIT 64

static const char *
advice_for(const char *name)
{
	if (text_equal(name, "PBS_GPUFILE"))
		return "use $CUDA_VISIBLE_DEVICES or $SLURM_GPUS_ON_NODE";
	if (text_equal(name, "PBS_WALLTIME"))
		return "give a walltime";
	return "set it in the script";
}

/* Sites name a resource's directory after it: scratch_local gives SCRATCHDIR, pfsdir PFSDIR. */
static bool
tells_of(const char *name, const char *resource)
{
	if (strcasestr(resource, "scratch") != NULL)
		return text_equal_nocase(name, resource) || text_after(name, "SCRATCH") != NULL;
	return text_equal_nocase(name, resource) &&
	    (text_ends_with(name, "DIR") || text_ends_with(name, "FS"));
}

static bool
is_scratch_directory(const char *name)
{
	return text_list_has("SCRATCH,SCRATCHDIR,SCRATCH_DIR,LOCALSCRATCH,LSCRATCH,JOBFS", name);
}

/* The resources that may have a variable, each once, so that a long request costs no more. */
static struct strings
storage_resources(const struct job *job)
{
	struct strings storage = { 0 };

	for (size_t i = 0; i < job->resources.count && storage.count < STORAGE_LIMIT; i++) {
		const char *name = job->resources.items[i];

		if (strcasestr(name, "scratch") || text_ends_with(name, "dir") ||
		    text_ends_with(name, "fs"))
			strings_add_unique(&storage, name);
	}
	return storage;
}

static bool
comes_with(const char *name, const struct strings *resources)
{
	for (size_t i = 0; i < resources->count; i++)
		if (tells_of(name, resources->items[i]))
			return true;
	return false;
}

static bool
comes_with_pbs(const struct job *job, const char *name)
{
	if (text_list_has(ONLY_BY_OPTION, name))
		return text_equal(name, "PBS_O_ROOTDIR") && job_find(job, 'D', "") != NULL;
	return text_after(name, "PBS_") != NULL || text_after(name, "TORQUE_RESC_") != NULL;
}

static struct map
defined_names(const struct job *job)
{
	const struct assignments *lists[] = { &job->preamble.variables,
		&job->preamble.user_variables };
	struct map names = { 0 };

	for (size_t i = 0; i < COUNT_OF(lists); i++)
		FOR_EACH (struct assignment, assignment, lists[i])
			map_put(&names, assignment->name, assignment);
	return names;
}

void
cover_site_variables(struct job *job)
{
	const struct strings storage = storage_resources(job);
	const struct map defined = defined_names(job);

	for (size_t i = 0; !job->is_slurm && i < job->body.names.count; i++) {
		const char *name = job->body.names.items[i];
		const struct mention *mention = pbs_body_mention(&job->body, name);
		const bool is_of_resource = comes_with(name, &storage);

		if (map_get(&defined, name) != NULL || map_get(&job->renames, name) != NULL ||
		    text_equal(name, "PBS_NODEFILE"))
			continue;
		if (text_equal(name, "PBS_JOBFS") ||
		    (is_of_resource && is_scratch_directory(name))) {
			strings_add(&job->preamble.scratch_names, name);
		} else if (mention->is_read_first &&
		    (is_of_resource || comes_with_pbs(job, name))) {
			const bool stops = mention->is_expanded && !mention->is_tested;

			if (stops)
				strings_add(&job->preamble.required_names, name);
			job_report(job, FINDING_PBS_VARIABLE, mention->line,
			    "$%s is not set under Slurm%s; %s", name,
			    stops ? ", so the job stops at its start" : "", advice_for(name));
		}
	}
}
