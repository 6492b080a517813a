/* --apply: prints a script with a job's suggestion worked in. */
#ifndef SEFF_LITE_APPLY_H
#define SEFF_LITE_APPLY_H

#include "seff_lite/outcome.h"

/* Exits unless there is just one job, and the script is one. What changed goes to stderr. */
enum status apply_advice(const struct session *, const struct pricing *,
    struct advised_job *const *jobs, size_t count, const char *path);

#endif
