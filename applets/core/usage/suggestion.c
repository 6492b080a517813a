/*
 * Memory, CPUs and time are each changed only where the evidence settles it; otherwise the note
 * names what is missing. What killed a run is doubled. What was left idle is cut to the worst use
 * plus a margin. The number of tasks that did the work is never changed, since that changes the
 * work.
 */
#include <inttypes.h>
#include <math.h>

#include "core/usage/suggestion_parts.h"
#include "core/values/duration.h"
#include "util/number.h"
#include "util/text.h"

#define TIME_MARGIN 1.25
#define TIME_STEP_MINUTES 5
/* A program on one core shows a little more than one, through its helpers and rounding. */
#define CPU_SLACK 0.05
/* Cores that are used better than this are left alone. */
#define WELL_USED 0.75

/* One node, no step and one busy CPU: MPI's ranks, which spin as they wait, would show more. */
static bool
ran_one_process(const struct known_job *job)
{
	return job->evidence->tasks == 0 && job->evidence->nodes == 1 && job->run->gpus <= 1 &&
	    job->evidence->busy_cpus <= 1 + CPU_SLACK && !job->asked->counts_tasks;
}

/* NULL if the job's tasks are known to be those that srun started. */
static const char *
why_tasks_unknown(const struct known_job *job, int64_t started)
{
	const struct evidence *evidence = job->evidence;
	const struct asked *asked = job->asked;

	if (evidence->by_mpirun || asked->starts_mpi)
		return "mpirun started its ranks, and Slurm does not record how many; start them "
		       "with srun";
	if (evidence->tasks_unknown)
		return "the number of its tasks is not known without NTasks";
	if (evidence->names_unknown)
		return "without JobName, a step cannot be told from one of mpirun's";
	if (asked->tasks == started || ran_one_process(job))
		return NULL;
	if (asked->tasks > 0)
		return text_format(
		    "it asked for other tasks than srun started, and its program may "
		    "count on them; %.1f CPUs were busy",
		    evidence->busy_cpus);
	if (asked->was_sought && evidence->tasks <= evidence->nodes)
		return "its script was not found, so its number of tasks is not known; give the "
		       "script with --apply";
	return NULL;
}

static const char *
why_not_fewer_cpus(const struct suggestion *advice, const struct known_job *job, int64_t tasks)
{
	const struct evidence *evidence = job->evidence;
	const struct run *run = job->run;
	const char *obstacle = why_unmeasured(evidence, evidence->no_cpu_sample);

	if (obstacle != NULL)
		return obstacle;
	if (run->cpus <= 0)
		return "what it held is not recorded";
	if (evidence->busy_cpus > (1 + CPU_SLACK) * (double)run->cpus)
		return text_format("it kept %.1f busy, more than it held; ask for them, or start "
				   "fewer threads",
		    evidence->busy_cpus);
	if (evidence->side_by_side)
		return "steps ran side by side, and would wait for each other on fewer";
	if (evidence->busy_cpus >= WELL_USED * (double)run->cpus)
		return "they were well used";
	if (job->asked->whole_nodes)
		return "it gets whole nodes, however few it asks for";
	if ((obstacle = why_tasks_unknown(job, tasks)) != NULL)
		return obstacle;
	if (job->asked->srun_fixes_cpus)
		return "its srun has a number of CPUs of its own";
	if (advice->node_mem_mb != UNSET || run->holds_no_memory)
		return NULL;
	/* Memory that goes by the CPU would shrink with them, unless it is asked for again. */
	if (!(run->mem_mb > 0))
		return "its memory may shrink with them, and what it held is not recorded";
	if (evidence->killed || evidence->out_of_memory || evidence->over_memory)
		return "its memory may shrink with them, and may be too little already";
	return NULL;
}

/*
 * How much longer it can take on fewer CPUs: at worst, the mean came from one CPU for some of the
 * time and all of them for the rest.
 */
static double
slowdown(double busy, double held, double cpus)
{
	const double on_all = fmax(0, (busy - 1 - CPU_SLACK) / (held - 1));

	return 1 - on_all + on_all * held / cpus;
}

/* A requeued job may have gone on from a checkpoint, and then its runs add up. */
static double
needed_seconds(const struct evidence *evidence)
{
	return (double)evidence->longest_s + (double)evidence->interrupted_s;
}

/* Returns by how much the run may be slower for it. */
static double
suggest_cpus(struct suggestion *advice, const struct known_job *job)
{
	const struct evidence *evidence = job->evidence;
	const struct run *run = job->run;
	const int64_t tasks = most_of(advice->nodes, evidence->tasks);

	if ((advice->cpu_note = why_not_fewer_cpus(advice, job, tasks)) != NULL)
		return 1;
	const double needed = fmax(1, fmax(evidence->busy_cpus - CPU_SLACK, (double)run->gpus));
	const double per_task = ceil(needed / (double)tasks), cpus = per_task * (double)tasks;

	if (cpus >= (double)run->cpus) {
		advice->cpu_note = "its tasks cannot do with fewer";
		return 1;
	}
	const double slower = slowdown(evidence->busy_cpus, (double)run->cpus, cpus);

	if (slower > 1 &&
	    (evidence->timed_out ||
		(run->limit_s > 0 && slower * needed_seconds(evidence) > (double)run->limit_s))) {
		advice->cpu_note = "on fewer it might not end in time";
		return 1;
	}
	advice->tasks = tasks;
	advice->cpus_per_task = (int64_t)per_task;
	advice->cpu_note =
	    text_format("%.1f of %" PRId64 " CPUs were busy%s", evidence->busy_cpus, run->cpus,
		job->asked->tasks != tasks && evidence->tasks == 0
		    ? "; but keep its --ntasks if the program is started by mpirun"
		    : "");
	return slower;
}

