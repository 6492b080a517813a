#include <endian.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "slurm/sacct/byte_search.h"

#define BLOCK_BYTES 64

/* A bit for each of the 64 bytes that is the wanted one. */
#ifdef __SSE2__
static inline uint64_t
mark_bytes(const char *bytes, char wanted)
{
	uint64_t marks = 0;

#pragma GCC unroll 4
	for (size_t at = 0; at < BLOCK_BYTES; at += sizeof(__m128i)) {
		const __m128i part = _mm_loadu_si128((const void *)(bytes + at));

		marks |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(part, _mm_set1_epi8(wanted)))
		    << at;
	}
	return marks;
}
#else
static uint64_t
mark_bytes(const char *bytes, char wanted)
{
	const uint64_t ones = UINT64_C(0x0101010101010101), low_bits = ones * 0x7f;
	const uint64_t gatherer = UINT64_C(0x0002040810204081); /* takes top bits to the top byte */
	uint64_t marks = 0, word;

#pragma GCC unroll 8
	for (size_t at = 0; at < BLOCK_BYTES; at += sizeof(word)) {
		memcpy(&word, bytes + at, sizeof(word));
		word = le64toh(word) ^ ones * (unsigned char)wanted;
		const uint64_t top_of_zeros = ~(((word & low_bits) + low_bits) | word | low_bits);

		marks |= top_of_zeros * gatherer >> 56 << at;
	}
	return marks;
}
#endif

size_t
find_bytes(const char *text, size_t length, char wanted, uint32_t *offsets)
{
	const size_t readable = length < BLOCK_BYTES ? BLOCK_BYTES : length;
	char padded[BLOCK_BYTES];
	size_t found = 0;

	if (length < BLOCK_BYTES)
		text = memcpy(memset(padded, 0, sizeof(padded)), text, length);
	for (size_t at = 0; at < length; at += BLOCK_BYTES) {
		/* The last block overlaps the one before it, so that it ends with the text. */
		const size_t overlap =
		    at + BLOCK_BYTES > readable ? at + BLOCK_BYTES - readable : 0;

		for (uint64_t marks = mark_bytes(text + at - overlap, wanted) >> overlap;
		     marks != 0; marks &= marks - 1)
			offsets[found++] = (uint32_t)at + (uint32_t)__builtin_ctzll(marks);
	}
	return found;
}
