/* Amounts of memory and counts with a suffix, written as Slurm writes them. */
#ifndef CORE_VALUES_SIZE_H
#define CORE_VALUES_SIZE_H

#include <stdbool.h>
#include <stdint.h>

#define KIB 1024.0
#define MIB (1024.0 * 1024.0)

/* Reads K, M, G, T or P in either case, with B or iB if it follows. 0 if there is none. */
double size_scan_suffix(const char **cursor);
/* A size as Slurm prints it, with decimals. Without a suffix it counts `bare` bytes. */
bool size_scan(const char **cursor, double bare, double *bytes);
/* As sbatch reads --mem: a whole number of MiB or with a suffix, rounded up to MiB. */
bool size_parse_mb(const char *, int64_t *mb);
/* A whole number, times a power of 1024 if it has a suffix, as in gres=scratch:10G. */
bool size_parse_count(const char *, int64_t *count);
/* Exact, and as sbatch takes it: 4G, 4000M. */
const char *size_format_mb(int64_t mb);

#endif
