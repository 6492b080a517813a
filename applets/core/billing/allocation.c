#include <math.h>

#include "core/billing/allocation.h"

struct tres
allocation_total(const struct allocation *allocation)
{
	struct tres total = { 0 };

	FOR_EACH (const struct node_use, use, allocation)
		tres_add_all(&total, &use->total, 1);
	tres_add_all(&total, &allocation->shared, 1);
	return total;
}

int64_t
allocation_nodes(const struct allocation *allocation)
{
	int64_t nodes = 0;

	FOR_EACH (const struct node_use, use, allocation)
		nodes += use->count;
	return nodes;
}

struct allocation
allocation_from_tres(const struct tres *tres, const struct node_kind *kind)
{
	struct allocation allocation = { 0 };
	struct node_use *use = PUSH(&allocation);

	use->kind = kind;
	use->count = llround(fmin(INT32_MAX, fmax(1, tres_count(tres, "node"))));
	FOR_EACH (const struct tres_item, item, tres) {
		const bool shared = text_equal_nocase(item->name, "billing") ||
		    text_after(item->name, "license/") != NULL;

		*PUSH(shared ? &allocation.shared : &use->total) = *item;
	}
	return allocation;
}
