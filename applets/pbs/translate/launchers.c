/*
 * What the body's launchers need. Under PBS, mpirun starts a rank for each line of the node file.
 * Under Slurm, Open MPI and MPICH read SLURM_TASKS_PER_NODE instead, so wherever the tasks that
 * Slurm is asked for are not those lines, the preamble sets that variable to them.
 */
#include <inttypes.h>

#include "pbs/translate/chunks.h"
#include "pbs/translate/steps.h"

static bool
is_request(const struct chunks *chunks, const char *names)
{
	return chunks->request != NULL && text_list_has(names, chunks->request->name);
}

/* Open MPI 4 and 5 refuse more ranks than tasks. MPICH needs no leave. */
static void
allow_more_ranks(struct job *job)
{
	job_export_text(job, "OMPI_MCA_rmaps_base_oversubscribe", "1");
	job_export_text(job, "PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe");
}

/* The first launch whose number of ranks is, or may be, that of the node file; or NULL. */
static const struct launch *
launch_by_node_file(const struct pbs_body *body)
{
	const bool counts_lines = pbs_body_mention(body, "PBS_NODEFILE") != NULL ||
	    pbs_body_mention(body, "PBS_NP") != NULL ||
	    pbs_body_mention(body, "PBS_NUM_PPN") != NULL;

	FOR_EACH (const struct launch, launch, &body->mpiruns)
		if (launch->ranks == UNSET || (launch->ranks == LAUNCH_COMPUTED && counts_lines))
			return launch;
	return NULL;
}

static void
fit_mpirun(struct job *job, const struct chunks *chunks)
{
	const struct launch *open = launch_by_node_file(&job->body);
	bool lacks_ranks = false, lacks_cpus = false;

	FOR_EACH (const struct chunk, chunk, chunks) {
		lacks_ranks |= !chunk->states_ranks &&
		    (chunk->cpus > 1 || (!chunk->states_cpus && is_request(chunks, "select")));
		lacks_cpus |= !chunk->states_cpus;
	}
	if (!lacks_ranks || job->body.mpiruns.count == 0)
		return;
	const int line = (open != NULL ? open : job->body.mpiruns.items)->line;

	if (is_request(chunks, "select") && (open != NULL || lacks_cpus)) {
		job_report(job, FINDING_MPIPROCS, chunks->request->line,
		    "line %d starts MPI, but without mpiprocs each chunk is one task; if the old "
		    "site gave more, set --ntasks-per-node and --cpus-per-task",
		    line);
	} else if (is_request(chunks, "select,ncpus") && open == NULL) {
		allow_more_ranks(job);
		job_report(job, FINDING_OVERSUBSCRIBED, chunks->request->line,
		    "without mpiprocs each chunk is one task, so MPI is allowed the ranks that "
		    "line "
		    "%d asks for, on the chunks' CPUs",
		    line);
	}
}

/* ALPS gives a job whole nodes, so only aprun's options tell how many CPUs of each it uses. */
static void
enlarge_for_aprun(struct job *job, const struct launch *launch, struct chunks *chunks)
{
	struct chunk *chunk = &chunks->items[0];
	const int64_t ranks = most_of(launch->ranks, 1), depth = most_of(launch->cpus_per_rank, 1);
	const int64_t each = launch->ranks_per_node > 0 ? least_of(launch->ranks_per_node, ranks)
							: divide_up(ranks, chunk->count);

	if (each * depth <= chunk->cpus)
		return;
	chunk->cpus = each * depth;
	chunk->ranks = each;
	chunk->threads = depth;
	job_report(job, FINDING_DEFAULT_CPUS, launch->line,
	    "aprun had whole nodes, so each node gets the %" PRId64 " CPUs that this line uses",
	    chunk->cpus);
}

static void
fit_aprun(struct job *job, struct chunks *chunks)
{
	const bool has_nodes = chunks->request == NULL || is_request(chunks, "nodes,select");
	const bool is_open = has_nodes && chunks->items[0].cpus == 1;

	if (has_nodes && chunks->arrangement == ARRANGE_FREE)
		chunks->arrangement = ARRANGE_SCATTER;
	FOR_EACH (const struct launch, launch, &job->body.apruns) {
		const bool is_computed =
		    launch->ranks == LAUNCH_COMPUTED || launch->cpus_per_rank == LAUNCH_COMPUTED;

		if (launch->unknown_option != NULL) {
			job_report(job, FINDING_APRUN, launch->line,
			    "aprun's '%s' has no form in srun; use srun, with -n as it is, "
			    "--ntasks-per-node for -N and -c for -d",
			    launch->unknown_option);
			return;
		}
		if (is_computed && is_open) {
			job_report(job, FINDING_APRUN, launch->line,
			    "aprun had whole nodes, and neither the request nor this line says how "
			    "many CPUs of each it uses; set --ntasks-per-node and --cpus-per-task");
			return;
		}
		if (has_nodes && chunks->count == 1)
			enlarge_for_aprun(job, launch, chunks);
	}
}

