#include <inttypes.h>
#include <string.h>

#include "core/values/gres.h"
#include "core/values/ranges.h"
#include "core/values/size.h"
#include "util/number.h"
#include "util/text.h"

#define MOST_ITEMS 256

/* The end of an item: a comma outside brackets. */
static const char *
item_end(const char *text)
{
	for (bool inside = false; *text != '\0' && (inside || *text != ','); text++)
		inside = *text == '(' || (inside && *text != ')');
	return text;
}

/* Cuts a closing "(...)" off the item. "(null)" is a type, not a detail. */
static void
take_detail(char *item, struct gres *gres)
{
	char *open = strchr(item, '(');

	if (open != NULL && text_after(open, "(null)") != NULL)
		open = strchr(open + 1, '(');
	if (open == NULL || !text_ends_with(open, ")"))
		return;
	open[strlen(open) - 1] = '\0';
	*open = '\0';
	gres->detail = open + 1;
	gres->indexes =
	    text_equal(gres->detail, "IDX:N/A") ? NULL : text_after(gres->detail, "IDX:");
}

static bool
parse_item(char *item, struct gres *gres)
{
	*gres = (struct gres){ .count = 1 };
	take_detail(item, gres);
	/* Slurm prints a job's GRES as gres:gpu:1, gres/gpu:1 or gres/gpu=1, by version. */
	if (text_after(item, "gres:") != NULL || text_after(item, "gres/") != NULL)
		item += strlen("gres/");
	struct strings parts = text_split(item, ":=");

	if (parts.count == 0)
		return false;
	if (parts.count > 1 && size_parse_count(parts.items[parts.count - 1], &gres->count))
		parts.count--;
	gres->name = parts.items[0];
	for (size_t i = 1; i < parts.count; i++) {
		if (text_equal_nocase(parts.items[i], "no_consume"))
			gres->not_consumed = true;
		else if (gres->type != NULL)
			return false;
		else if (!text_equal(parts.items[i], "(null)"))
			gres->type = parts.items[i];
	}
	return true;
}

const char *
gres_parse(const char *text, struct gres_list *list)
{
	while (text != NULL && *text != '\0') {
		const char *end = item_end(text);
		const char *item = text_trim(text_copy_bytes(text, (size_t)(end - text)));
		struct gres gres;

		text = end + (*end == ',');
		if (*item == '\0' || text_equal(item, "(null)") || text_equal(item, "N/A"))
			continue;
		if (!parse_item(text_copy(item), &gres))
			return text_format("'%s' is not NAME[:TYPE][:COUNT]", item);
		if (list->count == MOST_ITEMS)
			return text_format("it lists more than %d resources", MOST_ITEMS);
		*PUSH(list) = gres;
	}
	return NULL;
}

static const char *
sockets_of(const struct gres *gres)
{
	return gres->detail != NULL ? text_after(gres->detail, "S:") : NULL;
}

const char *
gres_format(const struct gres_list *list)
{
	struct strbuf text = { 0 };

	FOR_EACH (const struct gres, gres, list) {
		strbuf_separate(&text, ",");
		strbuf_format(&text, "%s%s%s%s:%" PRId64, gres->name, gres->type != NULL ? ":" : "",
		    gres->type != NULL ? gres->type : "", gres->not_consumed ? ":no_consume" : "",
		    gres->count);
		if (sockets_of(gres) != NULL)
			strbuf_format(&text, "(%s)", gres->detail);
	}
	return strbuf_finish(&text);
}

bool
gres_matches(const struct gres *gres, const char *name, const char *type)
{
	return text_equal_nocase(gres->name, name) &&
	    (type == NULL || text_equal_nocase(gres->type, type));
}

int64_t
gres_count(const struct gres_list *list, const char *name, const char *type)
{
	int64_t count = 0;

	FOR_EACH (const struct gres, gres, list)
		if (gres_matches(gres, name, type))
			count = saturating_add(count, gres->count);
	return count;
}

int64_t
gres_sockets(const struct gres_list *list, const char *name, const char *type)
{
	int64_t count = 0;

	FOR_EACH (const struct gres, gres, list) {
		struct ranges sockets;

		if (!gres_matches(gres, name, type))
			continue;
		if (!ranges_parse(sockets_of(gres), &sockets))
			return 0;
		FOR_EACH (const struct range, range, &sockets)
			count += range->last - range->first + 1;
	}
	return count;
}
