/*
 * --test-only reports a partition, some nodes, and the CPUs on them, but not the request behind
 * them, and a price needs memory and GPUs too. So the changes that plug-ins make are tried in turn,
 * until the model gives what Slurm reported.
 *
 * Newer Slurm spreads such a job over as many nodes as it may have, and so counts more CPUs than it
 * would give. A request is therefore held against the count on the very nodes that Slurm names.
 */
#include <inttypes.h>
#include <math.h>

#include "core/values/hostlist.h"
#include "job_estimate/trial.h"
#include "util/number.h"

struct inference {
	const struct cluster *cluster;
	const struct test_only *answer;
	int64_t nodes; /* how many Slurm names */
	struct request request;
	struct estimate estimate;
	struct findings faults; /* those of the request that Slurm's acceptance rules out */
	struct findings mended; /* those that it had, and the one that is being mended */
	bool is_changed;
};

static struct inference
with_request(struct inference inference, const struct request *request)
{
	struct findings findings = { 0 };

	inference.request = *request;
	inference.estimate = estimate_job(inference.cluster, request, &findings);
	inference.is_changed = true;
	inference.faults = (struct findings){ 0 };
	FOR_EACH (const struct finding, finding, &findings)
		if (test_only_sees(finding, &inference.estimate))
			*PUSH(&inference.faults) = *finding;
	return inference;
}

/* The options are parted by blanks, and the list of fields ends with FIELD_COUNT. */
static struct inference
varied(const struct inference *inference, const char *options, const enum field *without)
{
	const struct strings words = text_split(options, " ");
	struct request request = sbatch_vary(&inference->request, &(struct strings){ 0 });

	for (; without != NULL && *without != FIELD_COUNT; without++)
		request.items[0].settings[*without] = (struct setting){ 0 };
	request = sbatch_vary(&request, &words);
	for (enum field field = 0; field < FIELD_COUNT; field++)
		if (is_given(request.items, field) &&
		    request.items[0].settings[field].spelling !=
			inference->request.items[0].settings[field].spelling)
			request.items[0].settings[field].variable = FROM_PLUGIN;
	return with_request(*inference, &request);
}

#define FIELDS(...) ((const enum field[]){ __VA_ARGS__, FIELD_COUNT })

struct span {
	double least, most;
};

static struct span
span_of(const struct estimate *estimate, const char *tres)
{
	struct span span = { 0, 0 };

	FOR_EACH (const struct job_part, part, estimate) {
		const struct tres usual = allocation_total(&part->allocation),
				  cheapest = allocation_total(&part->cheapest),
				  costliest = allocation_total(&part->costliest);
		const double one = tres_count(&usual, tres), two = tres_count(&cheapest, tres),
			     three = tres_count(&costliest, tres);

		span.least += fmin(one, fmin(two, three));
		span.most += fmax(one, fmax(two, three));
	}
	return span;
}

static bool
spans_cpus(const struct inference *inference)
{
	const struct span span = span_of(&inference->estimate, "cpu");
	const double cpus = (double)inference->answer->cpus;

	return inference->estimate.priced && span.least <= cpus && cpus <= span.most;
}

static bool
gives_reported_cpus(const struct inference *inference)
{
	if (!inference->estimate.priced)
		return false;
	if (tres_count(&inference->estimate.items[0].counted, "cpu") ==
	    (double)inference->answer->cpus)
		return true;
	const struct inference pinned = varied(inference,
	    text_format("--partition=%s --nodelist=%s --nodes=%" PRId64,
		inference->answer->partition, inference->answer->nodes, inference->nodes),
	    NULL);

	return spans_cpus(pinned.estimate.priced ? &pinned : inference);
}

static void
follow_partition(struct inference *inference)
{
	const struct job_part *part = &inference->estimate.items[0];
	const char *reported = inference->answer->partition;

	if (part != NULL && part->partition != NULL &&
	    (text_equal(part->partition->name, reported) ||
		text_list_has(text_of(part->component, FIELD_PARTITION), reported)))
		return;
	*inference = varied(inference, text_format("--partition=%s", reported), NULL);
}

/* Without --nodes, a job may have a node for each task or GPU. */
static void
follow_nodes(struct inference *inference)
{
	const struct component *component = inference->request.items;
	const struct span span = span_of(&inference->estimate, "node");
	const double nodes = (double)inference->nodes;
	const double most = is_given(component, FIELD_MAX_NODES)
	    ? (double)number_or(component, FIELD_MAX_NODES, 1)
	    : fmax((double)number_or(component, FIELD_TASKS, 1),
		  span_of(&inference->estimate, "gres/gpu").most);

	if ((inference->estimate.priced && nodes > fmax(most, span.most)) ||
	    (inference->nodes < number_or(component, FIELD_NODES, 1) &&
		(!inference->estimate.priced || nodes < span.least)))
		*inference =
		    varied(inference, text_format("--nodes=%" PRId64, inference->nodes), NULL);
}

