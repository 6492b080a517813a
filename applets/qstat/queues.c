/* qstat -q, -Q and -B: partitions as queues, and the cluster as the server. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "qstat/rows.h"
#include "util/escape.h"

struct totals {
	int64_t total, queued, running, held, waiting, exiting, complete;
};

struct survey {
	const struct qstat_request *request;
	enum pbs_dialect dialect;
	struct queue queue;
	struct full_printer printer;
};

/* Of one partition, or with NULL of all. */
static struct totals
totals_of(const struct survey *survey, const char *partition)
{
	struct totals totals = { 0 };

	FOR_EACH (const struct queued_job, job, &survey->queue) {
		static const char letters[] = "QRSHWEC";
		int64_t *const counts[] = { &totals.queued, &totals.running, &totals.running,
			&totals.held, &totals.waiting, &totals.exiting, &totals.complete };

		if ((partition != NULL && !text_list_has(job->partition, partition)) ||
		    (job->het_leader != UNSET && job->het_leader != job->number))
			continue;
		*counts[strchr(letters, pbs_state_letter(job, PBS_TORQUE)) - letters] +=
		    job->members;
		totals.total += job->members;
	}
	return totals;
}

static void
add_totals(struct pbs_attributes *list, const struct totals *totals, enum pbs_dialect dialect)
{
	pbs_add_number(list, "total_jobs", NULL, totals->total);
	pbs_add_text(list, "state_count", NULL,
	    text_format("Transit:0 Queued:%" PRId64 " Held:%" PRId64 " Waiting:%" PRId64
			" Running:%" PRId64 " Exiting:%" PRId64 " %s:%" PRId64,
		totals->queued, totals->held, totals->waiting, totals->running, totals->exiting,
		dialect == PBS_TORQUE ? "Complete" : "Begun", totals->complete));
}

static bool
takes_jobs(const struct partition *partition)
{
	return !text_list_has("DRAIN,INACTIVE", partition->state != NULL ? partition->state : "UP");
}

static bool
starts_jobs(const struct partition *partition)
{
	return !text_list_has("DOWN,INACTIVE", partition->state != NULL ? partition->state : "UP");
}

static const char *
walltime_of(int64_t minutes)
{
	return minutes != UNSET ? pbs_format_time(saturating_multiply(minutes, 60)) : NULL;
}

static void
print_queue_attributes(
    struct survey *survey, const struct partition *partition, const struct totals *totals)
{
	struct pbs_attributes list = { 0 };

	pbs_add_text(&list, "queue_type", NULL, "Execution");
	add_totals(&list, totals, survey->dialect);
	pbs_add_number(&list, "max_running", NULL, partition->max_running_jobs);
	pbs_add_number(&list, "resources_max", "nodect", partition->max_nodes);
	pbs_add_text(&list, "resources_max", "walltime", walltime_of(partition->max_minutes));
	pbs_add_text(
	    &list, "resources_default", "walltime", walltime_of(partition->default_minutes));
	pbs_add_text(&list, "enabled", NULL, takes_jobs(partition) ? "True" : "False");
	pbs_add_text(&list, "started", NULL, starts_jobs(partition) ? "True" : "False");
	full_print(&survey->printer, partition->name, &list);
}

static void
print_queue_counts(
    enum pbs_dialect dialect, const struct partition *partition, const struct totals *totals)
{
	static const int torque[] = { -16, 5, 6, 5, 5, 5, 5, 5, 5, 5, 5, 1, 5 };
	static const int pro[] = { -16, 5, 5, 3, 3, 5, 5, 5, 5, 5, 5, 4 };
	const char *most = row_number(partition->max_running_jobs);
	const char *const cells[] = { partition->name, most != NULL ? most : "0",
		row_number(totals->total), takes_jobs(partition) ? "yes" : "no",
		starts_jobs(partition) ? "yes" : "no", row_number(totals->queued),
		row_number(totals->running), row_number(totals->held), row_number(totals->waiting),
		"0", row_number(totals->exiting), dialect == PBS_TORQUE ? "E" : "Exec",
		row_number(totals->complete) };

	if (dialect == PBS_TORQUE)
		row_print(torque, cells, COUNT_OF(torque));
	else
		row_print(pro, cells, COUNT_OF(pro));
	putchar('\n');
}

static int64_t
not_started(const struct totals *totals)
{
	return totals->queued + totals->held + totals->waiting;
}

static void
print_queue_limits(
    enum pbs_dialect dialect, const struct partition *partition, const struct totals *totals)
{
	static const int torque[] = { -16, 6, 8, 8, 4, 4, 3, 2, 3, 1 };
	static const int pro[] = { -16, 6, 8, 8, 4, 5, 5, 4, 3, 1 };
	const char *const cells[] = { partition->name, NULL, NULL,
		walltime_of(partition->max_minutes), row_number(partition->max_nodes),
		row_number(totals->running), row_number(not_started(totals)),
		row_number(partition->max_running_jobs), takes_jobs(partition) ? "E" : "D",
		starts_jobs(partition) ? "R" : "S" };

	row_print(dialect == PBS_TORQUE ? torque : pro, cells, COUNT_OF(cells));
	putchar('\n');
}

/* clang-format off */
static const char *const torque_limits_heading =
    "Queue            Memory CPU Time Walltime Node  Run Que Lm  State\n"
    "---------------- ------ -------- -------- ----  --- --- --  -----\n";
