/* Which PBS a script or a call is meant for. */
#ifndef PBS_SYNTAX_DIALECT_H
#define PBS_SYNTAX_DIALECT_H

#include "config/config.h"

#define DIALECT_VARIABLE "SLURMBOX_PBS_DIALECT"

/* NCI's is PBS Pro with resources counted for the whole job. */
enum pbs_dialect { PBS_UNSTATED, PBS_TORQUE, PBS_PRO, PBS_NCI };

/*
 * What the option (which may be NULL) names, else SLURMBOX_PBS_DIALECT, else PBS_UNSTATED.
 * Returns an error text for a name that is no dialect.
 */
const char *pbs_dialect_stated(const char *option, enum pbs_dialect *);
/* The stated one, else the one that the signs show, else the config's, else Torque. */
enum pbs_dialect pbs_dialect_choose(
    enum pbs_dialect stated, enum pbs_dialect signs, const struct config *);
/* "torque", "pro" or "nci"; NULL for PBS_UNSTATED. */
const char *pbs_dialect_name(enum pbs_dialect);

#endif
