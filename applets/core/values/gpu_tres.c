#include <math.h>

#include "core/values/gpu_tres.h"
#include "util/text.h"

static void
add_gpus(struct gres_list *gpus, const char *type, double count)
{
	if (count >= 1)
		*PUSH(gpus) = (struct gres){
			.name = "gpu", .type = type, .count = llround(fmin(count, INT32_MAX))
		};
}

struct gres_list
gpus_in_tres(const struct tres *tres)
{
	struct gres_list gpus = { 0 };
	double untyped = tres_count(tres, "gres/gpu");

	FOR_EACH (const struct tres_item, item, tres) {
		const char *type = text_after(item->name, "gres/gpu:");

		if (type != NULL) {
			add_gpus(&gpus, type, item->count);
			untyped -= item->count;
		}
	}
	add_gpus(&gpus, NULL, untyped);
	return gpus;
}
