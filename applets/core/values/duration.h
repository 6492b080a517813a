/* Lengths of time, written as Slurm writes them. */
#ifndef CORE_VALUES_DURATION_H
#define CORE_VALUES_DURATION_H

#include <stdbool.h>
#include <stdint.h>

#include "util/strbuf.h"

/* M, M:S, H:M:S, D-H, D-H:M or D-H:M:S, up to 68 years; or UNLIMITED, INFINITE or -1. */
bool duration_parse_seconds(const char *, int64_t *seconds);
/* A time limit: it rounds up to whole minutes, and 0 is UNLIMITED. */
bool duration_parse_limit(const char *, int64_t *minutes);
/* [D-]HH:MM:SS, or "UNLIMITED". */
const char *duration_format_seconds(int64_t seconds);
const char *duration_format_minutes(int64_t minutes);
/* [D-]HH:MM:SS, to the nearest second. */
void strbuf_add_duration(struct strbuf *, double seconds);

#endif
