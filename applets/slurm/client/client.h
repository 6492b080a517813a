/* Calls to Slurm's own commands. */
#ifndef SLURM_CLIENT_CLIENT_H
#define SLURM_CLIENT_CLIENT_H

#include "util/process.h"

struct slurm {
	const char *cluster; /* for -M, or NULL */
	int patience;        /* seconds */
	bool hurried;        /* never wait longer than that, not even for the rate limit */
	bool refresh;        /* pass over the cache */
};

/*
 * A call with -M where the client takes it, and without the variables by which users restyle or
 * filter its output. The arguments end with NULL; more can be added to argv.
 */
__attribute__((sentinel)) struct process *slurm_call(
    const struct slurm *, const char *program, ...);
/* Runs calls side by side, and waits out the controller's rate limit. Only a question is sent
 * again. */
void slurm_run_all(const struct slurm *, struct process *const *, size_t count);
/* Runs one call, and returns what slurm_error says of it. */
const char *slurm_run(const struct slurm *, struct process *);
/* NULL if the call went well; else its name and its own message, on one line. */
const char *slurm_error(const struct process *);

/* The caller's login name, or NULL. */
const char *slurm_user(void);
/* The login name that goes with a user id, or NULL. */
const char *slurm_user_name(const char *uid);
struct strings slurm_groups(const char *user);

#endif
