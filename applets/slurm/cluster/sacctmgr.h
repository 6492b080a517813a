/* Reads `sacctmgr -P`, and adds what only the database knows to what the controller has told. */
#ifndef SLURM_CLUSTER_SACCTMGR_H
#define SLURM_CLUSTER_SACCTMGR_H

#include "core/cluster/account.h"

/* The user comes first, so that other people's rows can be dropped without reading them. */
#define SACCTMGR_ASSOCIATION_FORMAT \
	"format=User,Account,Partition,ParentName,QOS,DefaultQOS,GrpTRESMins,GrpTRES," \
	"GrpTRESRunMins,GrpJobs,GrpSubmit,MaxJobs,MaxSubmit,MaxWall,MaxTRES,MaxTRESPerNode," \
	"MaxTRESMins,GrpWall"

/* The columns that such a version of Slurm has; with 0, those that all have. */
const char *sacctmgr_qos_format(int version);

/*
 * Each takes the whole output, and returns an error text if it is not understood. What the
 * controller failed to show or hid is added with its limits, and with usage unknown.
 */
const char *sacctmgr_read_qos(const char *output, struct accounts *);
const char *sacctmgr_read_associations(const char *output, struct accounts *);

#endif
