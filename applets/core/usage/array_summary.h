/* An array as a whole: the states of its tasks, which to run again, and how their use is spread. */
#ifndef CORE_USAGE_ARRAY_SUMMARY_H
#define CORE_USAGE_ARRAY_SUMMARY_H

#include "core/usage/efficiency.h"
#include "core/values/job_id.h"
#include "util/text.h"

#define HISTOGRAM_BINS 10

enum measure { MEASURE_ELAPSED, MEASURE_MEMORY, MEASURE_CPU, MEASURE_GPU, MEASURE_COUNT };

/* One task's run, or tasks that never started. */
struct array_row {
	struct index_range tasks;
	const char *state; /* NULL if it is not known */
	bool failed;
	float measures[MEASURE_COUNT]; /* seconds, MiB and fractions; NAN if not known */
};

struct array_rows {
	VECTOR(struct array_row);
	struct strings states; /* each once, for the rows to point to */
};

/* Runs are added oldest first. */
void array_add(
    struct array_rows *, const struct job_id *, const struct run *, const struct efficiency *);

struct spread {
	size_t count; /* the rest is known only if there are any */
	double min, median, p95, max;
	size_t bins[HISTOGRAM_BINS]; /* of equal width, from min to max */
};

struct state_count {
	const char *state;
	int64_t tasks;
};

struct array_summary {
	int64_t tasks;
	struct {
		VECTOR(struct state_count);
	} states;
	const char *failed; /* as --array takes them, or NULL */
	struct spread spreads[MEASURE_COUNT];
};

/* A task that was requeued counts by its last run. The rows are sorted and thinned to those. */
struct array_summary array_summarize(struct array_rows *);

#endif
