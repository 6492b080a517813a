/*
 * Two kinds of change are tried. A move asks for the same elsewhere: another partition, type of
 * GPU, QOS, account or reservation. A dial turns one amount down, to the most that starts now.
 */
#include <fnmatch.h>
#include <inttypes.h>

#include "core/values/duration.h"
#include "core/values/size.h"
#include "core/wait/remedy.h"
#include "util/number.h"

/* Memory is offered in steps of 1/64 of what was asked for, in round MiB. */
#define MEMORY_STEPS 64
/* What a job keeps of a whole GPU when it gets a slice: little enough to come last. */
#define SLICE_WORTH 0.01

struct candidate {
	struct strings options;
	struct estimate estimate;
	double kept; /* the least part of any resource that the job keeps; 1 for no less */
};

struct search {
	const struct outlook *outlook;
	const struct waiter *waiter;
	struct request request;
	const struct job_part *part;
	request_variation *vary;
	struct candidate move, cut, shorter, other_payer;
};

static struct strings
one_option(const char *option)
{
	struct strings options = { 0 };

	strings_add(&options, option);
	return options;
}

static bool
would_start(const struct search *search, const struct strings *options, struct estimate *estimate)
{
	struct request *request = allocate(1, sizeof(*request));
	struct findings findings = { 0 };

	*request = search->vary(&search->request, options);
	request->is_queued = search->request.is_queued;
	job_check(search->outlook->cluster, search->outlook->units, request, estimate, &findings);
	/* Advice must not lead into a job that is killed for lack of funds, or may be refused. */
	FOR_EACH (const struct finding, finding, &findings)
		if (finding->kind == FINDING_FUNDS_KILLED ||
		    finding->kind == FINDING_FUNDS_OVERDRAW ||
		    finding->kind == FINDING_FUNDS_PLACEMENT ||
		    finding->kind == FINDING_FUNDS_TIME_MIN ||
		    finding->kind == FINDING_PARTITION_CLOSED)
			return false;
	return starts_now(search->outlook, estimate, search->waiter->self);
}

static const char *const compared[] = { "cpu", "mem", "gres/gpu" };

static double
part_kept(const struct job_part *was, const struct job_part *is)
{
	double kept = fmin(1, (double)is->minutes / (double)was->minutes);

	for (size_t i = 0; i < COUNT_OF(compared); i++)
		if (tres_count(&was->counted_least, compared[i]) > 0)
			kept = fmin(kept,
			    tres_count(&is->counted, compared[i]) /
				tres_count(&was->counted_least, compared[i]));
	return kept;
}

static bool
changes_gpu(const struct job_part *was, const struct job_part *is)
{
	for (size_t i = 0; i < was->resolved.want_count; i++)
		if (is_gpu(&was->resolved.wants[i]) && was->resolved.wants[i].type != NULL)
			return !text_equal_nocase(
			    gpu_types_of(&was->allocation), gpu_types_of(&is->allocation));
	return false;
}

/* Other hardware is a larger step than other rules. */
static int
distance(const struct job_part *was, const struct job_part *is)
{
	return 4 * changes_gpu(was, is) + (is->partition != was->partition) +
	    !text_equal(is->qos_name, was->qos_name);
}

/* A far lower price has a catch, such as a QOS that comes last in line. */
static double
price_gap(const struct job_part *was, const struct job_part *is)
{
	return fabs(log((1 + price_amount(&is->price)) / (1 + price_amount(&was->price))));
}

static bool
is_better(const struct job_part *was, const struct candidate *one, const struct candidate *other)
{
	if (other->options.count == 0 || one->kept != other->kept)
		return one->kept > other->kept;
	const struct job_part *first = one->estimate.items, *second = other->estimate.items;

	if (distance(was, first) != distance(was, second))
		return distance(was, first) < distance(was, second);
	return price_gap(was, first) < price_gap(was, second);
}

/* NVIDIA names a slice of a GPU by its size: 1g.5gb. */
static bool
has_slices(const struct job_part *part)
{
	return fnmatch("*[0-9]g.[0-9]*gb*", gpu_types_of(&part->allocation), 0) == 0;
}

/* Beside that name, the price is all that tells a weaker GPU from a stronger. */
static double
gpu_kept(const struct job_part *was, const struct job_part *is)
{
	if (!changes_gpu(was, is))
		return 1;
	return fmin(1, price_rate(&is->price) / price_rate(&was->price)) *
	    (has_slices(is) && !has_slices(was) ? SLICE_WORTH : 1);
}

