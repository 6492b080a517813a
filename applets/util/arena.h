/*
 * Memory that is given back all at once. Whatever a function returns lives in the current arena,
 * which is at first one that lasts as long as the process. A loop over many files or jobs enters an
 * arena of its own and releases it after each round. Running out of memory ends the program.
 */
#ifndef UTIL_ARENA_H
#define UTIL_ARENA_H

#include <stddef.h>

struct arena {
	struct arena_block *blocks;
};

/* Makes an arena current. Returns the one that was, to be entered again afterwards. */
struct arena *arena_enter(struct arena *);
/* Frees all that the arena holds. It can be used again. */
void arena_release(struct arena *);
/* For a thread that ends. Each has a current arena of its own, and keeps a few blocks for reuse. */
void arena_free_spares(void);

/* Zeroed room for count items, in the current arena. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);
/* Likewise, but not zeroed. */
__attribute__((returns_nonnull)) void *allocate_bytes(size_t);
_Noreturn void out_of_memory(void);

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/*
 * The members of a growing array. Growth moves the items into the arena that is current then.
 * A copy shares its items with the original until it is pushed to, when it gets its own.
 */
#define VECTOR(type) \
	type *items; \
	size_t count; \
	struct vector_room *room

/* Adds a zeroed item and gives its address, which holds until the next PUSH. */
#define PUSH(vector) \
	((vector)->items = vector_grow( \
	     (vector)->items, (vector)->count, sizeof(*(vector)->items), &(vector)->room), \
	    &(vector)->items[(vector)->count++])

#define FOR_EACH(type, item, vector) \
	for (type *item = (vector)->items; \
	     item != NULL && item < (vector)->items + (vector)->count; item++)

/* Items that compare equal keep their order. */
#define SORT(vector, compare) \
	vector_sort((vector)->items, (vector)->count, sizeof(*(vector)->items), compare)

struct vector_room;
__attribute__((returns_nonnull)) void *vector_grow(
    void *items, size_t count, size_t size, struct vector_room **);
void vector_sort(
    void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#endif
