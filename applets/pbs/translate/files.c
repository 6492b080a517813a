/*
 * The shell code for the job's private directory, $pbs_files. It holds the node file, the stand-ins
 * and the temporary directories, and an EXIT trap removes it.
 */
#include <inttypes.h>

#include "pbs/translate/steps.h"

/* `runs` is like SLURM_TASKS_PER_NODE: 4(x2),3. */
#define NODE_FILE_CODE \
	"export PBS_NODEFILE=\"$pbs_files/nodes\"\n" \
	"scontrol show hostnames%s | awk -v runs=\"%s\" '\n" \
	"\t!left-- { split(runs, run, \",\"); split(run[++r] \"x1\", n, \"x\"); left = n[2] - 1 " \
	"}\n" \
	"\t{ for (i = 0; i < n[1] %s; i++) print }' >\"$PBS_NODEFILE\"\n"

/* The numbers are those that the job's programs see, on each node. */
#define GPU_FILE_CODE \
	"export PBS_GPUFILE=\"$pbs_files/gpus\"\n" \
	"%ssh -c 'IFS=,; for gpu in " \
	"${CUDA_VISIBLE_DEVICES:-${ROCR_VISIBLE_DEVICES:-$SLURM_JOB_GPUS}}; do\n" \
	"\techo \"$SLURMD_NODENAME-gpu$gpu\"; done' | sort >\"$PBS_GPUFILE\"\n"

#define ON_EACH_NODE "srun --quiet --overlap --ntasks-per-node=1 -c1"

static void
write_node_file(const struct pbs_layout *layout, struct strbuf *text)
{
	strbuf_format(text, NODE_FILE_CODE,
	    layout->components.count > 0 ? text_format(" \"%s\"", all_hosts(layout)) : "",
	    layout->runs != NULL ? layout->runs : "$SLURM_TASKS_PER_NODE",
	    layout->runs == NULL && layout->lines_per_task > 1
		? text_format("* %" PRId64, layout->lines_per_task)
		: "+ 0");
}

static void
write_on_each_node(const struct pbs_layout *layout, struct strbuf *text)
{
	strbuf_add(text, "pbs_each() { # runs a command on each node\n");
	if (layout->components.count == 0)
		strbuf_add(text,
		    "\t[ \"${SLURM_JOB_NUM_NODES:-1}\" = 1 ] ||\n"
		    "\t\tset -- " ON_EACH_NODE
		    " -N$SLURM_JOB_NUM_NODES -n$SLURM_JOB_NUM_NODES \"$@\"\n"
		    "\t\"$@\" </dev/null\n");
	for (size_t i = 0; i < layout->components.count; i++)
		strbuf_format(text,
		    "\t" ON_EACH_NODE " --het-group=%zu -N%" PRId64 " -n%" PRId64
		    " \"$@\" </dev/null\n",
		    i, layout->components.items[i], layout->components.items[i]);
	strbuf_add(text, "}\n");
}

static void
write_log_moves(const struct preamble *preamble, bool at_end, struct strbuf *text)
{
	FOR_EACH (const struct log_move, move, &preamble->log_moves) {
		if (move->is_at_end && at_end)
			strbuf_format(text, "\tmkdir -p \"$(dirname %s)\"\n\t", move->to);
		if (move->is_at_end == at_end)
			strbuf_format(text, "mv %s %s\n", move->from, move->to);
	}
}

static void
write_trap(const struct job *job, bool spreads, struct strbuf *text)
{
	bool moves_logs = false;

	FOR_EACH (const struct log_move, move, &job->preamble.log_moves)
		moves_logs |= move->is_at_end;
	if (spreads || moves_logs) {
		strbuf_add(text, "pbs_end() {\n\tset +e\n");
		write_log_moves(&job->preamble, true, text);
		strbuf_add(text, "\trm -rf \"$pbs_files\"\n");
		if (spreads)
			strbuf_add(text, "\tpbs_each rm -rf \"$pbs_files\" 2>/dev/null\n");
		strbuf_add(text, "}\ntrap pbs_end EXIT\n");
	} else {
		strbuf_add(text, "trap 'rm -rf \"$pbs_files\"' EXIT\n");
	}
	/* Only bash runs its EXIT trap when a signal ends it. */
	if (!job->interpreter.is_bash)
		strbuf_add(text, "trap 'exit 143' TERM\n");
}

/* PBS makes them on every node, where the ranks of MPI inherit their names. */
static void
write_directories(const struct preamble *preamble, bool spreads, struct strbuf *text)
{
	const struct strings *names = &preamble->scratch_names;

	if (!preamble->needs_tmpdir && names->count == 0)
		return;
	strbuf_format(text, "%s%s%s || exit\n",
	    spreads ? "pbs_each mkdir -p -m 700 \"$pbs_files\"" : "mkdir",
	    preamble->needs_tmpdir ? " \"$pbs_files/tmp\"" : "",
	    names->count > 0 ? " \"$pbs_files/scratch\"" : "");
	if (preamble->needs_tmpdir)
		strbuf_add(text, "export TMPDIR=\"$pbs_files/tmp\"\n");
	for (size_t i = 0; i < names->count; i++)
		strbuf_format(text, "export %s=\"$pbs_files/scratch\"\n", names->items[i]);
}

void
write_files(const struct job *job, struct strbuf *text)
{
	const struct preamble *preamble = &job->preamble;
	const bool may_span = job->layout.nodes != 1;
	const bool spreads =
	    may_span && (preamble->needs_tmpdir || preamble->scratch_names.count > 0);
	bool has_stand_ins = false;

	write_log_moves(preamble, false, text);
	if (spreads || (may_span && preamble->needs_gpu_file))
		write_on_each_node(&job->layout, text);
	/* With -V, TMPDIR may be that of the job which submitted this one, and go when that ends.
	 */
	strbuf_add(text,
	    "pbs_files=${TMPDIR:-/tmp}\n"
	    "pbs_files=$(mktemp -d \"${pbs_files%%/pbs-job.*}/pbs-job.XXXXXX\") || exit\n");
	write_trap(job, spreads, text);
	write_directories(preamble, spreads, text);
	if (preamble->needs_node_file)
		write_node_file(&job->layout, text);
	if (preamble->needs_gpu_file)
		strbuf_format(text, GPU_FILE_CODE, may_span ? "pbs_each " : "");
	for (enum stand_in which = 0; which < STAND_IN_COUNT; which++) {
		if (preamble->stand_ins[which])
			write_stand_in(job, which, text);
		has_stand_ins |= preamble->stand_ins[which];
	}
	if (has_stand_ins)
		strbuf_add(text, "PATH=$pbs_files:$PATH\n");
}
