#include "seff_lite/asked.h"
#include "core/values/array.h"
#include "pbs/syntax/body.h"
#include "slurm/sbatch/words.h"
#include "util/number.h"

/* Slurm may send a --signal up to so much sooner than it was asked to. */
#define SIGNAL_EARLY_S 60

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

/* What the sruns of a script say of their size. */
struct sruns {
	struct sizes fixed;     /* by numbers of their own */
	struct sizes following; /* by Slurm's variables, which follow the job */
};

static void
note_size(struct sruns *sruns, enum field field, const char *value)
{
	struct sizes *sizes = strstr(value, "SLURM_") != NULL ? &sruns->following : &sruns->fixed;

	sizes->cpus |= field == FIELD_CPUS_PER_TASK || field == FIELD_CPUS_PER_GPU;
	sizes->memory |=
	    field == FIELD_MEM || field == FIELD_MEM_PER_CPU || field == FIELD_MEM_PER_GPU;
}

static void
read_srun(struct sruns *sruns, const char *const *words, size_t count)
{
	for (size_t length, name;
	     count > 0 && (length = sbatch_option_length(SUBMITTER_SRUN, words, count)) > 0;
	     words += length, count -= length) {
		const struct sbatch_option *option = option_in_word(SUBMITTER_SRUN, *words, &name);

		if (option != NULL)
			note_size(sruns, option->field, words[length - 1]);
	}
}

/* So that $((2 * N)) stays one word, and the options after it are read. */
static const char *
with_sums_joined(const char *line)
{
	char *copy = text_copy(line);

	for (char *at = copy, *end;
	     (at = strstr(at, "$((")) != NULL && (end = strstr(at, "))")) != NULL;)
		for (; at < end; at++)
			if (strchr(" \t(", *at) != NULL)
				*at = '_';
	return copy;
}

static struct sruns
read_sruns(const char *commands)
{
	const struct strings lines = text_split(commands, "\n");
	struct strings words = { 0 };
	struct sruns sruns = { 0 };

	for (size_t i = 0; i < lines.count; i++) {
		const struct strings more =
		    text_split(with_sums_joined(lines.items[i]), " \t\\\"'`;=(");

		for (size_t at = 0; *lines.items[i] != '#' && at < more.count; at++)
			strings_add(&words, more.items[at]);
	}
	for (size_t at = 0; at + 1 < words.count; at++) {
		const char *word = words.items[at];

		if (text_equal(word, "srun") || text_ends_with(word, "/srun"))
			read_srun(&sruns, words.items + at + 1, words.count - at - 1);
		else if (text_list_has("SRUN_CPUS_PER_TASK,SLURM_CPUS_PER_TASK", word))
			note_size(&sruns, FIELD_CPUS_PER_TASK, words.items[at + 1]);
		else if (text_list_has("SLURM_MEM_PER_NODE,SLURM_MEM_PER_CPU", word))
			note_size(&sruns, FIELD_MEM, words.items[at + 1]);
	}
	return sruns;
}

void
add_sizes_of_steps(struct sizes *sizes, const struct run *run)
{
	FOR_EACH (const struct step, step, &run->step_list) {
		const struct strings words = text_split(step->submit_line, " ");
		struct sruns sruns = { .fixed = *sizes };

		if (words.count > 1)
			read_srun(&sruns, words.items + 1, words.count - 1);
		*sizes = sruns.fixed;
	}
}

/*
 * A step that asks for more than the job holds is refused. The record shows that an srun named a
 * size, wherever it was called from, and only the script can show that the size follows the job.
 */
static void
read_sizes(struct asked *asked, const char *commands, struct sizes of_steps)
{
	const struct sruns sruns = commands != NULL ? read_sruns(commands) : (struct sruns){ 0 };

	asked->srun_fixes_cpus = sruns.fixed.cpus || (of_steps.cpus && !sruns.following.cpus);
	asked->srun_fixes_memory =
	    sruns.fixed.memory || (of_steps.memory && !sruns.following.memory);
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
    const char *commands, struct sizes of_steps)
{
	/* What follows --wrap may hold more of sbatch's options. */
	const bool is_whole = origin->submission.submitter != SUBMITTER_SBATCH ||
	    (origin->submission.script != NULL &&
		origin_with_late_options(*origin).submission.options.count ==
		    origin->submission.options.count);
	struct asked asked = { .was_sought = run->submit_line != NULL,
		.tasks = tasks_of(run, request, is_whole),
		.whole_nodes = number_or(request, FIELD_EXCLUSIVE, 0) == 1 };
	struct array array;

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
	if (is_given(request, FIELD_SIGNAL))
		asked.signal_lead_s = number_or(request, FIELD_SIGNAL, 0) + SIGNAL_EARLY_S;
	if (is_given(request, FIELD_ARRAY) &&
	    array_parse(request->settings[FIELD_ARRAY].text, &array) == NULL)
		asked.array_tasks = array.tasks;
	if (commands != NULL)
		read_commands(&asked, commands);
	read_sizes(&asked, commands, of_steps);
	return asked;
}
