/* Generic resources, as a node has them or a job asks for them: gpu:a100:4,scratch:100G. */
#ifndef CORE_VALUES_GRES_H
#define CORE_VALUES_GRES_H

#include <stdbool.h>
#include <stdint.h>

#include "util/arena.h"

struct gres {
	const char *name;
	const char *type; /* NULL for none, or for any */
	int64_t count;
	bool not_consumed;
	const char *indexes; /* of the devices in use, from (IDX:0,4-5); else NULL */
	const char *detail;  /* all that stood in brackets, or NULL */
};

struct gres_list {
	VECTOR(struct gres);
};

/* Adds what the text lists; a missing count is 1. Returns an error text that names the bad item. */
const char *gres_parse(const char *, struct gres_list *);
const char *gres_format(const struct gres_list *);
/* In these three, a NULL type stands for all types. */
bool gres_matches(const struct gres *, const char *name, const char *type);
int64_t gres_count(const struct gres_list *, const char *name, const char *type);
/* How many sockets those are bound to, as in gpu:4(S:0-1). 0 if any of them is not bound. */
int64_t gres_sockets(const struct gres_list *, const char *name, const char *type);

#endif
