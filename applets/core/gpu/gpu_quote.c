#include <inttypes.h>
#include <math.h>

#include "core/gpu/gpu_quote.h"
#include "core/values/size.h"
#include "util/escape.h"
#include "util/number.h"

struct quote {
	struct component job;
	struct gpu_quote quote;
	struct tres held;
};

static void
set_text(struct component *job, enum field field, const char *option, const char *text)
{
	if (text != NULL)
		job->settings[field] =
		    (struct setting){ .spelling = text_format("%s=%s", option, escape_shell(text)),
			    .text = text };
}

static struct component
gpu_job(const struct cluster *cluster, const char *type, int64_t count,
    const struct gpu_route *route, const struct reservation *reservation)
{
	const struct access own =
	    reservation != NULL ? reservation_access(cluster, reservation) : (struct access){ 0 };
	const bool is_typed = type != NULL && !text_equal(type, UNTYPED_GPU);
	struct component job = { 0 };

	set_text(&job, FIELD_PARTITION, "--partition",
	    *route->partition->name != '\0' ? route->partition->name : NULL);
	set_text(&job, FIELD_ACCOUNT, "--account",
	    own.account != NULL ? own.account : route->access.account);
	set_text(&job, FIELD_QOS, "--qos", own.qos != NULL ? own.qos : route->access.qos);
	set_text(&job, FIELD_RESERVATION, "--reservation",
	    reservation != NULL ? reservation->name : NULL);
	set_text(&job, FIELD_GRES, "--gres",
	    text_format("gpu:%s%s%" PRId64, is_typed ? type : "", is_typed ? ":" : "", count));
	return job;
}

/* No limit on time is lower, and the price of an hour does not depend on it. */
static struct request
shortest(const struct component *job)
{
	struct request request = { 0 };

	*PUSH(&request) = *job;
	request.items[0].settings[FIELD_TIME] =
	    (struct setting){ .spelling = "--time=1", .number = 1 };
	return request;
}

static void
work_out_price(const struct cluster *cluster, const struct units *units, struct quote *quote)
{
	const struct request request = shortest(&quote->job);
	struct estimate estimate;
	const bool runs = job_check(cluster, units, &request, &estimate, &(struct findings){ 0 });

	quote->quote.refusal = runs ? NULL : estimate.obstacles.items[0].text;
	if (estimate.priced) {
		const struct charge *charge = &estimate.items[0].price.items[0];

		quote->quote.pool = charge->pool;
		quote->quote.hourly = charge->rate * charge->factor * 60;
		quote->held = allocation_total(&estimate.items[0].allocation);
	}
}

/* A job whose defaults would make it wait asks for its part of what is left. */
static void
fit_into_room(const struct cluster *cluster, const struct units *units, struct quote *quote,
    const struct gpu_stock *stock)
{
	const struct gpu_room *room = stock->room;
	const int64_t threads = room->node->kind->threads_per_core;
	const int64_t cpus = most_of(1, room->open_cpus / threads / stock->counts.free * threads);
	const int64_t share_mb = room->memory_mb / stock->counts.free;
	const int64_t mb = share_mb > 1024 ? share_mb - share_mb % 1024 : share_mb;

	if (tres_count(&quote->held, "cpu") > (double)room->open_cpus) {
		quote->job.settings[FIELD_CPUS_PER_TASK] =
		    (struct setting){ .spelling = text_format("--cpus-per-task=%" PRId64, cpus),
			    .number = cpus };
		work_out_price(cluster, units, quote);
	}
	if (cluster->allocates_memory &&
	    tres_count(&quote->held, "mem") > (double)room->memory_mb) {
		quote->job.settings[FIELD_MEM] =
		    (struct setting){ .spelling = text_format("--mem=%s", size_format_mb(mb)),
			    .number = mb };
		work_out_price(cluster, units, quote);
	}
}

