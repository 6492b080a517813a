/* Fields are too short for memchr to pay, and a long report spends much of its time here. */
#ifndef SLURM_SACCT_BYTE_SEARCH_H
#define SLURM_SACCT_BYTE_SEARCH_H

#include <stddef.h>
#include <stdint.h>

/* Notes the offset of each byte that is the wanted one, which is not NUL. Returns how many. */
size_t find_bytes(const char *text, size_t length, char wanted, uint32_t *offsets);

#endif
