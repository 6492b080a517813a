/* Points in time as sacct's -S and -E take them. */
#ifndef SLURM_CLIENT_TIMESTAMP_H
#define SLURM_CLIENT_TIMESTAMP_H

#include <stdint.h>
#include <time.h>

/*
 * Reads 2026-12-25[T14:30[:00]], 12/25[/26][-14:30], 1225[26], 14:30, 2:30pm, now-7days, today,
 * noon and the like. Returns it in local time as sacct prints times, which sort as text; or NULL.
 */
const char *timestamp_parse(const char *, time_t now);
/* A time as Slurm prints it, in local time or in seconds, as seconds since 1970. Else UNSET. */
int64_t timestamp_seconds(const char *);
/* 2026-12-25T14:30:00, in local time; NULL for UNSET. */
const char *timestamp_format(int64_t seconds);

#endif
