#include <inttypes.h>
#include <stdio.h>

#include "pbs/layout/row.h"
#include "pbsnodes/views.h"
#include "util/escape.h"

#define SUMMARY_CELLS 11

/* clang-format off */
static const struct summary {
	const char *heading;
	size_t count;
	int widths[SUMMARY_CELLS];
	const char *keys[SUMMARY_CELLS];
} summaries[] = {
	{ "vnode           state           OS       hardware host            queue        mem     ncpus   nmics   ngpus  comment\n"
	  "--------------- --------------- -------- -------- --------------- ---------- -------- ------- ------- ------- ---------\n",
	  11, { -15, -15, -8, -8, -15, -10, 8, 7, 7, 7, 0 },
	  { NULL, "State", "OS", "hardware", "host", "queue", "Memory", "ncpus", "nmics", "ngpus", "comment" } },
	{ "                                                        mem       ncpus   nmics   ngpus\n"
	  "vnode           state           njobs   run   susp      f/t        f/t     f/t     f/t   jobs\n"
	  "--------------- --------------- ------ ----- ------ ------------ ------- ------- ------- -------\n",
	  10, { -15, -15, 6, 5, 6, 12, 7, 7, 7, 0 },
	  { NULL, "State", "Total Jobs", "Running Jobs", "Suspended Jobs", "mem f/t", "ncpus f/t", "nmics f/t", "ngpus f/t", "jobs" } },
};
/* clang-format on */

/* A PBS node belongs to one queue, or is open to all. */
static const char *
queue_of(const struct host *host)
{
	return host->partitions != NULL && strchr(host->partitions, ',') == NULL ? host->partitions
										 : NULL;
}

/* Slurm's numbers for the CPUs are not read, so the jobs' slots count from 0. */
static struct pbs_attribute
jobs_of(const struct host *host, const struct full_printer *printer)
{
	struct pbs_attribute jobs = { .name = "jobs", .type = ATTRIBUTE_LIST };
	struct strbuf text = { 0 };
	int64_t slot = 0;

	FOR_EACH (const struct tenant, tenant, &host->tenants) {
		const char *id = pbs_job_id_format(&tenant->id, printer->server);
		const int64_t cpus = least_of(tenant->cpus, most_of(1, host->node->kind->cpus));

		strings_add(&jobs.items, id);
		if (printer->dialect == PBS_TORQUE) {
			strbuf_separate(&text, ",");
			strbuf_format(&text, "%" PRId64, slot);
			if (cpus > 1)
				strbuf_format(&text, "-%" PRId64, slot + cpus - 1);
			strbuf_format(&text, "/%s", id);
		}
		for (int64_t i = 0; printer->dialect != PBS_TORQUE && i < cpus; i++) {
			strbuf_separate(&text, ", ");
			strbuf_format(&text, "%s/%" PRId64, id, slot + i);
		}
		slot += cpus;
	}
	jobs.text = strbuf_finish(&text);
	return jobs;
}

static void
add_fact(struct strbuf *status, const char *name, const char *value)
{
	if (value != NULL)
		strbuf_format(status, ",%s=%s", name, value);
}

static const char *
torque_status(const struct host *host)
{
	const char *memory = pbs_format_kb(host->node->kind->memory_mb);
	struct strbuf status = { 0 };

	strbuf_add(&status, "opsys=linux");
	add_fact(&status, "uname", host->system);
	add_fact(&status, "totmem", memory);
	add_fact(&status, "availmem", pbs_format_kb(host->free_memory_mb));
	add_fact(&status, "physmem", memory);
	add_fact(&status, "ncpus", pbs_format_number(host->all_cpus));
	add_fact(&status, "loadave", host->load);
	return strbuf_finish(&status);
}

static void
add_torque(struct pbs_attributes *list, const struct host *host, const struct full_printer *printer)
{
	const struct node_kind *kind = host->node->kind;

	pbs_add_text(list, "state", NULL, host_state(host, PBS_TORQUE));
	pbs_add_text(list, "power_state", NULL, host->node->state->asleep ? "Shutdown" : "Running");
	pbs_add_number(list, "np", NULL, kind->cpus);
	if (kind->features.count > 0)
		pbs_add_text(list, "properties", NULL, strings_join(&kind->features, ","));
	pbs_add_text(list, "ntype", NULL, "cluster");
	if (host->tenants.count > 0)
		*PUSH(list) = jobs_of(host, printer);
	pbs_add_text(list, "status", NULL, torque_status(host));
	pbs_add_text(list, "note", NULL, host_comment(host));
	if (host_gpus(host) > 0)
		pbs_add_number(list, "gpus", NULL, host_gpus(host));
}

