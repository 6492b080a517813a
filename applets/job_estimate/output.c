/* The answer, as text and as JSON. */
#include <math.h>

#include "core/estimate/funds.h"
#include "job_estimate/job.h"
#include "util/number.h"
#include "util/prose.h"

void
print_costs(
    const struct units *units, const char *lead, const struct price *price, const char *tail)
{
	FOR_EACH (const struct charge, charge, price) {
		const struct unit unit = unit_for_pool(units, charge->pool);
		const bool names_pool = price->count > 1 && unit.pool == NULL;

		prose_print("%s: %s %s%s%s", lead,
		    isinf(charge->amount)
			? "unlimited"
			: terminal_number(text_format("%.4f", charge->amount / unit.size)),
		    unit.name, names_pool ? text_format(" (%s)", charge->pool) : "", tail);
	}
}

/* In the headline's pool. A bound that lies in other pools only is 0 in this one. */
static double
cost_in_pool(const struct estimate *estimate, const struct price *price, const struct unit *unit)
{
	if (!estimate->priced)
		return NAN;
	FOR_EACH (const struct charge, charge, price)
		if (text_equal_nocase(charge->pool, estimate->price.items[0].pool))
			return charge->amount / unit->size;
	return 0;
}

static void
add_costs(struct json *json, const struct units *units, const struct estimate *estimate)
{
	const struct unit unit =
	    unit_for_pool(units, estimate->priced ? estimate->price.items[0].pool : DEFAULT_POOL);

	json_real(json, "billing", estimate->priced ? price_rate(&estimate->price) : NAN);
	json_real(json, "billing_min", estimate->priced ? price_rate(&estimate->least) : NAN);
	json_real(json, "billing_max", estimate->priced ? price_rate(&estimate->most) : NAN);
	json_real(json, "cost", cost_in_pool(estimate, &estimate->price, &unit));
	json_real(json, "cost_min", cost_in_pool(estimate, &estimate->least, &unit));
	json_real(json, "cost_max", cost_in_pool(estimate, &estimate->most, &unit));
	json_string(json, "unit", unit.name);
	json_open_array(json, "charges");
	for (size_t i = 0; estimate->priced && i < estimate->price.count; i++) {
		const struct charge *charge = &estimate->price.items[i];
		const struct unit own = unit_for_pool(units, charge->pool);

		json_open_object(json, NULL);
		json_string(json, "pool", charge->pool);
		json_real(json, "cost", charge->amount / own.size);
		json_string(json, "unit", own.name);
		json_close_object(json);
	}
	json_close_array(json);
}

static const char *
partition_name(const struct job_part *part)
{
	return part->partition != NULL ? part->partition->name
				       : text_of(part->component, FIELD_PARTITION);
}

/* The names are the first part's, the time is the longest, and the counts are of all together. */
static void
add_parts(struct json *json, const struct job_part *parts, size_t count)
{
	struct tres total = { 0 };
	int64_t minutes = UNSET;
	bool placed = count > 0;

	for (size_t i = 0; i < count; i++) {
		tres_add_all(&total, &parts[i].counted, 1);
		minutes = most_of(minutes, parts[i].minutes);
		placed &= parts[i].placed;
	}
	json_string(json, "partition", count > 0 ? partition_name(parts) : NULL);
	json_string(json, "account", count > 0 ? parts->account : NULL);
	json_string(json, "qos", count > 0 ? parts->qos_name : NULL);
	json_integer(json, "minutes", minutes);
	json_real(json, "nodes", placed ? tres_count(&total, "node") : NAN);
	json_real(json, "cpus", placed ? tres_count(&total, "cpu") : NAN);
	json_real(json, "mem_mb",
	    placed && tres_find(&total, "mem") != NULL ? tres_count(&total, "mem") : NAN);
	json_real(json, "gpus", placed ? tres_count(&total, "gres/gpu") : NAN);
}