/* Beside GPUs, the test can leave out the CPUs that MaxMemPerCPU adds when the job starts. */
static bool
lacks_only_cpus_for_memory(const struct inference *inference)
{
	const struct job_part *part = inference->estimate.items;

	if (!inference->estimate.priced || !asks_for_gpus(&part->resolved) ||
	    partition_defaults(inference->cluster, part->partition).max_mem_per_cpu <= 0 ||
	    (double)inference->answer->cpus > tres_count(&part->counted, "cpu"))
		return false;
	const struct inference frugal = varied(inference, "--mem=1", NULL);

	return frugal.estimate.priced &&
	    tres_count(&frugal.estimate.items[0].counted, "cpu") <= (double)inference->answer->cpus;
}

/* Whole nodes are tried first: where they fit the count, they are the likelier and cost no less. */
static bool
follow_cpus(struct inference *inference)
{
	const struct component *component = inference->request.items;
	const int64_t cpus = inference->answer->cpus, nodes = inference->nodes;
	const int64_t tasks = number_or(component, FIELD_TASKS,
	    saturating_multiply(nodes, number_or(component, FIELD_TASKS_PER_NODE, 1)));
	const char *each =
	    text_format("--cpus-per-task=%" PRId64, most_of(1, cpus / most_of(1, tasks)));
	const enum field *shape = FIELDS(FIELD_EXCLUSIVE, FIELD_CPUS_PER_GPU, FIELD_MIN_CPUS,
	    FIELD_TASKS_PER_NODE, FIELD_TASKS_PER_SOCKET, FIELD_TASKS_PER_CORE, FIELD_TASKS_PER_GPU,
	    FIELD_HINT, FIELD_THREADS_PER_CORE, FIELD_OVERCOMMIT);
	const struct {
		const char *options;
		const enum field *without;
	} guesses[] = {
		{ "--exclusive", NULL },
		{ "", FIELDS(FIELD_EXCLUSIVE) },
		{ "--threads-per-core=1", NULL },
		{ each, FIELDS(FIELD_CPUS_PER_GPU) },
		{ text_format("--nodes=%" PRId64 " --ntasks=%" PRId64 " --cpus-per-task=%" PRId64,
		      nodes, nodes, most_of(1, cpus / nodes)),
		    shape },
		{ text_format(
		      "--nodes=%" PRId64 " --ntasks=%" PRId64 " --cpus-per-task=1", nodes, cpus),
		    shape },
	};

	if (gives_reported_cpus(inference) || lacks_only_cpus_for_memory(inference))
		return true;
	for (size_t i = 0; i < COUNT_OF(guesses); i++) {
		const struct inference guess =
		    varied(inference, guesses[i].options, guesses[i].without);

		if (gives_reported_cpus(&guess)) {
			*inference = guess;
			return true;
		}
	}
	return false;
}

static bool
is_mended(const struct inference *inference)
{
	FOR_EACH (const struct finding, fault, &inference->mended)
		if (findings_have(&inference->faults, fault->kind))
			return false;
	return true;
}

/* A plug-in may know a resource, or a type of GPU, by a name of its own. The GPUs must stay. */
static const char *
mend_gres(struct inference *inference)
{
	const struct strings items = text_split(text_of(inference->request.items, FIELD_GRES), ",");

	for (size_t i = 0; i < items.count; i++) {
		struct gres_list one = { 0 };
		struct strings rest = { 0 };

		if (gres_parse(items.items[i], &one) != NULL || one.count != 1)
			continue;
		const bool is_gpus = text_equal_nocase(one.items[0].name, "gpu");

		for (size_t j = 0; j < items.count; j++)
			if (j != i)
				strings_add(&rest, items.items[j]);
		if (is_gpus)
			strings_add(&rest, text_format("gpu:%" PRId64, one.items[0].count));
		const struct inference mended = varied(inference,
		    rest.count > 0 ? text_format("--gres=%s", strings_join(&rest, ",")) : "",
		    FIELDS(FIELD_GRES));

		if (is_mended(&mended)) {
			*inference = mended;
			return is_gpus ? "with any type of GPU"
				       : text_format("without %s", items.items[i]);
		}
	}
	return NULL;
}

