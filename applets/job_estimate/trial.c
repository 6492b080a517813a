/*
 * Whose word counts. --test-only passes the job through the site's plug-ins, so its partition, its
 * CPUs, its refusal and its acceptance stand. But it checks neither time limits nor funds, and it
 * refuses a job whose nodes are only out of service, so for those the model's word stays.
 */
#include <inttypes.h>

#include "core/estimate/funds.h"
#include "core/estimate/job_limits.h"
#include "core/values/duration.h"
#include "core/values/size.h"
#include "job_estimate/trial.h"
#include "util/number.h"

const char *
basis_name(enum basis basis)
{
	static const char *const names[] = { [BASIS_MODEL] = "model",
		[BASIS_TEST_ONLY] = "test-only",
		[BASIS_PROBE] = "probe",
		[BASIS_QUEUE] = "queue" };

	return names[basis];
}

void
trial_check(const struct session *session, struct trial *trial)
{
	trial->findings = (struct findings){ 0 };
	trial->runnable = job_check(&session->cluster, &session->config.units, &trial->request,
	    &trial->estimate, &trial->findings);
}

void
trial_add_remarks(
    struct trial *trial, const char *program, const struct remarks *remarks, bool is_refused)
{
	struct strings words = remarks->lines;

	for (size_t i = 0; !is_refused && i < words.count; i++)
		findings_add(&trial->findings, FINDING_PLUGIN_MESSAGE, NOWHERE, "%s says: %s",
		    program, words.items[i]);
	if (!is_refused)
		return;
	if (remarks->refusal != NULL || words.count == 0)
		strings_add(
		    &words, remarks->refusal != NULL ? remarks->refusal : "it gives no reason");
	findings_add(&trial->findings, FINDING_SLURM_REFUSES, NOWHERE, "refused by %s: %s", program,
	    strings_join(&words, "; "));
	trial->runnable = false;
}

static void
add_name(
    struct changes *changes, const char *what, const char *noun, const char *from, const char *to)
{
	if (to != NULL && !text_equal(from, to))
		*PUSH(changes) = (struct change){ what, from, to,
			text_format("%s %s%s%s", noun, to, from != NULL ? ", not " : "",
			    from != NULL ? from : "") };
}

static const char *
show_count(int64_t count)
{
	return text_format("%" PRId64, count);
}

/* Amounts are compared only where both requests can be placed. */
static void
add_amounts(struct changes *changes, const struct job_part *old, const struct job_part *new)
{
	static const struct {
		const char *what, *tres, *noun;
		const char *(*show)(int64_t);
	} amounts[] = {
		{ "nodes", "node", "node", show_count },
		{ "cpus", "cpu", "CPU", show_count },
		{ "mem_mb", "mem", "of memory", size_format_mb },
		{ "gpus", "gres/gpu", "GPU", show_count },
	};

	for (size_t i = 0; old->placed && new->placed &&i < COUNT_OF(amounts); i++) {
		const int64_t from = (int64_t)tres_count(&old->counted, amounts[i].tres),
			      to = (int64_t)tres_count(&new->counted, amounts[i].tres);

		if (from != to)
			*PUSH(changes) = (struct change){ amounts[i].what, show_count(from),
				show_count(to),
				text_format("%s %s%s, not %s", amounts[i].show(to), amounts[i].noun,
				    amounts[i].show == show_count ? text_plural((double)to) : "",
				    amounts[i].show(from)) };
	}
}

static const char *
partition_of(const struct job_part *part)
{
	return part->partition != NULL ? part->partition->name : NULL;
}

static const char *
show_minutes(int64_t minutes)
{
	return minutes == UNLIMITED ? "unlimited" : show_count(minutes);
}

static void
compare_parts(struct changes *changes, const struct job_part *old, const struct job_part *new)
{
	add_name(changes, "partition", "partition", partition_of(old), partition_of(new));
	if (old->account != NULL)
		add_name(changes, "account", "account", old->account, new->account);
	if (old->qos_name != NULL)
		add_name(changes, "qos", "QOS", old->qos_name, new->qos_name);
	if (old->minutes != new->minutes && old->minutes != UNSET &&new->minutes != UNSET)
		*PUSH(changes) = (struct change){ "minutes", show_minutes(old->minutes),
			show_minutes(new->minutes),
			text_format("a time limit of %s, not %s",
			    duration_format_minutes(new->minutes),
			    duration_format_minutes(old->minutes)) };
	add_amounts(changes, old, new);
	if (!old->placed && new->placed && old->partition == new->partition)
		*PUSH(changes) = (struct change){ "cpus", NULL,
			real_format(tres_count(&new->counted, "cpu")), tres_format(&new->counted) };
}

