/* Cheaper ways to ask. Each is priced by the engine, and is told only if it runs and saves. */
#include <inttypes.h>
#include <math.h>

#include "core/values/size.h"
#include "job_estimate/job.h"
#include "util/number.h"

#define LEAST_SAVING 0.05
/* Memory is advised in these steps, the small one only for small amounts. */
#define SMALL_STEP_MB 256
#define LARGE_STEP_MB 1024

struct adviser {
	const struct session *session;
	struct job *job;
	const struct job_part *part;
	double cost;
};

/* An option whose amount can be turned down. */
struct dial {
	const char *name;
	int64_t amount, step;
	bool is_memory;
	struct place place;
};

/* An estimate with no price if the job would not run so. */
static struct estimate
estimate_with(const struct adviser *adviser, const struct request *request)
{
	struct findings findings = { 0 };
	struct estimate estimate;
	const bool runs = job_check(&adviser->session->cluster, &adviser->session->config.units,
	    request, &estimate, &findings);

	estimate.priced &= runs;
	return estimate;
}

static double
cost_of(const struct estimate *estimate)
{
	return estimate->priced ? price_amount(&estimate->price) : INFINITY;
}

static struct estimate
estimate_with_option(const struct adviser *adviser, const char *option)
{
	const struct request request =
	    sbatch_vary(&adviser->job->request, &(struct strings){ .items = &option, .count = 1 });

	return estimate_with(adviser, &request);
}

static bool
saves(const struct adviser *adviser, const struct estimate *estimate)
{
	return cost_of(estimate) <= adviser->cost * (1 - LEAST_SAVING);
}

/* A site's plug-in is asked only about what is to be advised, not at each step of a search. */
static bool
is_sound(const struct adviser *adviser, const struct strings *options, enum field dropped,
    const struct estimate *cheaper)
{
	struct request request = sbatch_vary(&adviser->job->asked, options);

	if (dropped != FIELD_COUNT)
		request.items[0].settings[dropped] = (struct setting){ 0 };
	return saves(adviser, cheaper) &&
	    job_passes_with(adviser->session, adviser->job, &request, cheaper);
}

static const char *
describe_saving(const struct adviser *adviser, const struct estimate *estimate)
{
	const double saved = 1 - cost_of(estimate) / adviser->cost;
	const struct charge *charge = &estimate->price.items[0];

	return text_format("would %s, to %s",
	    fabs(saved - 0.5) < 0.005 ? "halve it"
				      : text_format("cut it by %.0f%%", floor(saved * 100)),
	    units_describe(&adviser->session->config.units, charge->pool, charge->amount));
}

static struct dial
memory_dial(const struct job_part *part)
{
	const struct setting *given =
	    BLAME(part->component, FIELD_MEM_PER_CPU, FIELD_MEM_PER_GPU, FIELD_MEM);
	struct dial dial = { "mem",
		llround(tres_count(&part->counted, "mem") / tres_count(&part->counted, "node")), 0,
		true, given->place };

	if (given->number > 0 && !is_given(part->component, FIELD_MEM)) {
		dial.name =
		    is_given(part->component, FIELD_MEM_PER_CPU) ? "mem-per-cpu" : "mem-per-gpu";
		dial.amount = given->number;
	}
	dial.step = dial.amount > 8 * LARGE_STEP_MB ? LARGE_STEP_MB : SMALL_STEP_MB;
	return dial;
}

static const char *
spell(const struct dial *dial, int64_t amount)
{
	return text_format("--%s=%s", dial->name,
	    dial->is_memory ? size_format_mb(amount) : real_format((double)amount));
}

/* The most that costs as little as the least; half, where every step costs; 0 if none saves. */
static int64_t
best_amount(const struct adviser *adviser, const struct dial *dial)
{
	const struct estimate least = estimate_with_option(adviser, spell(dial, 1));
	int64_t free_steps = 0, costly_steps = divide_up(dial->amount, dial->step);

	if (!saves(adviser, &least))
		return 0;
	while (costly_steps - free_steps > 1) {
		const int64_t middle = (free_steps + costly_steps) / 2;
		const struct estimate estimate =
		    estimate_with_option(adviser, spell(dial, middle * dial->step));

		*(cost_of(&estimate) <= cost_of(&least) ? &free_steps : &costly_steps) = middle;
	}
	return free_steps > 0 ? free_steps * dial->step : divide_up(dial->amount, 2);
}

static bool
sets_price(const struct adviser *adviser, const char *tres)
{
	const struct price_term *largest = NULL;

	FOR_EACH (const struct price_term, term, &adviser->part->price.items[0].terms)
		if (largest == NULL || term->value > largest->value)
			largest = term;
	return largest != NULL && text_equal(largest->tres, tres);
}

static bool
memory_may_set_price(const struct adviser *adviser)
{
	const struct partition *partition = adviser->part->partition;

	return tres_count(&adviser->part->counted, "mem") > 0 &&
	    (sets_price(adviser, "mem") || !isnan(partition->tariff.node_share) ||
		partition_defaults(&adviser->session->cluster, partition).max_mem_per_cpu > 0);
}