static struct candidate
consider(struct search *search, struct strings options)
{
	struct candidate candidate = { .options = options };

	if (!would_start(search, &options, &candidate.estimate))
		return (struct candidate){ 0 };
	const struct job_part *part = candidate.estimate.items;

	candidate.kept =
	    search->part->placed ? part_kept(search->part, part) * gpu_kept(search->part, part) : 1;
	struct candidate *best = candidate.kept >= 1 ? &search->move : &search->cut;

	if (!text_equal(part->account, search->part->account))
		best = &search->other_payer;
	if (is_better(search->part, &candidate, best))
		*best = candidate;
	return candidate;
}

static const char *
memory_option(const char *name, int64_t mb)
{
	return text_format("--%s=%s", name, size_format_mb(mb));
}

/* Elsewhere the defaults differ, so what the job has by default is asked for in so many words. */
static void
keep_defaults(
    const struct search *search, const struct partition *partition, struct strings *options)
{
	const struct job_part *part = search->part;
	const struct resolved_request *job = &part->resolved;
	const struct job_defaults there = partition_defaults(search->outlook->cluster, partition);
	const bool knows_given = !search->request.is_queued;

	if (partition == part->partition)
		return;
	if (partition->default_minutes != part->minutes &&
	    !(knows_given && is_given(part->component, FIELD_TIME)))
		strings_add(
		    options, text_format("--time=%s", duration_format_minutes(part->minutes)));
	if (knows_given &&
	    BLAME(part->component, FIELD_MEM, FIELD_MEM_PER_CPU, FIELD_MEM_PER_GPU)->text != NULL)
		return;
	if (job->mem_per_gpu > 0 && job->mem_per_gpu != there.mem_per_gpu)
		strings_add(options, memory_option("mem-per-gpu", job->mem_per_gpu));
	else if (job->mem_per_gpu == 0 && job->mem_per_cpu > 0 &&
	    job->mem_per_cpu != there.mem_per_cpu)
		strings_add(options, memory_option("mem-per-cpu", job->mem_per_cpu));
	else if (job->mem_per_gpu == 0 && job->mem_per_node > 0 &&
	    job->mem_per_node != there.mem_per_node)
		strings_add(options, memory_option("mem", job->mem_per_node));
}

/* A job without GPUs would strand them. */
static bool
suits(const struct search *search, const struct partition *partition)
{
	if (partition == search->part->partition)
		return true;
	for (size_t i = 0; !partition->hidden && i < partition->kinds.count; i++)
		if ((gres_count(&partition->kinds.items[i]->gres, "gpu", NULL) > 0) ==
		    asks_for_gpus(&search->part->resolved))
			return true;
	return false;
}

/* Without the database it is not known which QOS the user may have. */
static struct strings
other_qos(const struct search *search, const struct partition *partition, const char *account)
{
	const struct cluster *cluster = search->outlook->cluster;
	const struct association *own =
	    accounts_find_association(&cluster->accounts, account, partition->name);

	return own != NULL && own->qos.count > 0 ? qos_open_in(cluster, partition, account)
						 : (struct strings){ 0 };
}

static void
try_with_qos(struct search *search, const struct partition *partition, struct strings options)
{
	const struct strings names = other_qos(search, partition, search->part->account);

	if (options.count > 0 && consider(search, options).options.count > 0)
		return;
	for (size_t i = 0; i < names.count; i++) {
		struct strings more = options;

		strings_add(&more, text_format("--qos=%s", names.items[i]));
		if (!text_equal_nocase(names.items[i], search->part->qos_name))
			consider(search, more);
	}
}

static void
try_partition(struct search *search, const struct partition *partition)
{
	const struct strings types = gpu_types_in(partition);
	struct strings options = { 0 };

	if (partition != search->part->partition)
		strings_add(&options, text_format("--partition=%s", partition->name));
	keep_defaults(search, partition, &options);
	try_with_qos(search, partition, options);
	for (size_t i = 0; i < types.count; i++) {
		const struct strings gpus =
		    options_for_gpu_type(search->part->component, types.items[i]);
		struct strings more = options;

		for (size_t j = 0; j < gpus.count; j++)
			strings_add(&more, gpus.items[j]);
		if (gpus.count > 0)
			try_with_qos(search, partition, more);
	}
}

static void
try_accounts(struct search *search)
{
	const struct accounts *accounts = &search->outlook->cluster->accounts;
	const struct strings names = accounts_of_user(accounts);

	for (size_t i = 0; i < names.count; i++) {
		const char *qos = association_default_qos(accounts,
		    accounts_find_association(
			accounts, names.items[i], search->part->partition->name));
		struct strings options = one_option(text_format("--account=%s", names.items[i]));

		if (qos != NULL && !text_equal_nocase(qos, search->part->qos_name))
			strings_add(&options, text_format("--qos=%s", qos));
		if (!text_equal_nocase(names.items[i], search->part->account) &&
		    !text_equal(names.items[i], "root") && accounts->database_error == NULL)
			consider(search, options);
	}
}

