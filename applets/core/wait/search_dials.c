/* The same job with less of one thing. */
#include <inttypes.h>

#include "core/values/duration.h"
#include "core/values/size.h"
#include "core/wait/search.h"
#include "util/number.h"

/* Memory is offered in steps of 1/64 of what was asked for, in round MiB. */
#define MEMORY_STEPS 64

/* An amount that can be turned down in steps, and its option up to the amount: "--ntasks=". */
struct dial {
	const char *option;
	int64_t amount, step;
	const char *(*spell)(int64_t);
	const char *follower;  /* an option that must stay in step with it, or NULL */
	int64_t follower_each; /* for each of the amount */
	int64_t least_steps;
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

	if (dial->follower != NULL)
		strings_add(&options,
		    text_format("%s%s", dial->follower, dial->spell(steps * dial->follower_each)));
	return options;
}

static bool
starts_at(const struct search *search, const struct dial *dial, int64_t steps)
{
	struct arena scratch = { 0 }, *lasting = arena_enter(&scratch);
	const struct strings options = set_dial(dial, steps);
	struct estimate estimate;
	const bool starts = search_would_start(search, &options, &estimate);

	arena_enter(lasting);
	arena_release(&scratch);
	return starts;
}

static struct candidate
turn_down(struct search *search, struct dial dial)
{
	int64_t good = most_of(1, dial.least_steps), bad = divide_up(dial.amount, dial.step);

	if (bad <= good || !starts_at(search, &dial, good))
		return (struct candidate){ 0 };
	while (bad - good > 1) {
		const int64_t middle = good + (bad - good) / 2;

		*(starts_at(search, &dial, middle) ? &good : &bad) = middle;
	}
	return search_consider(search, set_dial(&dial, good));
}

static void
turn_down_memory(struct search *search, const char *option, int64_t mb)
{
	int64_t step = 1;

	while (step * 2 * MEMORY_STEPS <= mb)
		step *= 2;
	turn_down(search, (struct dial){ option, mb, step, .spell = size_format_mb });
}

static void
turn_down_count(struct search *search, const char *option, int64_t count)
{
	turn_down(search, (struct dial){ option, count, 1, .spell = spell_count });
}

/* No time limit may be below --time-min, so further down the two go together. */
static struct candidate
turn_down_time(struct search *search)
{
	const int64_t least = number_or(search->request.items, FIELD_TIME_MIN, 0);
	const struct candidate shorter = turn_down(search,
	    (struct dial){ "--time=", least_of(search->part->minutes, INT32_MAX), 1,
		duration_format_minutes, .least_steps = least });

	if (shorter.options.count > 0)
		return shorter;
	return turn_down(search,
	    (struct dial){ "--time=", least_of(least, INT32_MAX), 1, duration_format_minutes,
		"--time-min=", .follower_each = 1 });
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
	const char *follower = is_product ? "--ntasks=" : NULL;

	/* With fewer tasks than nodes sbatch drops nodes, and an update does not. */
	if (!is_product)
		turn_down(search,
		    (struct dial){ "--ntasks=", tasks, 1, spell_count, .least_steps = nodes });
	turn_down(search,
	    (struct dial){
		"--ntasks-per-node=", on_node, 1, spell_count, follower, .follower_each = nodes });
	turn_down(search,
	    (struct dial){ "--nodes=", nodes, 1, spell_count, follower, .follower_each = on_node });
}

/* sbatch refuses two forms of one request, so each dial is the form that the job has. */
void
search_dials(struct search *search)
{
	const struct job_part *part = search->part;
	const struct component *component = search->request.items;
	const struct resolved_request *job = &part->resolved;
	const struct gres_want *want = job->wants;

	search->shorter = turn_down_time(search);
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
