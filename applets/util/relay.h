/*
 * Lets a second thread make items while the caller uses them, in their order. Where no thread is to
 * be had, as under a limit on processes, the two take turns.
 *
 * The maker has arenas of its own. It must share nothing else that changes, and must not print.
 */
#ifndef UTIL_RELAY_H
#define UTIL_RELAY_H

#include "util/arena.h"

struct relay;

struct relay_work {
	size_t item_size;
	/* Returns an error text or NULL. It must end with relay_drain. */
	const char *(*make)(struct relay *, void *context);
	/* The item is gone after the call. The current arena is that of relay_run's caller. */
	void (*use)(const void *item, void *context);
	void *context;
};

/* Returns what the maker did, once every item has been used. */
const char *relay_run(const struct relay_work *);

/* The rest are for the maker. */

/* Room for the next item. */
void *relay_item(struct relay *);
/*
 * Passes that item on. What it points to is in the arena, which the relay empties when it sees fit.
 * `bytes` is about how much that is.
 */
void relay_pass(struct relay *, struct arena *, size_t bytes);
/* Empties the arena, and waits until every item has been used. */
void relay_drain(struct relay *, struct arena *);

#endif
