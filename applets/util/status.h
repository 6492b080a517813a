/* Exit statuses. The q-commands use PBS's instead. */
#ifndef UTIL_STATUS_H
#define UTIL_STATUS_H

enum status {
	STATUS_YES = 0,
	STATUS_NO = 1,
	STATUS_BAD_INPUT = 2,
	STATUS_NO_SLURM = 3,
};

#endif
