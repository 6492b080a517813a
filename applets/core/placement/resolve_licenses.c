/* Licences: name[@server][:count], joined by commas, or by | where any one will do. */
#include <string.h>

#include "core/placement/resolved_request.h"
#include "util/number.h"

#define LICENSE_LIMIT 256

static void
check_supply(
    const struct resolved_request *job, const char *name, double count, struct findings *findings)
{
	const struct setting *cause = &job->component->settings[FIELD_LICENSES];
	const struct tres_item *supply = tres_find(&job->cluster->licenses, name);
	struct strings names = { 0 };

	if (!job->cluster->licenses_known)
		return;
	FOR_EACH (const struct tres_item, license, &job->cluster->licenses)
		strings_add(&names, license->name);
	if (supply == NULL ||
	    (!cluster_ignores_case(job->cluster) && !text_equal(supply->name, name)))
		refuse(findings, FINDING_NO_SUCH_LICENSE, cause, "there is no licence '%s'%s", name,
		    text_suggestion(name, &names));
	else if (count > supply->count)
		refuse(findings, FINDING_TOO_MANY_LICENSES, cause,
		    "the job asks for %s of licence %s, and there are %s", real_format(count), name,
		    real_format(supply->count));
}

static struct tres
costliest_of(const struct tres *choices, const struct tres *weights)
{
	struct tres_item *costliest = choices->items;

	FOR_EACH (struct tres_item, choice, choices)
		if (choice->count * tres_count(weights, choice->name) >
		    costliest->count * tres_count(weights, costliest->name))
			costliest = choice;
	return (struct tres){ .items = costliest, .count = costliest != NULL };
}

bool
resolve_licenses(struct resolved_request *job, struct findings *findings)
{
	const struct setting *cause = &job->component->settings[FIELD_LICENSES];
	const struct strings items = text_split(cause->text, ",;|");
	struct tres asked = { 0 };

	if (items.count > LICENSE_LIMIT)
		return refuse(
		    findings, FINDING_BAD_VALUE, cause, "the limit is %d licences", LICENSE_LIMIT);
	for (size_t i = 0; i < items.count; i++) {
		const char *item = items.items[i], *end = item + strcspn(item, ":=");
		int64_t count = 1;

		if (*end != '\0' && !number_parse(end + 1, INT32_MAX, &count))
			return refuse(findings, FINDING_BAD_VALUE, cause,
			    "'%s' is not LICENCE[:COUNT]", item);
		tres_add(
		    &asked, text_format("license/%.*s", (int)(end - item), item), (double)count);
	}
	FOR_EACH (const struct tres_item, license, &asked)
		check_supply(job, license->name + strlen("license/"), license->count, findings);
	if (items.count > 0 && strchr(cause->text, '|') != NULL)
		asked = costliest_of(&asked, &job->partition->tariff.weights);
	tres_add_all(&job->licenses, &asked, 1);
	return true;
}
