/* --explain: the request, the allocation and the price, each with where it comes from. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/values/hostlist.h"
#include "core/values/size.h"
#include "job_estimate/job.h"
#include "util/escape.h"
#include "util/number.h"

#define LONGEST_HOST_LIST 40

static const struct column columns[] = {
	{ .key = "label", .role = ROLE_ID },
	{ .key = "value", .need = NEED_ALWAYS, .role = ROLE_PROSE },
	{ .key = "source", .need = NEED_ALWAYS, .role = ROLE_PROSE },
};

static void
add_row(struct table *table, const char *label, const char *value, const char *source)
{
	table_add(table,
	    (struct cell[]){ { .text = text_format("  %s", label) }, { .text = value },
		{ .text = source, .colour = COLOUR_DIM } });
}

static void
begin_section(struct table *table, const char *title)
{
	printf("\n%s\n", terminal_paint(stdout, COLOUR_BOLD, title));
	table_init(table, columns, COUNT_OF(columns), &(struct table_style){ .no_header = true });
}

static bool
was_asked(const struct job *job, const struct setting *setting)
{
	FOR_EACH (const struct component, component, &job->asked)
		for (enum field field = 0; field < FIELD_COUNT; field++)
			if (component->settings[field].spelling == setting->spelling)
				return true;
	return false;
}

static const char *
origin_of(const struct job *job, const struct setting *setting)
{
	if (setting->variable != NULL)
		return setting->variable;
	if (setting->place.line > 0)
		return text_format("%s:%d", setting->place.file, setting->place.line);
	if (setting->place.file != NULL)
		return "the translation from PBS";
	if (job->basis == BASIS_PROBE && !was_asked(job, setting))
		return "the probe";
	return job->queued_id != NULL ? text_format("job %s", job->queued_id) : "the command line";
}

static void
explain_request(const struct job *job, const struct job_part *part, const char *title)
{
	struct strings shown = { 0 };
	struct table table;

	begin_section(&table, title);
	for (enum field field = 0; field < FIELD_COUNT; field++) {
		const struct setting *setting = &part->component->settings[field];

		if (setting->spelling == NULL || field == FIELD_WRAP || field == FIELD_IGNORE_PBS ||
		    field_names_log(field) || strings_have(&shown, setting->spelling))
			continue;
		strings_add(&shown, setting->spelling);
		add_row(&table, shown.count == 1 ? "given" : "", setting->spelling,
		    origin_of(job, setting));
	}
	FOR_EACH (const struct assumption, assumption, &part->assumptions)
		add_row(&table, assumption->what, assumption->value, assumption->source);
	table_finish(&table);
}

static const char *
describe_kind(const struct node_kind *kind)
{
	const char *hosts = hostlist_compress(&kind->hosts);

	return text_format("like %s: %" PRId64 " CPUs, %s%s%s",
	    *hosts != '\0' && strlen(hosts) <= LONGEST_HOST_LIST ? hosts : kind->name, kind->cpus,
	    size_format_mb(kind->memory_mb), kind->gres.count > 0 ? ", " : "",
	    gres_format(&kind->gres));
}

static const char *
describe_share(const struct node_use *use)
{
	struct tres each = { 0 };

	FOR_EACH (const struct tres_item, item, &use->total)
		if (!text_equal(item->name, "node"))
			tres_set(&each, item->name, item->count / (double)use->count);
	return tres_format(&each);
}

static void
explain_allocation(const struct job_part *part)
{
	const struct allocation *allocation = &part->allocation;
	int64_t alike = 0;
	struct table table;

	begin_section(&table, "Allocation");
	FOR_EACH (const struct node_use, use, allocation) {
		alike += use->count;
		if (use + 1 < allocation->items + allocation->count && use[1].kind == use->kind &&
		    text_equal(describe_share(use + 1), describe_share(use)))
			continue;
		add_row(&table,
		    text_format("%" PRId64 " node%s", alike, alike > 1 ? "s, each" : ""),
		    describe_share(use), describe_kind(use->kind));
		alike = 0;
	}
	if (part->allocation.shared.count > 0)
		add_row(&table, "also", tres_format(&part->allocation.shared), "");
	table_finish(&table);
}

static const char *
show_real(double number)
{
	return terminal_number(real_format(number));
}

static void
explain_term(struct table *table, const struct price_term *term, bool sets_price)
{
	const double scale = tres_is_size(term->tres) ? KIB : 1;
	const char *part_in_price = term->counted ? "is added" : "";

	add_row(table, term->tres,
	    text_format("%s%s x %s = %s", show_real(term->count / scale), scale > 1 ? " GiB" : "",
		show_real(term->weight * scale), show_real(term->value)),
	    sets_price ? "sets the price" : part_in_price);
}

static const char *
describe_rule(const struct tariff *tariff)
{
	static const char *const combinations[] = { [COMBINE_SUM] = "the sum",
		[COMBINE_MAX] = "the largest term",
		[COMBINE_MAX_PLUS_GRES] = "the largest term, plus each GRES" };
	static const char *const roundings[] = { [ROUND_NONE] = "",
		[ROUND_DOWN] = ", rounded down",
		[ROUND_UP] = ", rounded up",
		[ROUND_NEAREST] = ", rounded" };

	return text_format("%s%s%s",
	    tariff->weights.count > 0 ? combinations[tariff->combine]
				      : "no weights are set, so a CPU counts 1",
	    isnan(tariff->node_share) ? "" : ", on the job's share of each node",
	    roundings[tariff->round_rate]);
}

static void
explain_charge(const struct session *session, const struct job *job, const struct job_part *part,
    const struct charge *charge)
{
	const struct unit unit = unit_for_pool(&session->config.units, charge->pool);
	const double tasks = (double)job->estimate.array_tasks;
	const struct price_term *largest = NULL;
	struct table table;

	begin_section(&table,
	    text_equal(charge->pool, DEFAULT_POOL)
		? "Price"
		: text_format("Price in %s", escape_terminal(charge->pool)));
	FOR_EACH (const struct price_term, term, &charge->terms)
		if (term->counted && (largest == NULL || term->value > largest->value))
			largest = term;
	FOR_EACH (const struct price_term, term, &charge->terms)
		explain_term(&table, term, term == largest);
	add_row(&table, "billing", text_format("%s a minute", show_real(charge->rate)),
	    describe_rule(&part->partition->tariff));
	add_row(&table, "time",
	    isinf(charge->minutes) ? "no limit"
				   : text_format("x %s minutes", show_real(charge->minutes)),
	    charge->minutes > (double)part->minutes && part->minutes != UNLIMITED
		? "the least that is charged"
		: "the time limit");
	if (charge->factor != 1)
		add_row(&table, "factor", text_format("x %s", show_real(charge->factor)),
		    part->qos != NULL && part->qos->rule.factor == charge->factor
			? text_format("QOS %s", part->qos->name)
			: "the partition's, and the QOS's");
	if (charge->raised_to_minimum)
		add_row(&table, "minimum", text_format("raised to %s", show_real(charge->amount)),
		    "the least charge for a job");
	if (tasks > 1)
		add_row(&table, "array", text_format("x %s tasks", show_real(tasks)), "");
	if (unit.size != 1)
		add_row(&table, "unit", text_format("/ %s", show_real(unit.size)),
		    text_format("%s in one of %s", BASE_UNIT, unit.name));
	const char *cost =
	    units_describe(&session->config.units, charge->pool, charge->amount * tasks);
	const size_t digits = strcspn(cost, " ");

	add_row(&table, "cost",
	    isinf(charge->amount)
		? "unlimited"
		: text_format(
		      "%s%s", terminal_number(text_copy_bytes(cost, digits)), cost + digits),
	    "");
	table_finish(&table);
}

static void
explain_basis(const struct job *job)
{
	static const char *const meanings[] = {
		[BASIS_MODEL] = "Slurm's rules and the cluster's settings",
		[BASIS_TEST_ONLY] = "Slurm was asked, and tells the partition and the CPUs",
		[BASIS_PROBE] = "the job was submitted held, read back, and cancelled",
		[BASIS_QUEUE] = "the job as Slurm has it in the queue",
	};
	struct table table;

	begin_section(&table, "Basis");
	add_row(&table, "rests on", basis_name(job->basis), meanings[job->basis]);
	FOR_EACH (const struct change, change, &job->changes)
		add_row(&table, change == job->changes.items ? "changed" : "", change->text,
		    FROM_PLUGIN);
	table_finish(&table);
}

void
job_explain(const struct session *session, const struct job *job)
{
	/* A site file has nothing but the model. */
	if (job->plain && cluster_is_from_slurm(&session->cluster))
		explain_basis(job);
	for (size_t i = 0; i < job->estimate.count; i++) {
		const struct job_part *part = &job->estimate.items[i];

		explain_request(job, part,
		    job->estimate.count > 1 ? text_format("Request of component %zu", i)
					    : "Request");
		if (!part->placed)
			continue;
		explain_allocation(part);
		FOR_EACH (const struct charge, charge, &part->price)
			explain_charge(session, job, part, charge);
	}
}