static void
try_moves(struct search *search)
{
	const struct cluster *cluster = search->outlook->cluster;

	FOR_EACH (const struct partition, partition, &cluster->partitions)
		if (suits(search, partition))
			try_partition(search, partition);
	for (size_t i = 0; cluster->reservations != NULL && i < cluster->reservations->count; i++) {
		const struct reservation *reservation = &cluster->reservations->items[i];

		/* Root is let into any, but they are not meant for root's jobs. */
		if (!reservation->maintenance && !cluster->user_is_root &&
		    reservation->end > saturating_add(search->outlook->now,
					   saturating_multiply(search->part->minutes, 60)))
			consider(
			    search, one_option(text_format("--reservation=%s", reservation->name)));
	}
	try_accounts(search);
}

/* An amount that can be turned down in steps, and its option up to the amount: "--ntasks=". */
struct dial {
	const char *option;
	int64_t amount, step;
	const char *(*spell)(int64_t);
	int64_t tasks_each; /* if not 0, --ntasks follows, with so many for each of the amount */
};

static const char *
spell_count(int64_t count)
{
	return text_format("%" PRId64, count);
}

static struct strings
set_dial(const struct dial *dial, int64_t steps)
{
	struct strings options =
	    one_option(text_format("%s%s", dial->option, dial->spell(steps * dial->step)));

	if (dial->tasks_each > 0)
		strings_add(&options, text_format("--ntasks=%" PRId64, steps * dial->tasks_each));
	return options;
}

static bool
starts_at(const struct search *search, const struct dial *dial, int64_t steps)
{
	struct arena scratch = { 0 }, *lasting = arena_enter(&scratch);
	const struct strings options = set_dial(dial, steps);
	struct estimate estimate;
	const bool starts = would_start(search, &options, &estimate);

	arena_enter(lasting);
	arena_release(&scratch);
	return starts;
}

static struct candidate
turn_down(struct search *search, struct dial dial)
{
	int64_t good = 1, bad = divide_up(dial.amount, dial.step);

	if (bad <= good || !starts_at(search, &dial, good))
		return (struct candidate){ 0 };
	while (bad - good > 1) {
		const int64_t middle = good + (bad - good) / 2;

		*(starts_at(search, &dial, middle) ? &good : &bad) = middle;
	}
	return consider(search, set_dial(&dial, good));
}

static void
turn_down_memory(struct search *search, const char *option, int64_t mb)
{
	int64_t step = 1;

	while (step * 2 * MEMORY_STEPS <= mb)
		step *= 2;
	turn_down(search, (struct dial){ option, mb, step, size_format_mb, 0 });
}

static void
turn_down_count(struct search *search, const char *option, int64_t count)
{
	turn_down(search, (struct dial){ option, count, 1, spell_count, 0 });
}

/* Where the job gives its tasks both in all and for each node, the two must stay in step. */
static void
try_fewer_tasks(struct search *search)
{
	const struct component *component = search->request.items;
	const int64_t nodes = number_or(component, FIELD_NODES, 1),
		      tasks = number_or(component, FIELD_TASKS, 0);
	const int64_t on_node = number_or(component, FIELD_TASKS_PER_NODE, 0);
	const bool is_product = tasks > 0 && tasks == saturating_multiply(nodes, on_node);

	if (!is_product)
		turn_down_count(search, "--ntasks=", tasks);
	turn_down(search,
	    (struct dial){ "--ntasks-per-node=", on_node, 1, spell_count, is_product ? nodes : 0 });
	turn_down(
	    search, (struct dial){ "--nodes=", nodes, 1, spell_count, is_product ? on_node : 0 });
}

/* sbatch refuses two forms of one request, so each dial is the form that the job has. */
static void
try_dials(struct search *search)
{
	const struct job_part *part = search->part;
	const struct component *component = search->request.items;
	const struct resolved_request *job = &part->resolved;
	const struct gres_want *want = job->wants;

	search->shorter = turn_down(search,
	    (struct dial){
		"--time=", least_of(part->minutes, INT32_MAX), 1, duration_format_minutes, 0 });
	try_fewer_tasks(search);
	turn_down_count(search, "--cpus-per-task=", number_or(component, FIELD_CPUS_PER_TASK, 1));
	if (!is_given(component, FIELD_CPUS_PER_TASK))
		turn_down_count(search, "--cpus-per-gpu=", job->cpus_per_gpu);
	if (job->mem_per_gpu > 0)
		turn_down_memory(search, "--mem-per-gpu=", job->mem_per_gpu);
	else if (job->mem_per_cpu > 0)
		turn_down_memory(search, "--mem-per-cpu=", job->mem_per_cpu);
	else if (part->placed)
		turn_down_memory(search, "--mem=",
		    llround(tres_count(&part->counted, "mem") /
			fmax(1, tres_count(&part->counted, "node"))));
	if (job->want_count != 1 || !is_gpu(want))
		return;
	const char *type = want->type != NULL ? text_format("%s:", want->type) : "";

	if (is_given(component, FIELD_GRES))
		turn_down_count(search, text_format("--gres=gpu:%s", type), want->per_node);
	else if (is_given(component, FIELD_GPUS_PER_NODE))
		turn_down_count(search, text_format("--gpus-per-node=%s", type), want->per_node);
	else if (is_given(component, FIELD_GPUS))
		turn_down_count(search, text_format("--gpus=%s", type), want->per_job);
}

