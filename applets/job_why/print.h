/* job_why's answers, as text and as JSON. */
#ifndef JOB_WHY_PRINT_H
#define JOB_WHY_PRINT_H

#include "job_why/answer.h"

/* What is said of one job, or of several together. */
struct job_report {
	const char *id, *name, *state, *reason; /* all but the first may be NULL */
	const struct answer *answer;            /* NULL unless it waits */
	const char *expected_start;
	struct strings lines; /* the first is the heading */
	const char *log;
	struct strings failed_steps;
};

void job_report_print(const struct session *, const struct job_report *);
void answers_print(
    const struct session *, const struct queue_facts *, const struct answers *, int64_t now);
/* started.c: the jobs among those ids that do not wait. Returns the status that they call for. */
enum status print_started(
    const struct session *, const struct queue_facts *, const struct strings *ids, int64_t now);
/* limits.c */
enum status print_limits(struct session *, const char *user);

#endif
