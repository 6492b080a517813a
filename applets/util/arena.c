#include <bsd/stdlib.h>
#include <err.h>
#include <stdalign.h>
#include <stdint.h>
#include <string.h>

#include "util/arena.h"
#include "util/status.h"

/* With a block for each allocation, a sanitizer sees every overrun. */
#ifdef SANITIZED
#define BLOCK_SIZE 0
#else
#define BLOCK_SIZE (16 * 1024)
#endif
#define FIRST_CAPACITY 4

struct arena_block {
	struct arena_block *next;
	size_t size, used;
	alignas(max_align_t) char bytes[];
};

struct vector_room {
	struct vector_room *const *owner;
	uint32_t used, capacity;
	alignas(max_align_t) char items[];
};

static struct arena process_arena;
static _Thread_local struct arena *current = &process_arena;
/* A loop releases its arenas in every round, and the next round needs the same blocks again. */
static _Thread_local struct arena_block *spare_blocks[4];
static _Thread_local size_t spare_count;

void
out_of_memory(void)
{
	errx(STATUS_BAD_INPUT, "error: out of memory");
}

struct arena *
arena_enter(struct arena *arena)
{
	struct arena *previous = current;

	current = arena;
	return previous;
}

void
arena_release(struct arena *arena)
{
	while (arena->blocks != NULL) {
		struct arena_block *next = arena->blocks->next;

		if (BLOCK_SIZE > 0 && arena->blocks->size == BLOCK_SIZE &&
		    spare_count < COUNT_OF(spare_blocks))
			spare_blocks[spare_count++] = arena->blocks;
		else
			free(arena->blocks);
		arena->blocks = next;
	}
}

void
arena_free_spares(void)
{
	while (spare_count > 0)
		free(spare_blocks[--spare_count]);
}

static struct arena_block *
add_block(struct arena_block *block, size_t size)
{
	if (block == NULL)
		out_of_memory();
	block->next = current->blocks;
	block->size = block->used = size;
	current->blocks = block;
	return block;
}

/* calloc leaves fresh pages untouched, such as the unused half of a large vector. */
static void *
take_new_block(size_t bytes)
{
	if (bytes > SIZE_MAX / 2)
		out_of_memory();
	if (bytes > BLOCK_SIZE)
		return add_block(calloc(1, sizeof(struct arena_block) + bytes), bytes)->bytes;
	struct arena_block *block = add_block(
	    spare_count > 0 ? spare_blocks[--spare_count] : malloc(sizeof(*block) + BLOCK_SIZE),
	    BLOCK_SIZE);

	block->used = bytes;
	return block->bytes;
}

void *
allocate_bytes(size_t bytes)
{
	struct arena_block *block = current->blocks;

	if (block == NULL || bytes > BLOCK_SIZE)
		return take_new_block(bytes);
	const size_t start = (block->used + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);

	if (start + bytes > block->size)
		return take_new_block(bytes);
	block->used = start + bytes;
	return block->bytes + start;
}

void *
allocate(size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes))
		out_of_memory();
	void *room = allocate_bytes(bytes);

	return bytes > BLOCK_SIZE ? room : memset(room, 0, bytes);
}

/*
 * Only the vector that made the room may fill it, and only at its end. The second test catches a
 * copy that has come to stand at the first one's address.
 */
void *
vector_grow(void *items, size_t count, size_t size, struct vector_room **holder)
{
	struct vector_room *room = count > 0 ? *holder : NULL;

	if (room == NULL || room->owner != holder || room->used != count ||
	    count == room->capacity) {
		const size_t capacity = count < FIRST_CAPACITY ? FIRST_CAPACITY : 2 * count;

		if (capacity > UINT32_MAX)
			out_of_memory();
		*holder = room = allocate(1, sizeof(*room) + capacity * size);
		*room = (struct vector_room){ .owner = holder, .capacity = (uint32_t)capacity };
		if (count > 0)
			memcpy(room->items, items, count * size);
	}
	room->used = (uint32_t)count + 1;
	return room->items;
}

void
vector_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count > 1 && mergesort(items, count, size, compare) != 0)
		out_of_memory();
}
