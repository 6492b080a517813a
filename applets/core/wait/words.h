/* How the parts of the forecast speak of times and of other jobs. */
#ifndef CORE_WAIT_WORDS_H
#define CORE_WAIT_WORDS_H

#include "core/wait/wait.h"

/* So many jobs or nodes get a sentence each. */
#define TOLD_LIMIT 3

/* "14:30" today, "Tue 14:30" within a week, else with its date. */
const char *clock_text(int64_t when, int64_t now);
/* "your job 12" or "job 12 of alice" */
const char *job_title(const struct outlook *, const struct known_job *);
/* The text with a capital letter and a full stop. */
const char *sentence(const char *);
PRINTF_LIKE(2, 3) void wait_add_detail(struct wait *, const char *format, ...);
void wait_add_blocker(struct wait *, const struct known_job *);
/* Notes a running job as a blocker, and tells of the first few: "Your job 12 holds 4 CPUs, until
 * ..." */
void wait_add_holder(
    struct wait *, const struct outlook *, const struct known_job *, const char *held);
/* After the holders: how many were not told of, and what PrivateData hides. */
void wait_close_holders(struct wait *, const struct outlook *, size_t holders);

#endif