/* "you pay for 4 cores and ask for 1", where cores are what the cheaper job pays for. */
static const char *
core_equivalent(const struct adviser *adviser, const struct job_part *cheaper)
{
	const double asked = tres_count(&cheaper->counted, "cpu");

	FOR_EACH (const struct price_term, term, &cheaper->price.items[0].terms)
		if (text_equal(term->tres, "cpu") &&
		    floor(term->value) == floor(price_rate(&cheaper->price)))
			return text_format(": you pay for %s cores and ask for %s",
			    real_format(
				round(10 * price_rate(&adviser->part->price) / term->weight) / 10),
			    real_format(asked));
	return "";
}

static void
advise_turning_down(const struct adviser *adviser, const struct dial *dial)
{
	const int64_t amount = best_amount(adviser, dial);

	if (amount == 0)
		return;
	const struct estimate cheaper = estimate_with_option(adviser, spell(dial, amount));
	const struct strings options = text_split(spell(dial, amount), "");

	if (is_sound(adviser, &options, FIELD_COUNT, &cheaper))
		findings_add(&adviser->job->findings,
		    dial->is_memory ? FINDING_LESS_MEMORY : FINDING_FEWER_CPUS, dial->place,
		    "%s%s; %s %s",
		    dial->is_memory ? "memory sets the price"
				    : "the CPUs set the price, not the GPUs",
		    dial->is_memory ? core_equivalent(adviser, &cheaper.items[0]) : "",
		    spell(dial, amount), describe_saving(adviser, &cheaper));
}

static void
advise_on_amounts(const struct adviser *adviser)
{
	const struct job_part *part = adviser->part;
	const struct setting *cpus = &part->component->settings[FIELD_CPUS_PER_TASK];

	if (memory_may_set_price(adviser)) {
		const struct dial memory = memory_dial(part);

		advise_turning_down(adviser, &memory);
	}
	if (cpus->number > 1 && tres_count(&part->counted, "gres/gpu") > 0 &&
	    part->partition->tariff.combine == COMBINE_MAX && sets_price(adviser, "cpu"))
		advise_turning_down(adviser,
		    &(struct dial){ "cpus-per-task", cpus->number, 1, false, cpus->place });
}

/* For an option that makes the job pay for CPUs that it leaves idle. */
static void
advise_dropping(const struct adviser *adviser, enum field field, const char *noun)
{
	const struct setting *setting = &adviser->part->component->settings[field];

	if (setting->spelling == NULL)
		return;
	struct request request = sbatch_vary(&adviser->job->request, &(struct strings){ 0 });

	request.items[0].settings[field] = (struct setting){ 0 };
	const struct estimate cheaper = estimate_with(adviser, &request);

	if (!is_sound(adviser, &(struct strings){ 0 }, field, &cheaper))
		return;
	const double paid = tres_count(&adviser->part->counted, "cpu"),
		     asked = tres_count(&cheaper.items[0].counted, "cpu");

	findings_add(&adviser->job->findings, FINDING_IDLE_CPUS, setting->place,
	    "%s; leaving out %s %s",
	    paid > asked ? text_format("you pay for %s %s and ask for %s", real_format(paid), noun,
			       real_format(asked))
			 : "you pay for all that is on the node",
	    setting->spelling, describe_saving(adviser, &cheaper));
}

static void
advise_on_gpu_type(const struct adviser *adviser)
{
	const struct job_part *part = adviser->part;
	const struct strings types = text_split(gpu_types_of(&part->cheapest), "+");

	if (types.count == 0 || text_equal(types.items[0], gpu_types_of(&part->allocation)))
		return;
	const struct strings options = options_for_gpu_type(part->component, types.items[0]);
	const struct request request = sbatch_vary(&adviser->job->request, &options);
	const struct estimate cheaper = estimate_with(adviser, &request);

	if (is_sound(adviser, &options, FIELD_COUNT, &cheaper))
		findings_add(&adviser->job->findings, FINDING_CHEAPER_GPU,
		    BLAME(part->component, FIELD_GPUS, FIELD_GPUS_PER_NODE, FIELD_GPUS_PER_TASK,
			FIELD_GRES)
			->place,
		    "the type of GPU sets the price; %s %s", strings_join(&options, " "),
		    describe_saving(adviser, &cheaper));
}

void
job_advise(const struct session *session, struct job *job)
{
	if (!job->estimate.priced || job->estimate.count > 1)
		return;
	const struct adviser adviser = { session, job, &job->estimate.items[0],
		price_amount(&job->estimate.price) };

	if (adviser.cost == 0 || !isfinite(adviser.cost))
		return;
	advise_on_amounts(&adviser);
	advise_dropping(&adviser, FIELD_EXCLUSIVE, "cores");
	advise_dropping(&adviser, FIELD_HINT, "threads");
	advise_dropping(&adviser, FIELD_THREADS_PER_CORE, "threads");
	advise_on_gpu_type(&adviser);
}
