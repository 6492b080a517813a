# What the two files that test budgets on a real cluster share.
# In the default partition, one CPU is billed 100 a minute.
# shellcheck shell=bash

ME=$(id -un)

manage() { sacctmgr -i "$@" >/dev/null; }

controller_shows() { scontrol -o show assoc_mgr | grep -q "$1"; }

# add_account NAME [SETTING...]: for both of the cluster's users.
add_account() {
	manage add account "$@"
	manage add user "$ME,daemon" Account="$1"
	wait_until controller_shows "Account=$1 UserName=$ME("
}

# submit OPTION...: a job that runs until it is cancelled. Prints its id.
submit() { sbatch --parsable -o /dev/null "$@" --wrap 'sleep 600'; }

estimate() {
	printf '#!/bin/sh\ntrue\n' >job.sh
	job_estimate --json "$@" job.sh
}

waits_for_funds() { [[ $(squeue -h -j "$1" -o %r) == *Grp*Minutes* ]]; }

# starts OPTION...: job_estimate says that the job runs, and Slurm starts it.
starts() {
	run -0 --separate-stderr estimate "$@"
	json_is .runnable true
	wait_until job_is "$(submit "$@")" RUNNING
}

# waits OPTION...: job_estimate says that it does not, and Slurm holds it for lack of funds.
waits() {
	local job
	run -1 --separate-stderr estimate "$@"
	json_is .runnable false
	job=$(submit "$@")
	wait_until waits_for_funds "$job"
	scancel "$job"
}

# on_screen WIDTH COMMAND...: its output on a terminal, without colours.
on_screen() { NO_COLOR=1 script -qec "stty cols $1; $(printf '%q ' "${@:2}")" /dev/null </dev/null | tr -d '\r'; }
