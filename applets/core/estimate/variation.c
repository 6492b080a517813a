#include <inttypes.h>

#include "core/estimate/variation.h"
#include "util/escape.h"

static const char *
retyped(const char *text, const char *prefix, const char *type, bool *has_gpu)
{
	struct strings items = text_split(text, ",");

	for (size_t i = 0; i < items.count; i++) {
		const char *family = text_after(items.items[i], "gres/") != NULL ? "gres/" : "";
		const char *before_count = *family != '\0' ? "=" : ":";
		struct gres_list list = { 0 };

		if (gres_parse(text_format("%s%s", prefix, items.items[i]), &list) != NULL ||
		    list.count != 1 || !text_equal_nocase(list.items[0].name, "gpu") ||
		    list.items[0].count == 0)
			continue;
		struct strings parts = text_split(*prefix == '\0' ? "gpu" : NULL, "");

		if (!text_equal(type, ANY_GPU_TYPE))
			strings_add(&parts, type);
		items.items[i] = text_format("%s%s%s%" PRId64, family, strings_join(&parts, ":"),
		    parts.count > 0 ? before_count : "", list.items[0].count);
		*has_gpu = true;
	}
	return strings_join(&items, ",");
}

struct strings
options_for_gpu_type(const struct component *component, const char *type)
{
	static const struct {
		enum field field;
		const char *option, *prefix;
	} fields[] = {
		{ FIELD_GRES, "gres", "" },
		{ FIELD_TRES_PER_TASK, "tres-per-task", "" },
		{ FIELD_GPUS, "gpus", "gpu:" },
		{ FIELD_GPUS_PER_NODE, "gpus-per-node", "gpu:" },
		{ FIELD_GPUS_PER_SOCKET, "gpus-per-socket", "gpu:" },
		{ FIELD_GPUS_PER_TASK, "gpus-per-task", "gpu:" },
	};
	struct strings options = { 0 };

	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		bool has_gpu = false;
		const char *value =
		    retyped(text_of(component, fields[i].field), fields[i].prefix, type, &has_gpu);

		if (has_gpu)
			strings_add(&options, text_format("--%s=%s", fields[i].option, value));
	}
	return options;
}

const char *
gpu_types_of(const struct allocation *allocation)
{
	const struct tres total = allocation_total(allocation);
	struct strings types = { 0 };

	FOR_EACH (const struct tres_item, item, &total)
		if (text_after(item->name, "gres/gpu:") != NULL)
			strings_add(&types, text_after(item->name, "gres/gpu:"));
	strings_sort(&types);
	return strings_join(&types, "+");
}

struct strings
gpu_types_in(const struct partition *partition)
{
	struct strings types = { 0 };

	for (size_t i = 0; i < partition->kinds.count; i++)
		FOR_EACH (const struct gres, gres, &partition->kinds.items[i]->gres)
			if (text_equal_nocase(gres->name, "gpu") && gres->type != NULL)
				strings_add_unique(&types, gres->type);
	return types;
}

struct strings
qos_open_in(const struct cluster *cluster, const struct partition *partition, const char *account)
{
	const struct association *association =
	    accounts_find_association(&cluster->accounts, account, partition->name);
	const bool restricted = association != NULL && association->qos.count > 0;
	struct strings names = { 0 };

	FOR_EACH (const struct qos, qos, &cluster->accounts.qos)
		if ((!restricted || strings_have(&association->qos, qos->name)) &&
		    partition_refusal(cluster, partition, NULL, qos->name) == NULL)
			strings_add(&names, qos->name);
	return names;
}

const char *
options_as_flags(const struct strings *options)
{
	struct strings words = { 0 };

	for (size_t i = 0; i < options->count; i++)
		strings_add(&words, escape_shell(options->items[i]));
	return strings_join(&words, " ");
}
