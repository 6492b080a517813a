/*
 * What the scripts in share/hooks run at a job's end:
 *
 *	slurmbox hook report JOB       prints seff-lite's report, once the database has the job's
 *end slurmbox hook log JOB TASKS    adds that to the job's log; of an array, to that many tasks'
 *logs
 */
#ifndef HOOK_H
#define HOOK_H

/* Takes the words after "hook". Returns the exit status: STATUS_NO if there is nothing to report.
 */
int hook_run(int argc, char **argv);

#endif
