/* qstat -q, -Q and -B: partitions as queues, and the cluster as the server. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "pbs/layout/row.h"
#include "qstat/request.h"
#include "qstat/totals.h"
#include "util/escape.h"

struct survey {
	const struct qstat_request *request;
	enum pbs_dialect dialect;
	struct census census;
	struct full_printer printer;
};

struct partition_list {
	VECTOR(const struct partition *);
};

static void
add_totals(struct pbs_attributes *list, const struct totals *totals, enum pbs_dialect dialect)
{
	pbs_add_number(list, "total_jobs", NULL, totals->total);
	pbs_add_text(list, "state_count", NULL,
	    text_format("Transit:0 Queued:%" PRId64 " Held:%" PRId64 " Waiting:%" PRId64
			" Running:%" PRId64 " Exiting:%" PRId64 " %s:%" PRId64 " ",
		totals->queued, totals->held, totals->waiting, totals->running, totals->exiting,
		dialect == PBS_TORQUE ? "Complete" : "Begun", totals->complete));
}

static void
add_assigned(struct pbs_attributes *list, const struct totals *totals, enum pbs_dialect dialect)
{
	const char *const name = "resources_assigned";

	if (dialect == PBS_TORQUE) {
		pbs_add_number(list, name, "nodect", totals->nodes);
		pbs_add_text(list, name, "mem",
		    text_format("%" PRId64 "b", saturating_multiply(totals->memory_mb, 1 << 20)));
		pbs_add_number(list, name, "ncpus", totals->cpus);
		return;
	}
	pbs_add_text(list, name, "mem", pbs_format_memory(totals->memory_mb));
	pbs_add_number(list, name, "mpiprocs", totals->tasks);
	pbs_add_number(list, name, "ncpus", totals->cpus);
	pbs_add_number(list, name, "nodect", totals->nodes);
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
	add_assigned(&list, totals, survey->dialect);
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
	const char *most = pbs_format_number(partition->max_running_jobs);
	const char *const cells[] = { row_word(partition->name), most != NULL ? most : "0",
		pbs_format_number(totals->total), takes_jobs(partition) ? "yes" : "no",
		starts_jobs(partition) ? "yes" : "no", pbs_format_number(totals->queued),
		pbs_format_number(totals->running), pbs_format_number(totals->held),
		pbs_format_number(totals->waiting), "0", pbs_format_number(totals->exiting),
		dialect == PBS_TORQUE ? "E" : "Exe*", pbs_format_number(totals->complete) };

	puts(dialect == PBS_TORQUE ? row_format(torque, cells, COUNT_OF(torque))
				   : row_format(pro, cells, COUNT_OF(pro)));
}

static int64_t
not_started(const struct totals *totals)
{
	return totals->queued + totals->held + totals->waiting;
}

static const char *
or_else(const char *cell, const char *blank)
{
	return cell != NULL ? cell : blank;
}

static void
print_queue_limits(
    enum pbs_dialect dialect, const struct partition *partition, const struct totals *totals)
{
	static const int torque[] = { -16, 6, 8, 8, 4, 4, 3, 2, 3, 1 };
	static const int pro[] = { -16, 6, 8, 8, 4, 5, 5, 4, 3, 1 };
	const char *const cells[] = { row_word(partition->name), "--  ", "--   ",
		or_else(walltime_of(partition->max_minutes), "--   "),
		pbs_format_number(partition->max_nodes), pbs_format_number(totals->running),
		pbs_format_number(not_started(totals)),
		or_else(pbs_format_number(partition->max_running_jobs), "--"),
		takes_jobs(partition) ? "E" : "D", starts_jobs(partition) ? "R" : "S" };

	puts(row_format(dialect == PBS_TORQUE ? torque : pro, cells, COUNT_OF(cells)));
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
    "Server             Max   Tot   Que   Run   Hld   Wat   Trn   Ext   Com Status    \n"
    "----------------   ---   ---   ---   ---   ---   ---   ---   ---   --- ----------\n";
static const char *const pro_server_heading =
    "Server             Max   Tot   Que   Run   Hld   Wat   Trn   Ext Status\n"
    "---------------- ----- ----- ----- ----- ----- ----- ----- ----- -----------\n";
/* clang-format on */

static struct partition_list
chosen_queues(struct q_session *session, const struct strings *operands)
{
	const struct cluster *cluster = &session->base.cluster;
	struct partition_list chosen = { 0 };
	struct map seen = { 0 };

	for (size_t i = 0; i < operands->count || i == 0; i++) {
		const char *names = NULL;

		if (operands->count > 0 && !q_find_queue(session, operands->items[i], &names)) {
			q_complain(session, FAULT_UNKNOWN_QUEUE, operands->items[i]);
			continue;
		}
		FOR_EACH (struct partition, partition, &cluster->partitions) {
			if ((names != NULL ? !text_list_has(names, partition->name)
					   : partition->hidden) ||
			    map_get(&seen, partition->name) != NULL)
				continue;
			map_put(&seen, partition->name, partition);
			*PUSH(&chosen) = partition;
		}
	}
	return chosen;
}

static void
print_queues(
    struct survey *survey, const struct cluster *cluster, const struct partition_list *chosen)
{
	const struct qstat_request *request = survey->request;
	const bool is_torque = survey->dialect == PBS_TORQUE;
	int64_t running = 0, queued = 0;

	if (request->queue_limits)
		printf("\nserver: %s\n\n%s", escape_terminal(cluster->name),
		    is_torque ? torque_limits_heading : pro_limits_heading);
	else if (!request->full)
		fputs(is_torque ? torque_queue_heading : pro_queue_heading, stdout);
	for (size_t i = 0; i < chosen->count; i++) {
		const struct partition *partition = chosen->items[i];
		const struct totals totals = *census_of(&survey->census, partition);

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
	const struct totals totals = survey->census.all;
	const bool is_torque = survey->dialect == PBS_TORQUE;
	const char *const cells[] = { row_word(cluster->name), "0", pbs_format_number(totals.total),
		pbs_format_number(totals.queued), pbs_format_number(totals.running),
		pbs_format_number(totals.held), pbs_format_number(totals.waiting), "0",
		pbs_format_number(totals.exiting), pbs_format_number(totals.complete) };
	struct pbs_attributes list = { 0 };

	if (!survey->request->full) {
		fputs(is_torque ? torque_server_heading : pro_server_heading, stdout);
		printf("%s Active    \n", row_format(widths, cells, COUNT_OF(cells) - !is_torque));
		return;
	}
	pbs_add_text(&list, "server_state", NULL, "Active");
	pbs_add_text(&list, "scheduling", NULL, "True");
	add_totals(&list, &totals, survey->dialect);
	pbs_add_text(&list, "default_queue", NULL, cluster->default_partition);
	pbs_add_text(
	    &list, "query_other_jobs", NULL, cluster_hides(cluster, "jobs") ? "False" : "True");
	add_assigned(&list, &totals, survey->dialect);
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
		    .dialect = session->dialect,
		    .delimiter = request->delimiter } };

	q_read_cluster(session, &(struct live_query){ .partitions = true });
	census_take(session, &survey.census);
	survey.printer.server = cluster->name;
	if (request->servers) {
		print_server(&survey, cluster);
	} else {
		const struct partition_list chosen = chosen_queues(session, &request->operands);

		if (chosen.count > 0)
			print_queues(&survey, cluster, &chosen);
	}
	full_end(&survey.printer);
}