void
trial_add_changes(struct trial *trial, const struct estimate *unchanged)
{
	struct strings texts = { 0 };

	for (size_t i = 0; i < unchanged->count && i < trial->estimate.count; i++)
		compare_parts(&trial->changes, &unchanged->items[i], &trial->estimate.items[i]);
	if (unchanged->priced && trial->estimate.priced && trial->changes.count == 0 &&
	    price_rate(&unchanged->price) != price_rate(&trial->estimate.price))
		add_name(&trial->changes, "billing", "a billing rate of",
		    real_format(price_rate(&unchanged->price)),
		    real_format(price_rate(&trial->estimate.price)));
	FOR_EACH (const struct change, change, &trial->changes)
		strings_add(&texts, change->text);
	if (texts.count > 0)
		findings_add(&trial->findings, FINDING_PLUGIN_CHANGED, NOWHERE,
		    "a site plug-in changes the job, which is priced with %s",
		    strings_join(&texts, "; "));
}

static bool
has_nodes_out(const struct node_kinds *kinds)
{
	for (size_t i = 0; i < kinds->count; i++)
		if (kinds->items[i]->out_of_service > 0)
			return true;
	return false;
}

/* A job that names no partition may have been sent to any. */
static bool
may_lack_nodes_for_now(const struct cluster *cluster, const struct estimate *estimate)
{
	bool may = cluster->reservations != NULL && cluster->reservations->count > 0;

	FOR_EACH (const struct job_part, part, estimate)
		may |= has_nodes_out(
		    part->partition != NULL && is_given(part->component, FIELD_PARTITION)
			? &part->partition->kinds
			: &cluster->kinds);
	return may;
}

/* A job that does not fit the default partition was most likely sent to one whose nodes are down.
 */
static void
look_for_partition_that_is_down(const struct session *session, struct trial *trial)
{
	if (trial->request.count > 1 || is_given(trial->request.items, FIELD_PARTITION))
		return;
	FOR_EACH (const struct partition, partition, &session->cluster.partitions) {
		const char *option = text_format("--partition=%s", partition->name);
		struct trial moved = { .request = sbatch_vary(&trial->request,
					   &(struct strings){ .items = &option, .count = 1 }) };

		if (!has_nodes_out(&partition->kinds))
			continue;
		trial_check(session, &moved);
		if (!moved.runnable || !findings_have(&moved.findings, FINDING_NODES_DOWN))
			continue;
		findings_add(&moved.findings, FINDING_PLUGIN_UNSURE, NOWHERE,
		    "the job fits partition %s, where a site plug-in may send it; Slurm cannot "
		    "tell "
		    "while its nodes are out of service, but --probe can",
		    partition->name);
		*trial = moved;
		return;
	}
}

static void
judge_refusal(const struct session *session, const struct test_only *answer, struct trial *trial)
{
	const bool has_plugin = cluster_has_plugins(&session->cluster);

	if (answer->lacks_nodes && !trial->runnable) {
		if (has_plugin && !trial->estimate.priced)
			look_for_partition_that_is_down(session, trial);
		trial_add_remarks(trial, answer->program, &answer->remarks, false);
	} else if (answer->lacks_nodes &&
	    (findings_have(&trial->findings, FINDING_NODES_DOWN) ||
		may_lack_nodes_for_now(&session->cluster, &trial->estimate))) {
		if (has_plugin)
			findings_add(&trial->findings, FINDING_PLUGIN_UNSURE, NOWHERE,
			    "Slurm finds no nodes for the job just now, so it does not show what "
			    "the "
			    "site's plug-in makes of it; --probe does");
		trial_add_remarks(trial, answer->program, &answer->remarks, false);
	} else {
		trial->basis = BASIS_TEST_ONLY;
		trial_add_remarks(trial, answer->program, &answer->remarks, true);
	}
}

