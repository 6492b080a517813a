/* Each is defined in the file of its name. */
#ifndef COMMANDS_H
#define COMMANDS_H

#include "util/options.h"

extern const struct command job_estimate_command;
extern const struct command job_why_command;
extern const struct command get_balance_command;
extern const struct command gpu_avail_command;
extern const struct command seff_lite_command;
extern const struct command pbs2slurm_command;
extern const struct command qsub_command;
extern const struct command qstat_command;
extern const struct command qdel_command;
extern const struct command qhold_command;
extern const struct command qrls_command;
extern const struct command qsig_command;
extern const struct command qselect_command;
extern const struct command qalter_command;
extern const struct command qmove_command;
extern const struct command pbsnodes_command;
extern const struct command config_command;
extern const struct command rates_command;

#endif
