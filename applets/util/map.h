/* A hash table from strings to pointers. It starts zeroed and grows in the current arena. */
#ifndef UTIL_MAP_H
#define UTIL_MAP_H

#include <stddef.h>

struct map {
	struct map_entry *entries;
	size_t count, capacity;
};

void *map_get(const struct map *, const char *key);
/* The key is not copied: it must last as long as the map. */
void map_put(struct map *, const char *key, void *value);
/* Good for telling texts apart, but no defence against a forger. */
size_t map_hash(const char *);

#endif
