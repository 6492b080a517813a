#include "core/cluster/node.h"
#include "util/number.h"
#include "util/text.h"

static const char *
find_outage(const char *text, const struct strings *words, bool asleep)
{
	static const char working[] = "IDLE,MIXED,ALLOCATED,COMPLETING,RESERVED,PLANNED";
	static const char halting[] = "DRAIN,FAIL,MAINTENANCE,MAINT,INVALID_REG,REBOOT_ISSUED,"
				      "POWERING_DOWN,BLOCKED,DYNAMIC_FUTURE";

	for (size_t i = 0; i < words->count; i++)
		if (i == 0 ? !text_list_has(working, words->items[i])
			   : text_list_has(halting, words->items[i]))
			return text_lower(words->items[i]);
	/* A node that is switched off has no reason to answer. */
	if (!asleep && (strings_have(words, "NOT_RESPONDING") || strchr(text, '*') != NULL))
		return "not responding";
	if (strchr(text, '$') != NULL)
		return "maintenance";
	return strchr(text, '%') != NULL ? "powering_down" : NULL;
}

/* A state is a base and flags, joined by +. Before 21.08, some flags were marks such as * and ~. */
struct node_state
node_state_read(const char *text)
{
	const struct strings words = text_split(text, "+*~#!%$@^-");
	const bool asleep = strings_have(&words, "POWERED_DOWN") || strings_have(&words, "POWER") ||
	    strings_have(&words, "POWERING_UP") || strpbrk(text, "~#") != NULL;

	return (struct node_state){ .text = text_lower(text),
		.outage = find_outage(text, &words, asleep),
		.reserved = strings_have(&words, "RESERVED"),
		.planned = strings_have(&words, "PLANNED"),
		.asleep = asleep };
}

const char *
node_outage(const struct node *node)
{
	if (node->state->outage == NULL || node->reason == NULL)
		return node->state->outage;
	return text_format("%s: %s", node->state->outage, node->reason);
}

static struct gres *
find_gres(const struct gres_list *list, const struct gres *like)
{
	FOR_EACH (struct gres, gres, list)
		if (text_equal_nocase(gres->name, like->name) &&
		    text_equal_nocase(gres->type, like->type))
			return gres;
	return NULL;
}

/* Returns how many could not be taken. */
static int64_t
take(struct gres *from, int64_t count)
{
	const int64_t taken = from->not_consumed ? 0 : least_of(from->count, count);

	from->count -= taken;
	return count - taken;
}

struct gres_list
gres_without(const struct gres_list *list, const struct gres_list *taken)
{
	struct gres_list left = { 0 };

	/* A type may be listed once for each socket. */
	FOR_EACH (const struct gres, gres, list) {
		struct gres *same = find_gres(&left, gres);

		if (same != NULL)
			same->count = saturating_add(same->count, gres->count);
		else
			*PUSH(&left) = *gres;
	}
	FOR_EACH (const struct gres, gres, taken)
		if (find_gres(&left, gres) != NULL)
			take(find_gres(&left, gres), gres->count);
	FOR_EACH (const struct gres, gres, taken) {
		int64_t loose = find_gres(&left, gres) == NULL ? gres->count : 0;

		FOR_EACH (struct gres, from, &left)
			if (text_equal_nocase(from->name, gres->name))
				loose = take(from, loose);
	}
	return left;
}
