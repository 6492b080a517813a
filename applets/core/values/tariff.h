/* A charging rule. Slurm's weights and flags are one instance of it. */
#ifndef CORE_VALUES_TARIFF_H
#define CORE_VALUES_TARIFF_H

#include <stdint.h>

#include "core/values/tres.h"
#include "util/text.h"

#define DEFAULT_POOL "billing"

enum combine {
	COMBINE_SUM,
	COMBINE_MAX,           /* the largest of cpu, mem, node and each GRES, plus the rest */
	COMBINE_MAX_PLUS_GRES, /* the largest of cpu, mem and node, plus the rest */
};

#define COMBINE_COUNT (COMBINE_MAX_PLUS_GRES + 1)

enum rounding { ROUND_NONE, ROUND_DOWN, ROUND_UP, ROUND_NEAREST };

/* A value that holds from, or up to, a number of nodes. */
struct size_step {
	int64_t nodes;
	double value;
};

struct size_steps {
	VECTOR(struct size_step); /* by rising node count */
};

/* What a QOS, and a tariff too, does to a rate once it is known. */
struct charge_rule {
	double factor;
	int64_t min_minutes;
	double min_charge; /* in billing × minutes */
};

struct tariff {
	struct tres weights; /* a minute of one of each; with none, a CPU weighs 1 */
	enum combine combine;
	struct strings extras; /* always added, never among those of which the largest counts */
	enum rounding round_terms, round_rate;
	/* Charges each node's largest used fraction, rounded up to this. NAN is off, 0 is exact. */
	double node_share;
	/* The config set one of the above, so the billing that Slurm records is not the rate. */
	bool own_rate;

	struct charge_rule rule;
	struct size_steps size_factors; /* from that many nodes on */
	const char *pool;
};

/* Slurm's rule where no weights are set. */
struct tariff tariff_default(void);
/* NULL if the name is one that can have a weight; else an error text. */
const char *tariff_check_resource(const char *name);
/* Reads TRESBillingWeights, with all that Slurm lets pass. */
const char *weights_parse_slurm(const char *, struct tres *weights);
/* Reads the config's form, which is checked more closely, and takes a fraction: 1/7. */
const char *weights_parse(const char *, struct tres *weights);
const char *weights_format(const struct tres *weights);
/* A real, or a fraction of two. */
bool fraction_scan(const char **cursor, double *value);
/* The shortest text that reads back as the same double. */
const char *fraction_format(double);

#endif