static void
add_budget(struct json *json, const struct cluster *cluster, const struct units *units,
    const struct estimate *estimate)
{
	const struct verdict verdict = funds_verdict(cluster, estimate);

	if (!verdict.is_limited) {
		json_string(json, "budget", NULL);
		return;
	}
	const struct unit unit = unit_for_pool(units, verdict.budget.fund->tres);

	json_open_object(json, "budget");
	json_string(json, "tres", verdict.budget.fund->tres);
	json_string(json, "unit", unit.name);
	json_real(json, "available", budget_available(&verdict.budget) / unit.size);
	json_boolean(json, "exact", !verdict.uncertain);
	json_string(json, "bound_by", budget_holder(&verdict.budget));
	json_string(json, "bound_type", budget_holder_type(&verdict.budget));
	json_real(json, "short_by", fmax(0, verdict.needed - verdict.room) / unit.size);
	json_integer(json, "longest_minutes",
	    verdict.outcome >= OUTCOME_HELD ? verdict.longest_started : verdict.longest_paid);
	json_integer(
	    json, "affordable_tasks", least_of(verdict.copies_paid, estimate->array_tasks));
	json_close_object(json);
}

static void
add_messages(struct json *json, const char *key, const struct findings *findings, enum level level)
{
	json_open_array(json, key);
	FOR_EACH (const struct finding, finding, findings)
		if (finding->level == level)
			json_string(json, NULL, finding_format(finding));
	json_close_array(json);
}

static void
add_findings(struct json *json, const struct findings *findings)
{
	add_messages(json, "errors", findings, LEVEL_ERROR);
	add_messages(json, "warnings", findings, LEVEL_WARNING);
	add_messages(json, "advice", findings, LEVEL_ADVICE);
	json_open_array(json, "findings");
	FOR_EACH (const struct finding, finding, findings) {
		json_open_object(json, NULL);
		finding_add_json(json, finding);
		json_close_object(json);
	}
	json_close_array(json);
}

static void
add_basis(struct json *json, const struct job *job)
{
	json_string(json, "basis", basis_name(job->basis));
	json_open_array(json, "changes");
	FOR_EACH (const struct change, change, &job->changes) {
		json_open_object(json, NULL);
		json_string(json, "what", change->what);
		json_string(json, "from", change->from);
		json_string(json, "to", change->to);
		json_close_object(json);
	}
	json_close_array(json);
}

static void
add_wait(struct json *json, const struct job *job)
{
	if (job->wait_cause == NULL) {
		json_string(json, "wait", NULL);
		return;
	}
	json_open_object(json, "wait");
	json_string(json, "cause", job->wait_cause);
	json_string(json, "text", job->wait_text);
	json_close_object(json);
}

void
job_print_json(const struct session *session, const struct job *job)
{
	const struct estimate *estimate = &job->estimate;
	struct json json = { 0 };

	json_open_object(&json, NULL);
	json_string(&json, "script", job->submission.script_name);
	json_string(&json, "job_id", job->queued_id);
	json_boolean(&json, "runnable", job->runnable);
	add_parts(&json, estimate->items, estimate->count);
	json_integer(&json, "array_tasks",
	    estimate->priced || estimate->is_array ? estimate->array_tasks : UNSET);
	json_integer(&json, "tasks_at_once", estimate->priced ? estimate->tasks_at_once : UNSET);
	add_costs(&json, &session->config.units, estimate);
	json_open_array(&json, "components");
	FOR_EACH (const struct job_part, part, estimate) {
		json_open_object(&json, NULL);
		add_parts(&json, part, 1);
		json_real(&json, "billing", part->placed ? price_rate(&part->price) : NAN);
		json_close_object(&json);
	}
	json_close_array(&json);
	add_budget(&json, &session->cluster, &session->config.units, estimate);
	json_string(&json, "expected_start", job->expected_start);
	add_wait(&json, job);
	json_string(&json, "cluster", job->plain ? session->cluster.name : NULL);
	add_basis(&json, job);
	add_findings(&json, &job->findings);
	json_close_object(&json);
	json_print(&json);
}
