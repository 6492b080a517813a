#include <math.h>

#include "core/estimate.h"
#include "core/quote.h"
#include "util/escape.h"

static void
set_text(struct component *component, enum field field, const char *option, const char *text)
{
	if (text != NULL)
		component->settings[field] =
		    (struct setting){ .spelling = text_format("%s=%s", option, escape_shell(text)),
			    .text = text };
}

static struct component
component_of(const struct quote_request *asked)
{
	struct component component = { 0 };

	set_text(&component, FIELD_PARTITION, "--partition", asked->partition->name);
	set_text(&component, FIELD_ACCOUNT, "--account", asked->access.account);
	set_text(&component, FIELD_QOS, "--qos", asked->access.qos);
	set_text(&component, FIELD_GRES, "--gres", asked->gres);
	return component;
}

struct quote
quote_job(const struct cluster *cluster, const struct quote_request *asked)
{
	struct component component = component_of(asked);
	struct findings findings = { 0 };
	struct quote quote = { .hourly = NAN };

	/* No limit on time is lower, and the price of an hour does not depend on it. */
	component.settings[FIELD_TIME] = (struct setting){ .spelling = "--time=1", .number = 1 };
	const struct estimate estimate =
	    estimate_job(cluster, &(struct request){ .items = &component, .count = 1 }, &findings);

	FOR_EACH (const struct finding, finding, &findings)
		if (finding->level == LEVEL_ERROR && quote.refusal == NULL)
			quote.refusal = finding->text;
	if (estimate.priced) {
		const struct charge *charge = &estimate.items[0].price.items[0];

		quote.pool = charge->pool;
		quote.hourly = charge->rate * charge->factor * 60;
	}
	return quote;
}

const char *
quote_flags(const struct quote_request *asked)
{
	const struct component component = component_of(asked);
	struct strings flags = { 0 };

	for (enum field field = 0; field < FIELD_COUNT; field++)
		if (is_given(&component, field))
			strings_add(&flags, component.settings[field].spelling);
	return strings_join(&flags, " ");
}

const char *
quote_one_gpu(const char *type)
{
	return type != NULL ? text_format("gpu:%s:1", type) : "gpu:1";
}
