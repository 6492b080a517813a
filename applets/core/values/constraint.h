/* What --constraint says of nodes' features: a&b, a|b, (a|b)&c, [a|b], a*2 and [a*2&b*4]. */
#ifndef CORE_VALUES_CONSTRAINT_H
#define CORE_VALUES_CONSTRAINT_H

#include <stdint.h>

#include "util/text.h"

#define CONSTRAINT_DEPTH_LIMIT 16
#define CONSTRAINT_TERM_LIMIT 256

/* A feature, or a group of terms. As in Slurm, a group is read from left to right. */
struct feature_term {
	const char *feature; /* NULL in a group */
	bool negated;
	bool or_previous; /* else it is joined by "and" */
	struct {
		VECTOR(struct feature_term);
	} terms;
};

/* At least that many of the job's nodes must match the term. */
struct feature_quota {
	struct feature_term term;
	int64_t nodes;
};

struct constraint {
	struct feature_term every_node;
	struct feature_term one_for_all; /* from [a|b]: all nodes match the same term */
	struct {
		VECTOR(struct feature_quota);
	} quotas;
	struct strings features; /* all that it names */
};

/* A NULL text asks for nothing. Returns what is wrong with the text, or NULL. */
const char *constraint_parse(const char *, struct constraint *);
bool term_matches(const struct feature_term *, const struct strings *features, bool any_case);

#endif