static const char *
describe_effect(const struct search *search, const struct job_part *is)
{
	const struct job_part *was = search->part;
	const struct charge *charge = is->price.items;
	struct strings effects = { 0 };

	if (is->minutes < was->minutes)
		strings_add(&effects,
		    text_format("has less time than the %s that it asks for",
			duration_format_minutes(was->minutes)));
	for (size_t i = 0; was->placed && i < COUNT_OF(compared); i++) {
		const double had = tres_count(&was->counted_least, compared[i]),
			     has = tres_count(&is->counted, compared[i]);

		if (has < had)
			strings_add(&effects,
			    text_format("gets %s, not %s", tres_describe(compared[i], has),
				tres_format_count(compared[i], had)));
	}
	if (was->placed && changes_gpu(was, is))
		strings_add(&effects,
		    text_format("gets GPUs of type %s, not %s", gpu_types_of(&is->allocation),
			gpu_types_of(&was->allocation)));
	if (!text_equal(is->account, was->account))
		strings_add(&effects, text_format("is paid by account %s", is->account));
	if (search->outlook->cluster->preempts &&
	    (is->partition != was->partition || !text_equal(is->qos_name, was->qos_name)))
		strings_add(&effects, "may be preempted");
	if (!was->placed || price_amount(&is->price) > price_amount(&was->price) ||
	    !text_equal(charge->pool, was->price.items[0].pool))
		strings_add(&effects,
		    text_format("costs %s%s", was->placed ? "more, " : "",
			units_describe(search->outlook->units, charge->pool, charge->amount)));
	return effects.count > 0 ? text_format("it %s", strings_join(&effects, "; it ")) : NULL;
}

static void
add_remedy(
    const struct search *search, const struct candidate *candidate, struct remedies *remedies)
{
	FOR_EACH (const struct remedy, earlier, remedies)
		if (earlier->options.items == candidate->options.items)
			return;
	if (candidate->options.count > 0)
		*PUSH(remedies) = (struct remedy){ candidate->options,
			describe_effect(search, candidate->estimate.items), candidate->estimate };
}

struct request
remedy_base(const struct request *request)
{
	struct request copy = *request;
	struct component *component = copy.items = allocate(1, sizeof(*component));

	copy.room = NULL;
	*component = request->items[0];
	if (number_or(component, FIELD_MIN_CPUS, 0) <=
	    number_or(component, FIELD_CPUS_PER_TASK, 1) *
		number_or(component, FIELD_TASKS_PER_NODE, 1))
		component->settings[FIELD_MIN_CPUS] = (struct setting){ 0 };
	return copy;
}

struct remedies
wait_remedies(const struct outlook *outlook, const struct waiter *waiter, const struct wait *wait,
    request_variation *vary)
{
	struct remedies remedies = { 0 };

	if (waiter->request->count != 1 || waiter->estimate->items[0].resolved.partition == NULL ||
	    waiter->is_held || wait->cause == CAUSE_DEPENDENCY ||
	    wait->cause == CAUSE_ARRAY_THROTTLE || wait->cause == CAUSE_HELD ||
	    (wait->cause != CAUSE_BEGIN && !wait->is_explained))
		return remedies;
	struct search search = { .outlook = outlook,
		.waiter = waiter,
		.request =
		    waiter->request->is_queued ? remedy_base(waiter->request) : *waiter->request,
		.part = waiter->estimate->items,
		.vary = vary };

	if (wait->cause == CAUSE_BEGIN) {
		consider(&search, one_option("--begin=now"));
	} else if (waiter->begin <= outlook->now &&
	    (waiter->dependency == NULL || !waiter->request->is_queued)) {
		try_moves(&search);
		try_dials(&search);
	}
	add_remedy(&search, &search.move, &remedies);
	add_remedy(&search, &search.cut, &remedies);
	add_remedy(&search, &search.shorter, &remedies);
	/* A grant is for its own project, so to charge another comes last. */
	if (search.move.options.count == 0 && remedies.count < 2)
		add_remedy(&search, &search.other_payer, &remedies);
	return remedies;
}