static const char *const pro_limits_heading =
    "Queue            Memory CPU Time Walltime Node   Run   Que   Lm  State\n"
    "---------------- ------ -------- -------- ---- ----- ----- ----  -----\n";
static const char *const torque_queue_heading =
    "Queue              Max    Tot   Ena   Str   Que   Run   Hld   Wat   Trn   Ext T   Cpt\n"
    "----------------   ---   ----    --    --   ---   ---   ---   ---   ---   --- -   ---\n";
static const char *const pro_queue_heading =
    "Queue              Max   Tot Ena Str   Que   Run   Hld   Wat   Trn   Ext Type\n"
    "---------------- ----- ----- --- --- ----- ----- ----- ----- ----- ----- ----\n";
static const char *const torque_server_heading =
    "Server             Max   Tot   Que   Run   Hld   Wat   Trn   Ext   Com Status\n"
    "----------------   ---   ---   ---   ---   ---   ---   ---   ---   --- ----------\n";
static const char *const pro_server_heading =
    "Server             Max   Tot   Que   Run   Hld   Wat   Trn   Ext Status\n"
    "---------------- ----- ----- ----- ----- ----- ----- ----- ----- -----------\n";
/* clang-format on */

static struct strings
chosen_queues(struct q_session *session, const struct strings *operands)
{
	struct strings chosen = { 0 };

	for (size_t i = 0; i < operands->count || i == 0; i++) {
		const char *names = NULL;

		if (operands->count > 0 && !q_find_queue(session, operands->items[i], &names)) {
			q_complain(session, FAULT_UNKNOWN_QUEUE, operands->items[i]);
			continue;
		}
		FOR_EACH (const struct partition, partition, &session->base.cluster.partitions)
			if (names != NULL ? text_list_has(names, partition->name)
					  : !partition->hidden)
				strings_add_unique(&chosen, partition->name);
	}
	return chosen;
}

static void
print_queues(struct survey *survey, const struct cluster *cluster, const struct strings *names)
{
	const struct qstat_request *request = survey->request;
	const bool is_torque = survey->dialect == PBS_TORQUE;
	int64_t running = 0, queued = 0;

	if (request->queue_limits)
		printf("\nserver: %s\n\n%s", escape_terminal(cluster->name),
		    is_torque ? torque_limits_heading : pro_limits_heading);
	else if (!request->full)
		fputs(is_torque ? torque_queue_heading : pro_queue_heading, stdout);
	for (size_t i = 0; i < names->count; i++) {
		const struct partition *partition =
		    cluster_find_partition(cluster, names->items[i]);
		const struct totals totals = totals_of(survey, partition->name);

		running += totals.running;
		queued += not_started(&totals);
		if (request->queue_limits)
			print_queue_limits(survey->dialect, partition, &totals);
		else if (request->full)
			print_queue_attributes(survey, partition, &totals);
		else
			print_queue_counts(survey->dialect, partition, &totals);
	}
	if (request->queue_limits)
		printf("%47s----- -----\n%47s%5" PRId64 " %5" PRId64 "\n", "", "", running, queued);
}

static void
print_server(struct survey *survey, const struct cluster *cluster)
{
	static const int widths[] = { -16, 5, 5, 5, 5, 5, 5, 5, 5, 5 };
	const struct totals totals = totals_of(survey, NULL);
	const bool is_torque = survey->dialect == PBS_TORQUE;
	const char *const cells[] = { cluster->name, "0", row_number(totals.total),
		row_number(totals.queued), row_number(totals.running), row_number(totals.held),
		row_number(totals.waiting), "0", row_number(totals.exiting),
		row_number(totals.complete) };
	struct pbs_attributes list = { 0 };

	if (!survey->request->full) {
		fputs(is_torque ? torque_server_heading : pro_server_heading, stdout);
		row_print(widths, cells, COUNT_OF(cells) - !is_torque);
		puts(" Active");
		return;
	}
	pbs_add_text(&list, "server_state", NULL, "Active");
	pbs_add_text(&list, "scheduling", NULL, "True");
	add_totals(&list, &totals, survey->dialect);
	pbs_add_text(&list, "default_queue", NULL, cluster->default_partition);
	pbs_add_number(&list, is_torque ? "max_job_array_size" : "max_array_size", NULL,
	    cluster->max_array_size);
	pbs_add_text(&list, "pbs_version", NULL, "slurmbox " SLURMBOX_VERSION);
	full_print(&survey->printer, cluster->name, &list);
}

void
qstat_queues(struct q_session *session, const struct qstat_request *request)
{
	const struct cluster *cluster = &session->base.cluster;
	struct survey survey = { .request = request,
		.dialect = session->dialect,
		.printer = { .format = request->format,
		    .subject = request->servers ? FULL_SERVERS : FULL_QUEUES,
		    .delimiter = request->delimiter } };
	struct live_query query = { .partitions = true };
	struct process *jobs = queue_call(&session->base.slurm,
	    &(struct queue_query){ .ended = session->dialect == PBS_TORQUE }, &survey.queue);

	*PUSH(&query.also) = jobs;
	q_read_cluster(session, &query);
	q_require(session, queue_finish(&survey.queue, jobs));
	survey.printer.server = cluster->name;
	if (request->servers) {
		print_server(&survey, cluster);
	} else {
		const struct strings names = chosen_queues(session, &request->operands);

		if (names.count > 0)
			print_queues(&survey, cluster, &names);
	}
	full_end(&survey.printer);
}
