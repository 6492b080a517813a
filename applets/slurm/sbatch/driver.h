/* Tells a script that submits jobs from one that is a job, by reading it. */
#ifndef SLURM_SBATCH_DRIVER_H
#define SLURM_SBATCH_DRIVER_H

struct driver {
	int line;       /* of its first call of sbatch, or 0 if it has none */
	int other_work; /* the first line with a command that is not for handling text and files, or
			   0 */
};

struct driver driver_scan(const char *script);

#endif
