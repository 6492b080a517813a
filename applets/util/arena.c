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

static struct arena process_arena;
static struct arena *current = &process_arena;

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

		free(arena->blocks);
		arena->blocks = next;
	}
}

void *
allocate(size_t count, size_t size)
{
	struct arena_block *block = current->blocks;
	size_t bytes, start = 0;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
		out_of_memory();
	if (block != NULL)
		start = (block->used + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
	if (block == NULL || start + bytes > block->size) {
		const size_t room = bytes > BLOCK_SIZE ? bytes : BLOCK_SIZE;

		if ((block = malloc(sizeof(*block) + room)) == NULL)
			out_of_memory();
		block->next = current->blocks;
		block->size = room;
		current->blocks = block;
		start = 0;
	}
	block->used = start + bytes;
	return memset(block->bytes + start, 0, bytes);
}

/* The capacity is not stored: it is the count rounded up to a power of two. */
void *
vector_grow(void *items, size_t count, size_t size)
{
	if (count == 0)
		return allocate(FIRST_CAPACITY, size);
	if (count >= FIRST_CAPACITY && (count & (count - 1)) == 0)
		return memcpy(allocate(2 * count, size), items, count * size);
	memset((char *)items + count * size, 0, size);
	return items;
}

void
vector_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count > 1 && mergesort(items, count, size, compare) != 0)
		out_of_memory();
}