/* A plug-in often gives a job the QOS or the account that its partition needs, or cuts its time. */
static const char *
mend_by_choice(struct inference *inference)
{
	const struct job_part *part = inference->estimate.items;
	const struct strings accounts = accounts_of_user(&inference->cluster->accounts);
	struct strings choices = { 0 };

	if (part->partition != NULL && part->minutes > part->partition->max_minutes)
		strings_add(&choices, text_format("--time=%" PRId64, part->partition->max_minutes));
	for (size_t i = 0; part->association != NULL && i < part->association->qos.count; i++)
		strings_add(&choices, text_format("--qos=%s", part->association->qos.items[i]));
	for (size_t i = 0; i < accounts.count; i++)
		strings_add(&choices, text_format("--account=%s", accounts.items[i]));
	for (size_t i = 0; i < choices.count; i++) {
		const struct inference mended = varied(inference, choices.items[i], NULL);

		if (is_mended(&mended)) {
			*inference = mended;
			return text_format("with %s", choices.items[i]);
		}
	}
	return NULL;
}

/* Changes what causes the fault, and returns how the job is then priced; or NULL. */
static const char *
mend_fault(struct inference *inference)
{
	static const enum field suspects[] = { FIELD_ACCOUNT, FIELD_QOS, FIELD_RESERVATION,
		FIELD_LICENSES, FIELD_CONSTRAINT, FIELD_NODE_LIST, FIELD_EXCLUDE, FIELD_TMP,
		FIELD_MEM, FIELD_MEM_PER_CPU, FIELD_MEM_PER_GPU };

	for (size_t i = 0; i < COUNT_OF(suspects); i++) {
		const char *spelling = inference->request.items[0].settings[suspects[i]].spelling;

		if (spelling == NULL)
			continue;
		const struct inference mended = varied(inference, "", FIELDS(suspects[i]));

		if (is_mended(&mended)) {
			*inference = mended;
			return text_format("without %s", spelling);
		}
	}
	const char *mended = mend_gres(inference);

	return mended != NULL ? mended : mend_by_choice(inference);
}

static void
mend_faults(struct inference *inference, struct findings *doubts)
{
	while (inference->faults.count > 0) {
		const struct finding *fault = inference->faults.items;

		*PUSH(&inference->mended) = *fault;
		const char *guess = mend_fault(inference);

		if (guess == NULL)
			return;
		findings_add(doubts, FINDING_PLUGIN_UNSURE, fault->place,
		    "Slurm takes the job, although %s; so a site plug-in changes it, and it is "
		    "priced %s as a guess; --probe gives the exact price",
		    fault->text, guess);
	}
}

/* For a heterogeneous job Slurm names no partitions, so its nodes must tell. */
static bool
is_within_partitions(const struct inference *inference, const struct strings *hosts)
{
	struct map allowed = { 0 };

	FOR_EACH (const struct job_part, part, &inference->estimate)
		for (size_t i = 0; part->partition != NULL && i < part->partition->kinds.count;
		     i++) {
			struct node_kind *kind = part->partition->kinds.items[i];

			for (size_t j = 0; j < kind->hosts.count; j++)
				map_put(&allowed, kind->hosts.items[j], kind);
		}
	for (size_t i = 0; i < hosts->count; i++)
		if (map_get(&allowed, hosts->items[i]) == NULL)
			return false;
	return true;
}

struct inferred
infer_request(const struct cluster *cluster, const struct test_only *answer,
    struct request *request, struct findings *doubts)
{
	struct inference inference =
	    with_request((struct inference){ .cluster = cluster, .answer = answer }, request);
	struct strings hosts = { 0 };
	bool is_explained;

	hostlist_expand(answer->nodes, &hosts);
	inference.nodes = most_of(1, (int64_t)hosts.count);
	inference.is_changed = false;
	if (request->count > 1 || answer->partition == NULL) {
		is_explained = spans_cpus(&inference) && is_within_partitions(&inference, &hosts);
	} else {
		follow_partition(&inference);
		follow_nodes(&inference);
		/* Too many CPUs are a fault that the reported count mends by itself. */
		is_explained = (inference.estimate.priced || inference.faults.count > 0) &&
		    follow_cpus(&inference);
		mend_faults(&inference, doubts);
		is_explained =
		    is_explained || (inference.estimate.priced && follow_cpus(&inference));
	}
	*request = inference.request;
	return (struct inferred){ inference.is_changed, is_explained || !inference.estimate.priced,
		inference.nodes };
}
