/*
 * Variables that the old site's PBS would have set, beyond the standard ones. None may expand to
 * nothing, since a script that empties $SCRATCHDIR would then empty the root directory.
 */
#include "pbs/translate/site.h"
#include "pbs/translate/steps.h"

/* PBS too leaves these unset, in a job without the option that they tell of. */
#define ONLY_BY_OPTION "PBS_O_INITDIR,PBS_O_ROOTDIR"
#define STORAGE_LIMIT 64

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

/* Programs read these, even where the script does not name them. */
static void
give_scratch(struct job *job, const struct strings *storage)
{
	for (size_t i = 0; i < storage->count; i++) {
		const char *resource = storage->items[i];
		const bool is_jobfs = text_equal_nocase(resource, "jobfs");

		if (site_is_scratch(resource))
			strings_add_unique(
			    &job->preamble.scratch_names, is_jobfs ? "PBS_JOBFS" : "SCRATCHDIR");
		if (text_equal(resource, "scratch_shared") && job->layout.nodes != 1)
			job_report(job, FINDING_SITE_RESOURCE, 0,
			    "scratch_shared is one directory for all nodes, but each gets its own "
			    "here; "
			    "set SCRATCHDIR to one on a shared file system");
	}
}

static void
cover_variable(struct job *job, const struct mention *mention, const struct strings *storage)
{
	const char *name = mention->name;
	const bool is_of_resource = comes_with(name, storage);

	if (text_equal(name, "PBS_JOBFS") || (is_of_resource && is_scratch_directory(name))) {
		strings_add_unique(&job->preamble.scratch_names, name);
		return;
	}
	/* Its resource is often given on qsub's command line, which a kept script does not show. */
	const bool is_of_unseen_resource =
	    text_equal(name, "SCRATCHDIR") && job->source->submission == NULL && mention->is_needed;
	const bool is_lost = is_of_resource || comes_with_pbs(job, name);

	if (mention->is_needed &&
	    (is_lost || is_of_unseen_resource || text_equal(name, "PBS_WALLTIME")))
		strings_add(&job->preamble.required_names, name);
	if (text_equal(name, "PBS_WALLTIME") || !mention->is_read_first)
		return;
	if (is_lost)
		job_report(job, FINDING_PBS_VARIABLE, mention->line,
		    "$%s is not set under Slurm%s; set it in the script", name,
		    mention->is_needed ? ", so the job stops at its start" : "");
	else if (is_of_unseen_resource)
		job_report(job, FINDING_PBS_VARIABLE, mention->line,
		    "the script asks for no scratch space, so the job stops at its start unless "
		    "the "
		    "login sets $%s; add #PBS -l scratch_local=SIZE and translate it again",
		    name);
}

void
cover_site_variables(struct job *job)
{
	const struct strings storage = storage_resources(job), *names = &job->body.variables.names;
	const struct map defined = defined_names(job);

	if (job->is_slurm)
		return;
	give_scratch(job, &storage);
	for (size_t i = 0; i < names->count; i++) {
		const char *name = names->items[i];

		if (map_get(&defined, name) == NULL && map_get(&job->renames, name) == NULL &&
		    !text_list_has("PBS_NODEFILE,PBS_GPUFILE", name))
			cover_variable(job, pbs_body_mention(&job->body, name), &storage);
	}
}
