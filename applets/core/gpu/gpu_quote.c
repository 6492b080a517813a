#include <inttypes.h>
#include <math.h>

#include "core/estimate/estimate.h"
#include "core/gpu/gpu_quote.h"
#include "core/values/size.h"
#include "util/escape.h"
#include "util/number.h"

struct quote {
	struct component job;
	struct gpu_quote quote;
	struct tres held;
	bool would_run;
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
one_gpu_job(const struct cluster *cluster, const char *type, const struct gpu_route *route,
    const struct reservation *reservation)
{
	const char *account =
	    reservation != NULL ? reservation_access(cluster, reservation).account : NULL;
	struct component job = { 0 };

	set_text(&job, FIELD_PARTITION, "--partition", route->partition->name);
	set_text(
	    &job, FIELD_ACCOUNT, "--account", account != NULL ? account : route->access.account);
	set_text(&job, FIELD_QOS, "--qos", route->access.qos);
	set_text(&job, FIELD_GRES, "--gres",
	    text_equal(type, UNTYPED_GPU) ? "gpu:1" : text_format("gpu:%s:1", type));
	return job;
}

static void
work_out_price(const struct cluster *cluster, struct quote *quote)
{
	struct component job = quote->job;
	struct findings findings = { 0 };

	/* No limit on time is lower, and the price of an hour does not depend on it. */
	job.settings[FIELD_TIME] = (struct setting){ .spelling = "--time=1", .number = 1 };
	const struct estimate estimate =
	    estimate_job(cluster, &(struct request){ .items = &job, .count = 1 }, &findings);

	quote->would_run = findings_count(&findings, LEVEL_ERROR) == 0;
	if (estimate.priced) {
		const struct charge *charge = &estimate.items[0].price.items[0];

		quote->quote.pool = charge->pool;
		quote->quote.hourly = charge->rate * charge->factor * 60;
		quote->held = allocation_total(&estimate.items[0].allocation);
	}
}

/* A job whose defaults would make it wait asks for its part of what is left. */
static void
fit_into_room(const struct cluster *cluster, struct quote *quote, const struct gpu_stock *stock)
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
		work_out_price(cluster, quote);
	}
	if (cluster->allocates_memory &&
	    tres_count(&quote->held, "mem") > (double)room->memory_mb) {
		quote->job.settings[FIELD_MEM] =
		    (struct setting){ .spelling = text_format("--mem=%s", size_format_mb(mb)),
			    .number = mb };
		work_out_price(cluster, quote);
	}
}

static bool
is_better(const struct quote *one, const struct quote *other)
{
	if (one->would_run != other->would_run)
		return one->would_run;
	return text_equal_nocase(one->quote.pool, other->quote.pool) &&
	    one->quote.hourly < other->quote.hourly;
}

static const char *
flags_of(const struct component *job, const struct reservation *reservation)
{
	struct strings flags = { 0 };

	for (enum field field = 0; field < FIELD_COUNT; field++)
		if (is_given(job, field))
			strings_add(&flags, job->settings[field].spelling);
	if (reservation != NULL)
		strings_add(
		    &flags, text_format("--reservation=%s", escape_shell(reservation->name)));
	return strings_join(&flags, " ");
}

struct gpu_quote
gpu_quote(const struct cluster *cluster, const struct gpu_type *type)
{
	const struct gpu_stock *stock = &type->stocks.items[type->best];
	const struct gpu_room *room = stock->room;
	struct quote best = { .quote.hourly = NAN };

	for (size_t i = 0; i < room->routes.count; i++) {
		const struct gpu_route *route = room->routes.items[i];
		struct quote quote = { .job = one_gpu_job(
					   cluster, type->name, route, room->reservation),
			.quote.hourly = NAN };

		/* A saved listing of nodes has no weights, but a config may give them. */
		if (cluster_is_complete(cluster) || route->partition->tariff.own_rate)
			work_out_price(cluster, &quote);
		if (cluster_is_complete(cluster) && stock->counts.free > 0)
			fit_into_room(cluster, &quote, stock);
		if (route->partition->name[0] != '\0')
			quote.quote.flags = flags_of(&quote.job, room->reservation);
		if (i == 0 || is_better(&quote, &best))
			best = quote;
	}
	return best.quote;
}
