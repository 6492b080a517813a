#include <stdint.h>
#include <string.h>

#include "util/arena.h"
#include "util/map.h"

struct map_entry {
	const char *key;
	void *value;
};

static uint64_t
mix(uint64_t state, uint64_t word)
{
	state = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15); /* 2^64 over the golden ratio */
	return state ^ state >> 32;
}

/* Eight bytes at a time. The last word may overlap the one before. */
size_t
map_hash(const char *key)
{
	const size_t length = strlen(key);
	uint64_t state = length, word = 0;

	if (length < sizeof(word)) {
		for (size_t i = 0; i < length; i++)
			word = word << 8 | (unsigned char)key[i];
	} else {
		for (size_t at = 0; at + sizeof(word) < length; at += sizeof(word)) {
			memcpy(&word, key + at, sizeof(word));
			state = mix(state, word);
		}
		memcpy(&word, key + length - sizeof(word), sizeof(word));
	}
	return (size_t)mix(mix(state, word), 0);
}

static struct map_entry *
slot_for(const struct map *map, const char *key)
{
	size_t slot = map_hash(key) & (map->capacity - 1);

	while (map->entries[slot].key != NULL && strcmp(map->entries[slot].key, key) != 0)
		slot = (slot + 1) & (map->capacity - 1);
	return &map->entries[slot];
}

void *
map_get(const struct map *map, const char *key)
{
	return map->count == 0 ? NULL : slot_for(map, key)->value;
}

static void
grow(struct map *map)
{
	const struct map old = *map;

	map->capacity = old.capacity == 0 ? 16 : 2 * old.capacity;
	map->entries = allocate(map->capacity, sizeof(*map->entries));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.entries[i].key != NULL)
			*slot_for(map, old.entries[i].key) = old.entries[i];
}

void
map_put(struct map *map, const char *key, void *value)
{
	if (4 * map->count >= 3 * map->capacity)
		grow(map);
	struct map_entry *entry = slot_for(map, key);

	map->count += entry->key == NULL;
	*entry = (struct map_entry){ key, value };
}
