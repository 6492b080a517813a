/* The way back: from a cluster and its config to the settings that describe them. */
#ifndef CONFIG_DESCRIBE_H
#define CONFIG_DESCRIBE_H

#include "config/config.h"

struct described_setting {
	const char *key, *value;
	const char *source; /* a file, "slurm" or "default" */
};

struct described_section {
	const char *title; /* "partition gpu" */
	VECTOR(struct described_setting);
};

struct description {
	VECTOR(struct described_section);
};

/* The config must have been applied. What is as it would be without a key is left out. */
struct description config_describe(const struct config *, const struct cluster *);
/* As the text of a site file, with long lists parted into lines that iniparser can read. */
const char *description_format(const struct description *);

#endif