static void
report_default_cpus(struct job *job, const struct chunks *chunks)
{
	FOR_EACH (const struct chunk, chunk, chunks) {
		if (chunk->states_cpus || chunk->cpus > 1)
			continue;
		if (chunk->ranks > 1)
			job_report(job, FINDING_MPIPROCS, chunks->request->line,
			    "a chunk without ncpus gets one CPU, which its %" PRId64
			    " ranks share; "
			    "raise --cpus-per-task if the old site gave more",
			    chunk->ranks);
		else
			job_report(job, FINDING_DEFAULT_CPUS, chunks->request->line,
			    "a chunk without ncpus gets one CPU; set --cpus-per-task if the old "
			    "site gave more");
	}
}

void
chunks_fit_launches(struct job *job, struct chunks *chunks)
{
	if (job->body.apruns.count > 0)
		fit_aprun(job, chunks);
	fit_mpirun(job, chunks);
	if (is_request(chunks, "select"))
		report_default_cpus(job, chunks);
}

/* srun reaches other components only when told which, so the launchers go through pbs_tmrsh. */
static void
reach_components(struct job *job)
{
	static const char *const settings[][2] = { { "OMPI_MCA_plm", "rsh" },
		{ "OMPI_MCA_plm_rsh_agent", "pbs_tmrsh" },
		{ "OMPI_MCA_plm_rsh_no_tree_spawn", "1" }, { "PRTE_MCA_plm", "ssh" },
		{ "PRTE_MCA_plm_ssh_agent", "pbs_tmrsh" },
		{ "PRTE_MCA_plm_ssh_no_tree_spawn", "1" }, { "HYDRA_LAUNCHER", "rsh" } };

	job->preamble.stand_ins[STAND_IN_TMRSH] = true;
	for (size_t i = 0; i < COUNT_OF(settings); i++)
		job_export_text(job, settings[i][0], settings[i][1]);
	job_export(job, "SLURM_NODELIST", (struct shell_word){ all_hosts(&job->layout), NULL });
	strings_add(&job->preamble.commands, "export HYDRA_LAUNCHER_EXEC=\"$pbs_files/pbs_tmrsh\"");
	if (job->body.mpiruns.count > 0)
		job_report(job, FINDING_HETJOB, job->body.mpiruns.items[0].line,
		    "Open MPI and MPICH reach every component; tell another MPI to start its "
		    "ranks "
		    "with pbs_tmrsh, on the hosts of $PBS_NODEFILE");
}

static void
tell_srun(struct job *job)
{
	const struct pbs_layout *layout = &job->layout;
	struct strings *unset = &job->preamble.unset_names;

	job_export_number(job, "SLURM_NTASKS", layout->lines);
	job_export_number(job, "SLURM_NPROCS", layout->lines);
	if (strchr(layout->runs, ',') == NULL)
		job_export_number(job, "SLURM_NTASKS_PER_NODE", layout->lines_on_first_host);
	else
		strings_add(unset, "SLURM_NTASKS_PER_NODE");
	if (layout->is_oversubscribed)
		job_export_text(job, "SLURM_OVERCOMMIT", "1");
	/* Or each rank would be pinned to one CPU. */
	if (layout->has_task_per_cpu) {
		strings_add(unset, "SLURM_CPUS_PER_TASK");
		strings_add(unset, "SLURM_TRES_PER_TASK");
	}
}

void
define_ranks(struct job *job)
{
	const struct pbs_layout *layout = &job->layout;
	struct preamble *preamble = &job->preamble;

	/* Only the job can tell where its tasks lie. */
	if (layout->runs == NULL && layout->lines_per_task > 1) {
		preamble->needs_node_file = true;
		strings_add(&preamble->commands,
		    "export SLURM_TASKS_PER_NODE=\"$(uniq -c \"$PBS_NODEFILE\" | awk '{ print $1 "
		    "}' | "
		    "paste -sd,)\"");
	}
	if (layout->runs == NULL || layout->lines == 0)
		return;
	job_export_text(job, "SLURM_TASKS_PER_NODE", layout->runs);
	if (layout->components.count > 0)
		reach_components(job);
	else if (!layout->lists_cpus)
		tell_srun(job);
	/* MPICH takes neither of these from Slurm's variables. */
	if (layout->has_idle_hosts || layout->components.count > 0) {
		preamble->needs_node_file = true;
		strings_add(&preamble->commands, "export HYDRA_HOST_FILE=\"$PBS_NODEFILE\"");
	}
	if (layout->is_oversubscribed) {
		job_export_text(job, "OMPI_MCA_hwloc_base_binding_policy", "none");
		job_export_text(job, "PRTE_MCA_hwloc_default_binding_policy", "none");
	}
}
