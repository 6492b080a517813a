/* One table of keys drives reading, checking and dumping. A released key never changes. */
#ifndef CONFIG_KEYS_H
#define CONFIG_KEYS_H

#include "config/value.h"

#define DEFAULT_TIMEOUT 20

/* What the config says that is not about the cluster. */
struct settings {
	const char *unit;
	int64_t timeout;  /* seconds that a client may stay silent */
	bool test_only;   /* job_estimate may ask Slurm what a plug-in does to a job */
	double allowance; /* what a user is given, in billing × minutes; 0 if not known */
	struct strings gpu_partitions; /* those that gpu_avail counts; empty for all */
	const char *pbs_dialect;       /* NULL, "torque", "pro" or "nci" */
};

/* The struct that a key's offset is in. */
enum key_target {
	TARGET_SETTINGS,
	TARGET_CLUSTER,
	TARGET_UNIT,
	TARGET_KIND,
	TARGET_PARTITION,
	TARGET_QOS,
	TARGET_ACCOUNT,
	TARGET_DEFAULTS,
	TARGET_RATE,
	TARGET_TARIFF,
	TARGET_RULE,
	TARGET_LIMITS,
	TARGET_PBS,
	TARGET_COUNT
};

struct config_key {
	const char *name;
	enum key_target target;
	size_t offset;
	enum value_type type;
	const char *choices; /* comma-separated, in the order of the enum that it sets */
};

enum section_kind {
	SECTION_SITE,
	SECTION_UNIT,
	SECTION_NODES,
	SECTION_PARTITION,
	SECTION_QOS,
	SECTION_ACCOUNT,
	SECTION_PBS,
	SECTION_MAP,
};

struct section_type {
	const char *word;
	enum section_kind kind;
	bool named;
	unsigned targets; /* a bit for each key_target whose keys it takes */
};

/* Each ends with a zeroed entry. */
extern const struct section_type section_types[];
extern const struct config_key config_keys[];

bool section_takes(const struct section_type *, const struct config_key *);

/* Where each target's struct is, for one section; NULL for a target that is to be passed over. */
struct key_targets {
	void *of[TARGET_COUNT];
};

struct cluster;
struct partition;
struct qos;
struct association;
struct key_targets targets_of_cluster(struct cluster *);
void targets_add_tariff(struct key_targets *, struct partition *);
struct key_targets targets_of_tariff(struct partition *);
struct key_targets targets_of_partition(struct partition *);
struct key_targets targets_of_qos(struct qos *);
struct key_targets targets_of_account(struct association *);

#endif
