#include "seff_lite/asked.h"
#include "pbs/syntax/body.h"
#include "slurm/sbatch/words.h"
#include "util/number.h"

const struct sbatch_option *
option_in_word(enum submitter submitter, const char *word, size_t *name)
{
	const struct sbatch_option *option = NULL;

	if (text_after(word, "--") != NULL) {
		*name = 2;
		return sbatch_option_by_name(submitter,
		    text_copy_bytes(word + 2, strcspn(word + 2, "=")), &(struct strings){ 0 });
	}
	for (*name = 1; *word == '-' && word[*name] != '\0'; ++*name) {
		option = sbatch_option_by_letter(submitter, word[*name]);
		if (option == NULL || option->argument != ARGUMENT_NONE)
			break;
	}
	return option;
}

/* A step that asks for more than the job holds is refused. Slurm's variables follow the job. */
static void
read_srun(struct asked *asked, const char *const *words, size_t count)
{
	for (size_t length, name;
	     count > 0 && (length = sbatch_option_length(SUBMITTER_SRUN, words, count)) > 0;
	     words += length, count -= length) {
		const struct sbatch_option *option = option_in_word(SUBMITTER_SRUN, *words, &name);

		if (option == NULL || strstr(words[length - 1], "SLURM_") != NULL)
			continue;
		asked->srun_fixes_cpus |=
		    option->field == FIELD_CPUS_PER_TASK || option->field == FIELD_CPUS_PER_GPU;
		asked->srun_fixes_memory |= option->field == FIELD_MEM ||
		    option->field == FIELD_MEM_PER_CPU || option->field == FIELD_MEM_PER_GPU;
	}
}

static void
read_sruns(struct asked *asked, const char *commands)
{
	const struct strings lines = text_split(commands, "\n");
	struct strings words = { 0 };

	for (size_t i = 0; i < lines.count; i++) {
		const struct strings more = text_split(lines.items[i], " \t\\\"'`;=(");

		for (size_t at = 0; *lines.items[i] != '#' && at < more.count; at++)
			strings_add(&words, more.items[at]);
	}
	for (size_t at = 0; at < words.count; at++)
		if (text_equal(words.items[at], "srun") || text_ends_with(words.items[at], "/srun"))
			read_srun(asked, words.items + at + 1, words.count - at - 1);
}

static bool
names_any(const struct pbs_body *body, const char *variables)
{
	for (size_t i = 0; i < body->variables.names.count; i++)
		if (text_list_has(variables, body->variables.names.items[i]))
			return true;
	return false;
}

static void
read_commands(struct asked *asked, const char *commands)
{
	struct pbs_body body = { 0 };

	pbs_body_scan(commands, 1, &body);
	asked->starts_mpi = body.starts_ranks > 0 || names_any(&body, "MPIRUN,MPIEXEC");
	asked->counts_tasks |= names_any(&body,
	    "SLURM_NTASKS,SLURM_NPROCS,SLURM_NTASKS_PER_NODE,SLURM_TASKS_PER_NODE,PBS_NP,PBS_"
	    "NODEFILE");
	asked->reads_memory_by_cpu = names_any(&body, "SLURM_MEM_PER_CPU");
	if (strstr(commands, "srun") != NULL)
		read_sruns(asked, commands);
}

/* With no word on them, a job has one task on each node. */
static int64_t
tasks_of(const struct run *run, const struct component *request, bool is_whole)
{
	const int64_t nodes = most_of(1, run->nodes),
		      each = number_or(request, FIELD_CPUS_PER_TASK, 0);

	if (is_given(request, FIELD_TASKS))
		return number_or(request, FIELD_TASKS, 0);
	if (is_given(request, FIELD_TASKS_PER_NODE))
		return saturating_multiply(number_or(request, FIELD_TASKS_PER_NODE, 0), nodes);
	if (is_given(request, FIELD_TASKS_PER_SOCKET) || is_given(request, FIELD_TASKS_PER_GPU))
		return UNLIMITED;
	if (is_whole)
		return nodes;
	if (run->requested_cpus > 0 &&
	    run->requested_cpus <= saturating_multiply(nodes, most_of(1, each)))
		return nodes;
	return 0;
}

struct asked
asked_of(const struct run *run, const struct origin *origin, const struct component *request,
    const char *commands)
{
	/* What follows --wrap may hold more of sbatch's options. */
	const bool is_whole = origin->submission.submitter != SUBMITTER_SBATCH ||
	    (origin->submission.script != NULL &&
		origin_with_late_options(*origin).submission.options.count ==
		    origin->submission.options.count);
	struct asked asked = { .was_sought = run->submit_line != NULL,
		.tasks = tasks_of(run, request, is_whole),
		.whole_nodes = number_or(request, FIELD_EXCLUSIVE, 0) == 1 };

	asked.layout_is_fixed = is_given(request, FIELD_TASKS_PER_NODE) &&
	    saturating_multiply(
		number_or(request, FIELD_TASKS_PER_NODE, 0), most_of(1, run->nodes)) == asked.tasks;
	asked.counts_tasks = is_given(request, FIELD_GPUS_PER_TASK) ||
	    is_given(request, FIELD_TRES_PER_TASK) || is_given(request, FIELD_TASKS_PER_GPU);
	if (is_given(request, FIELD_MEM))
		asked.memory_form = MEMORY_BY_NODE;
	else if (is_given(request, FIELD_MEM_PER_CPU) || run->mem_per_cpu ||
	    (is_whole && !is_given(request, FIELD_MEM_PER_GPU)))
		asked.memory_form = MEMORY_BY_CPU;
	if (commands != NULL)
		read_commands(&asked, commands);
	return asked;
}