/* Takes back what Slurm's acceptance has disproved. A fault that is left only casts doubt. */
static void
withdraw_faults(const struct session *session, struct trial *trial)
{
	struct findings kept = { 0 };
	const bool was_runnable = trial->runnable;

	FOR_EACH (const struct finding, finding, &trial->findings) {
		if (test_only_sees(finding, &trial->estimate))
			findings_add(&kept, FINDING_PLUGIN_UNSURE, finding->place,
			    "Slurm takes the job, although %s; --probe shows what the site's "
			    "plug-in "
			    "makes of it",
			    finding->text);
		else if (finding->kind != FINDING_PARTITION_CLOSED ||
		    finding->level == LEVEL_ERROR || strstr(finding->text, "(AllocNodes)") == NULL)
			*PUSH(&kept) = *finding;
	}
	trial->findings = kept;
	if (was_runnable || findings_count(&kept, LEVEL_ERROR) > 0)
		return;
	trial->estimate.obstacles = (struct obstacles){ 0 };
	check_funds(&session->cluster, &session->config.units, &trial->estimate, &trial->findings);
}

/* The last resort, where no request gives Slurm's count. It only ever raises the price. */
static bool
price_reported_cpus(const struct test_only *answer, int64_t nodes, struct estimate *estimate)
{
	struct job_part *part = estimate->items;

	if (estimate->count > 1 || allocation_nodes(&part->allocation) != nodes ||
	    (double)answer->cpus < tres_count(&part->counted, "cpu"))
		return false;
	struct tres held = allocation_total(&part->allocation);

	tres_set(&held, "cpu", (double)answer->cpus);
	part->allocation = allocation_from_tres(&held, part->allocation.items[0].kind);
	part->cheapest = part->costliest = part->allocation;
	part->counted = part->counted_least = counted_tres(part->partition, &part->allocation);
	part->price = price(&part->partition->tariff, part->qos, &part->allocation,
	    part->minutes == UNLIMITED ? INFINITY : (double)part->minutes);
	part->least = part->most = part->price;
	estimate->price = (struct price){ 0 };
	price_add(&estimate->price, &part->price, (double)estimate->array_tasks);
	estimate->least = estimate->most = estimate->price;
	return true;
}

static void
judge_acceptance(const struct session *session, const struct test_only *answer, struct trial *trial)
{
	const struct estimate unchanged = trial->estimate;
	struct findings doubts = { 0 };
	const struct inferred inferred =
	    infer_request(&session->cluster, answer, &trial->request, &doubts);

	/* Made anew, the estimate shares nothing with the unchanged one. */
	if (inferred.is_changed || !inferred.gives_cpus)
		trial_check(session, trial);
	if (!inferred.gives_cpus)
		findings_add(&doubts, FINDING_PLUGIN_UNSURE, NOWHERE,
		    "Slurm counts %" PRId64 " CPUs on %s, for a reason that is not known; %s",
		    answer->cpus, answer->nodes,
		    price_reported_cpus(answer, inferred.nodes, &trial->estimate)
			? "the price is for those, but the memory may differ too"
			: "this price does not follow it, and --probe may show why");
	withdraw_faults(session, trial);
	FOR_EACH (const struct finding, doubt, &doubts)
		*PUSH(&trial->findings) = *doubt;
	trial->basis = BASIS_TEST_ONLY;
	trial->runnable = findings_count(&trial->findings, LEVEL_ERROR) == 0;
	trial->start = trial->runnable ? answer->start : NULL;
	trial_add_changes(trial, &unchanged);
	trial_add_remarks(trial, answer->program, &answer->remarks, false);
}

void
trial_judge(const struct session *session, const struct test_only *answer, struct trial *trial)
{
	*trial = (struct trial){ .request = trial->request };
	trial_check(session, trial);
	if (answer == NULL)
		return;
	if (answer->error != NULL)
		findings_add(&trial->findings, FINDING_PLUGIN_UNSURE, NOWHERE,
		    "a site plug-in may change or refuse the job, and Slurm did not tell (%s)",
		    answer->error);
	else if (answer->is_refused)
		judge_refusal(session, answer, trial);
	else
		judge_acceptance(session, answer, trial);
}
