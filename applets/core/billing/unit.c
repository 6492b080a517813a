#include <string.h>

#include "core/billing/unit.h"
#include "core/values/tariff.h"
#include "util/number.h"

void
units_init(struct units *units)
{
	*units = (struct units){ 0 };
	*PUSH(units) = (struct unit){ .name = BASE_UNIT, .size = 1 };
	*PUSH(units) = (struct unit){ .name = "billing-hours", .size = 60 };
}

struct unit *
units_find(const struct units *units, const char *name)
{
	FOR_EACH (struct unit, unit, units)
		if (text_equal_nocase(unit->name, name))
			return unit;
	return NULL;
}

struct strings
units_names(const struct units *units)
{
	struct strings names = { 0 };

	FOR_EACH (const struct unit, unit, units)
		strings_add(&names, unit->name);
	return names;
}

static bool
counts_a_resource(const char *pool)
{
	return strchr(pool, '/') != NULL ||
	    text_list_has("cpu,mem,node,energy,vmem,pages," WALL_POOL, pool);
}

static bool
expresses(const struct units *units, const struct unit *unit, const char *pool)
{
	if (unit == NULL)
		return false;
	if (unit->pool != NULL)
		return text_equal_nocase(unit->pool, pool);
	/* Pools do not convert, so a price that names none is for the site's main pool alone. */
	if (unit->per != NULL)
		return text_equal_nocase(pool, DEFAULT_POOL) ||
		    text_equal_nocase(pool, units->main_pool);
	return !counts_a_resource(pool);
}

struct unit
unit_for_pool(const struct units *units, const char *pool)
{
	const struct unit *usual = units_find(units, units->site_default);

	/* Several may share a name: one currency, with a price for each pool. */
	FOR_EACH (const struct unit, chosen, units) {
		if (text_equal_nocase(chosen->name, units->chosen) &&
		    expresses(units, chosen, pool)) {
			struct unit unit = *chosen;

			unit.name = unit.lost_capitals ? units->chosen : unit.name;
			return unit;
		}
	}
	if (usual != NULL && text_equal_nocase(usual->pool, pool))
		return *usual;
	FOR_EACH (const struct unit, unit, units)
		if (text_equal_nocase(unit->pool, pool))
			return *unit;
	if (expresses(units, usual, pool))
		return *usual;
	if (!counts_a_resource(pool))
		return units->items[0];
	const char *resource = text_after(pool, "gres/");

	return (struct unit){ .name = text_format("%s-minutes", resource != NULL ? resource : pool),
		.size = 1,
		.pool = pool };
}

const char *
units_describe(const struct units *units, const char *pool, double amount)
{
	const struct unit unit = unit_for_pool(units, pool);

	return text_format("%s %s", real_format(amount / unit.size), unit.name);
}
