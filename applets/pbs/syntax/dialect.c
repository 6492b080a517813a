#include <stdlib.h>

#include "pbs/syntax/dialect.h"

static const char *const names[] = {
	[PBS_TORQUE] = "torque", [PBS_PRO] = "pro", [PBS_NCI] = "nci"
};

static enum pbs_dialect
dialect_named(const char *name)
{
	for (enum pbs_dialect dialect = PBS_TORQUE; dialect <= PBS_NCI; dialect++)
		if (text_equal_nocase(name, names[dialect]))
			return dialect;
	return PBS_UNSTATED;
}

const char *
pbs_dialect_stated(const char *option, enum pbs_dialect *dialect)
{
	const char *name = option != NULL ? option : getenv(DIALECT_VARIABLE);

	*dialect = dialect_named(name);
	if (*dialect != PBS_UNSTATED || name == NULL || (option == NULL && *name == '\0'))
		return NULL;
	return text_format("%s takes torque, pro or nci, not '%s'",
	    option != NULL ? "--dialect" : DIALECT_VARIABLE, name);
}

enum pbs_dialect
pbs_dialect_choose(enum pbs_dialect stated, enum pbs_dialect signs, const struct config *config)
{
	const enum pbs_dialect configured = dialect_named(config->settings.pbs_dialect);

	if (stated != PBS_UNSTATED)
		return stated;
	/* Every sign of PBS Pro is at home at NCI too. */
	if (signs != PBS_UNSTATED && !(signs == PBS_PRO && configured == PBS_NCI))
		return signs;
	return configured != PBS_UNSTATED ? configured : PBS_TORQUE;
}

const char *
pbs_dialect_name(enum pbs_dialect dialect)
{
	return names[dialect];
}