static bool
is_better(const struct quote *one, const struct quote *other)
{
	if ((one->quote.refusal == NULL) != (other->quote.refusal == NULL))
		return one->quote.refusal == NULL;
	return text_equal_nocase(one->quote.pool, other->quote.pool) &&
	    one->quote.hourly < other->quote.hourly;
}

static const char *
flags_of(const struct component *job)
{
	struct strings flags = { 0 };

	for (enum field field = 0; field < FIELD_COUNT; field++)
		if (is_given(job, field) && field != FIELD_RESERVATION)
			strings_add(&flags, job->settings[field].spelling);
	if (is_given(job, FIELD_RESERVATION))
		strings_add(&flags, job->settings[FIELD_RESERVATION].spelling);
	return strings_join(&flags, " ");
}

struct gpu_quote
gpu_quote(const struct cluster *cluster, const struct units *units, const struct gpu_type *type)
{
	const struct gpu_stock *stock = &type->stocks.items[type->best];
	const struct gpu_room *room = stock->room;
	struct quote best = { .quote.hourly = NAN };

	for (size_t i = 0; i < room->routes.count; i++) {
		const struct gpu_route *route = room->routes.items[i];
		struct quote quote = { .job = gpu_job(
					   cluster, type->name, 1, route, room->reservation),
			.quote.hourly = NAN };

		/* A saved listing of nodes has no weights, but a config may give them. */
		if (cluster_is_complete(cluster) || route->partition->tariff.own_rate)
			work_out_price(cluster, units, &quote);
		if (cluster_is_complete(cluster) && stock->counts.free > 0)
			fit_into_room(cluster, units, &quote, stock);
		if (route->partition->name[0] != '\0' && quote.quote.refusal == NULL)
			quote.quote.flags = flags_of(&quote.job);
		if (i == 0 || is_better(&quote, &best))
			best = quote;
	}
	return best.quote;
}

static const char *
obstacle_for(
    const struct outlook *outlook, const struct partition *partition, const struct component *job)
{
	const struct job_defaults defaults = partition_defaults(outlook->cluster, partition);
	const struct request request = shortest(job);
	struct estimate estimate;

	/* A saved listing does not tell the default memory, which is then not held against it. */
	if (!cluster_is_complete(outlook->cluster) &&
	    most_of(defaults.mem_per_gpu, most_of(defaults.mem_per_cpu, defaults.mem_per_node)) ==
		UNSET)
		request.items[0].settings[FIELD_MEM] =
		    (struct setting){ .spelling = "--mem=1", .number = 1 };
	job_check(outlook->cluster, outlook->units, &request, &estimate, &(struct findings){ 0 });
	const struct wait wait =
	    wait_forecast(outlook, &(struct waiter){ .request = &request, .estimate = &estimate });

	return wait.summary == NULL
	    ? NULL
	    : text_format("a job with %s would not start now: %s", flags_of(job), wait.summary);
}

const char *
gpu_need_obstacle(
    const struct outlook *outlook, const struct gpu_census *census, const char *type, int64_t count)
{
	const char *first = NULL;
	struct map tried = { 0 };

	for (size_t i = 0; i < census->count; i++) {
		FOR_EACH (const struct gpu_stock, stock, &census->items[i]->stocks) {
			const struct gpu_room *room = stock->room;

			for (size_t j = 0; gpu_stock_free(census->items[i], stock, type) >= count &&
			     j < room->routes.count;
			     j++) {
				const struct gpu_route *route = room->routes.items[j];
				const char *way = text_format("%s %s", route->partition->name,
				    room->reservation != NULL ? room->reservation->name : "");

				if (map_get(&tried, way) != NULL)
					continue;
				map_put(&tried, way, &tried);
				const struct component job = gpu_job(outlook->cluster,
				    type != NULL ? census->items[i]->name : NULL, count, route,
				    room->reservation);
				const char *obstacle =
				    obstacle_for(outlook, route->partition, &job);

				if (obstacle == NULL)
					return NULL;
				first = first != NULL ? first : obstacle;
			}
		}
	}
	return first;
}