static int64_t
with_margin(double seconds)
{
	const double steps = ceil(seconds * TIME_MARGIN / 60 / TIME_STEP_MINUTES);

	return (int64_t)fmin(INT32_MAX, steps * TIME_STEP_MINUTES);
}

/* Another run may have been given longer than the one that was stopped, and have needed it. */
static void
raise_time(struct suggestion *advice, const struct evidence *evidence)
{
	const int64_t reached = divide_up(evidence->timed_out_limit_s, 60);

	if (reached == 0) {
		advice->time_note = "it ran out of time, but its limit is not recorded";
		return;
	}
	/* Slurm looks at time limits only now and then, so a stopped run is a little over its own.
	 */
	const bool another_took_longer = evidence->longest_s > (reached + 2) * 60;

	advice->minutes = GROWTH_AFTER_KILL * reached;
	advice->least_minutes = reached + 1;
	advice->time_note = text_format(
	    "it ran out of time at %s, so its need is a guess", duration_format_minutes(reached));
	if (another_took_longer && with_margin((double)evidence->longest_s) > advice->minutes) {
		advice->minutes = with_margin((double)evidence->longest_s);
		advice->time_note = text_format("%s: the longest run's %s plus 25%%",
		    advice->time_note, duration_format_seconds(evidence->longest_s));
	}
}

static void
suggest_time(struct suggestion *advice, const struct known_job *job, double slower)
{
	const struct evidence *evidence = job->evidence;
	const int64_t lead = divide_up(job->asked->signal_lead_s, 60);
	const int64_t minutes = with_margin(needed_seconds(evidence) * slower) + lead;

	if (evidence->timed_out) {
		raise_time(advice, evidence);
	} else if (evidence->out_of_memory || evidence->killed) {
		advice->time_note = "a run was killed before its end";
	} else if (evidence->telling == 0) {
		advice->time_note = why_unmeasured(evidence, false);
	} else if (evidence->longest_unfinished_s > evidence->longest_s) {
		advice->time_note = "a run that has not ended has taken longer than the others";
	} else if (job->run->limit_s != UNSET && minutes * 60 >= job->run->limit_s) {
		advice->time_note = "the limit is close enough";
	} else {
		advice->minutes = minutes;
		advice->time_note = text_format("%s %s plus 25%%%s%s%s",
		    evidence->runs > 1 ? "the longest run's" : "its",
		    duration_format_seconds(evidence->longest_s),
		    evidence->interrupted_s > 0 ? ", and the time of the interrupted runs" : "",
		    slower > 1 ? ", and room for running on fewer CPUs" : "",
		    lead > 0 ? ", and room for its --signal" : "");
	}
}

static const char *
refusal(const struct evidence *evidence)
{
	if (evidence->runs == 0)
		return evidence->unfinished > 0 ? "it is still running" : "it has not run";
	if (evidence->resized)
		return "it was resized, and Slurm does not divide the usage between its sizes";
	if (evidence->telling > 0 || evidence->out_of_memory || evidence->timed_out ||
	    evidence->over_memory)
		return NULL;
	if (evidence->killed)
		return "it or a step was ended by SIGKILL, perhaps for lack of memory, so what it "
		       "needs is not known";
	if (evidence->step_failed)
		return "a step failed, so what it needs is not known";
	if (evidence->too_short > 0)
		return "a run of less than a minute is too short to measure";
	return "it did not complete, so what it needs is not known";
}

int64_t
suggestion_cpus(const struct suggestion *advice, const struct run *run)
{
	return advice->tasks != UNSET ? advice->tasks * advice->cpus_per_task : run->cpus;
}

struct suggestion
suggest(const struct evidence *evidence, const struct run *run, const struct asked *asked)
{
	const struct known_job job = { evidence, run, asked };
	struct suggestion advice = { .nodes = most_of(1, run->nodes),
		.tasks = UNSET,
		.cpus_per_task = UNSET,
		.node_mem_mb = UNSET,
		.minutes = UNSET,
		.tasks_per_node = UNSET,
		.cpu_mem_mb = UNSET,
		.least_mem_mb = UNSET,
		.least_minutes = UNSET,
		.refusal = refusal(evidence) };

	if (advice.refusal != NULL)
		return advice;
	suggest_memory(&advice, &job);
	suggest_time(&advice, &job, suggest_cpus(&advice, &job));
	keep_memory_with_cpus(&advice, run);
	suggestion_fit_memory(&advice, evidence, run, asked);
	return advice;
}