static void
add_pro(struct pbs_attributes *list, const struct host *host, const struct full_printer *printer)
{
	const char *const available = "resources_available", *const assigned = "resources_assigned";
	const struct node *node = host->node;
	const bool has_gpus = host_gpus(host) > 0;

	pbs_add_text(list, "Mom", NULL, host->address);
	pbs_add_text(list, "ntype", NULL, "PBS");
	pbs_add_text(list, "state", NULL, host_state(host, printer->dialect));
	pbs_add_number(list, "pcpus", NULL, host->all_cpus);
	if (host->tenants.count > 0)
		*PUSH(list) = jobs_of(host, printer);
	pbs_add_text(list, available, "arch", "linux");
	pbs_add_text(list, available, "host", node->name);
	pbs_add_text(list, available, "mem", pbs_format_memory(node->kind->memory_mb));
	pbs_add_number(list, available, "ncpus", node->kind->cpus);
	pbs_add_number(list, available, "ngpus", has_gpus ? host_gpus(host) : UNSET);
	pbs_add_text(list, available, "Qlist", host->partitions);
	pbs_add_text(list, available, "vnode", node->name);
	pbs_add_text(list, assigned, "mem", pbs_format_kb(node->memory_used_mb));
	pbs_add_number(list, assigned, "ncpus", node->cpus_used);
	if (has_gpus && host_free_gpus(host) != UNSET)
		pbs_add_number(list, assigned, "ngpus", host_gpus(host) - host_free_gpus(host));
	pbs_add_text(list, "queue", NULL, queue_of(host));
	pbs_add_text(list, "comment", NULL, host_comment(host));
	pbs_add_text(list, "resv_enable", NULL, "True");
	pbs_add_text(list, "sharing", NULL, "default_shared");
	if (printer->format == FULL_ONE_LINE)
		pbs_add_timestamp(list, "last_used_time", NULL, host->last_used);
	else
		pbs_add_number(list, "last_used_time", NULL, host->last_used);
}

void
view_attributes(struct full_printer *printer, const struct host *host)
{
	struct pbs_attributes list = { 0 };

	if (printer->dialect == PBS_TORQUE)
		add_torque(&list, host, printer);
	else
		add_pro(&list, host, printer);
	full_print(printer, host->node->name, &list);
}

/* Rounded down, so that a job of that size fits. */
static const char *
round_memory(int64_t mb)
{
	return pbs_format_memory(mb >= 1024 ? mb - mb % 1024 : mb);
}

static const char *
left_of(const char *left, const char *whole)
{
	return text_format("%s/%s", left != NULL ? left : "--", whole != NULL ? whole : "--");
}

static void
fill_resource_cells(const char **cell, const struct host *host)
{
	const struct node_kind *kind = host->node->kind;

	cell += 2; /* the site's own resources OS and hardware */
	*cell++ = row_word(host->node->name);
	*cell++ = row_word(queue_of(host));
	*cell++ = round_memory(kind->memory_mb);
	*cell++ = pbs_format_number(kind->cpus);
	*cell++ = "0";
	*cell++ = pbs_format_number(host_gpus(host));
	*cell = host_comment(host) != NULL ? escape_terminal(host_comment(host)) : NULL;
}

static void
fill_job_cells(const char **cell, const struct host *host)
{
	const struct node *node = host->node;
	const int64_t count = (int64_t)host->tenants.count;
	struct strings ids = { 0 };
	int64_t suspended = 0;

	FOR_EACH (const struct tenant, tenant, &host->tenants) {
		strings_add(&ids, pbs_job_id_format(&tenant->id, NULL));
		suspended += tenant->is_suspended;
	}
	*cell++ = pbs_format_number(count);
	*cell++ = pbs_format_number(count - suspended);
	*cell++ = pbs_format_number(suspended);
	*cell++ = left_of(round_memory(most_of(0, node->kind->memory_mb - node->memory_used_mb)),
	    round_memory(node->kind->memory_mb));
	*cell++ = left_of(pbs_format_number(most_of(0, node->kind->cpus - node->cpus_used)),
	    pbs_format_number(node->kind->cpus));
	*cell++ = "0/0";
	*cell++ =
	    left_of(pbs_format_number(host_free_gpus(host)), pbs_format_number(host_gpus(host)));
	*cell = count > 0 ? strings_join(&ids, ",") : NULL;
}

static const char **
summary_cells(const struct host *host, bool with_jobs, enum pbs_dialect dialect)
{
	const char **cells = allocate(SUMMARY_CELLS, sizeof(*cells));

	cells[0] = row_word(host->node->name);
	cells[1] = host_state(host, dialect);
	(with_jobs ? fill_job_cells : fill_resource_cells)(cells + 2, host);
	return cells;
}

void
view_summary_heading(bool with_jobs)
{
	fputs(summaries[with_jobs].heading, stdout);
}

void
view_summary(const struct host *host, bool with_jobs, enum pbs_dialect dialect)
{
	const struct summary *summary = &summaries[with_jobs];

	puts(row_format(summary->widths, summary_cells(host, with_jobs, dialect), summary->count));
}

void
view_summary_attributes(struct full_printer *printer, const struct host *host, bool with_jobs)
{
	const struct summary *summary = &summaries[with_jobs];
	const char **cells = summary_cells(host, with_jobs, printer->dialect);
	struct pbs_attributes list = { 0 };

	for (size_t i = 1; i < summary->count; i++) {
		int64_t number;

		if (text_equal(summary->keys[i], "jobs"))
			*PUSH(&list) = (struct pbs_attribute){ "jobs", .type = ATTRIBUTE_LIST,
				.text = cells[i] != NULL ? cells[i] : "--",
				.items = jobs_of(host, printer).items };
		else if (summary->widths[i] > 0 && number_parse(cells[i], INT32_MAX, &number))
			pbs_add_number(&list, summary->keys[i], NULL, number);
		else
			pbs_add_text(
			    &list, summary->keys[i], NULL, cells[i] != NULL ? cells[i] : "--");
	}
	full_print(printer, host->node->name, &list);
}

void
view_state(const struct host *host, bool with_comment, enum pbs_dialect dialect)
{
	const char *comment = with_comment ? host_comment(host) : NULL;

	printf("%-20s %s%s%s\n", row_word(host->node->name), host_state(host, dialect),
	    comment != NULL ? " " : "", comment != NULL ? escape_terminal(comment) : "");
}
