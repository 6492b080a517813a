#!/usr/bin/env bats
# How seff-lite finds and quotes the log of a failed job, from saved output.
# shellcheck disable=SC2154,SC2016
load helpers

# failed_job SUBMIT_LINE [STDOUT] [ID]
failed_job() {
	printf '%s\n' 'JobID|JobIDRaw|JobName|User|State|ExitCode|Elapsed|AllocTRES|NodeList|WorkDir|SubmitLine|StdOut' \
		"${3:-7}|7|fit|ann|FAILED|1:0|00:00:05|cpu=2,mem=2G,node=2|n[3-4]|$PWD|$1|${2:-}" >saved
}
log_is() { same "$(seff-lite --json --from saved | jq -r .log)" "$1"; }

@test "the name comes from StdOut, the command line, the script, or Slurm's default" {
	touch fit-ann-0007-n3-% given.7 scripted.7 late.7 slurm-5_2.out
	printf '%s\n' '#!/bin/sh' '#SBATCH -o scripted.%j' >job.sh
	failed_job 'sbatch job.sh' '%x-%u-%4j-%N-%%' && log_is "$PWD/fit-ann-0007-n3-%"
	failed_job 'sbatch -J two words --out=given.%J job.sh' && log_is "$PWD/given.7"
	failed_job 'sbatch job.sh -o given.%j' && log_is "$PWD/scripted.7"
	failed_job 'sbatch --wrap false -o late.%j' && log_is "$PWD/late.7"
	failed_job 'sbatch -a 1-2 --wrap cc -o late.7' '' 5_2 && log_is "$PWD/slurm-5_2.out"
}

@test "a log that cannot be found is said to be so" {
	failed_job 'sbatch gone.sh'
	log_is null
	run -0 seff-lite --from saved
	contains "$output" 'Log: not found'
	failed_job 'sbatch job.sh' deleted
	run -0 seff-lite --from saved
	contains "$output" "Log: $PWD/deleted (not read: No such file"
	failed_job 'srun -n 2 ./solver'
	run -0 seff-lite --from saved
	contains "$output" 'it was interactive'
}

@test "only the end is read, and it stays text" {
	failed_job 'sbatch job.sh' log
	truncate -s 50G log
	{ seq 100 && printf '10%%\r99%%\r\n\n\e[2Jred\0\xff\n' && head -c 5000 /dev/zero | tr '\0' x; } >>log
	run -0 timeout 20 seff-lite --from saved
	same "$(grep -c '^  | ' <<<"$output")" 10
	contains "$output" $'  | 100\n  | 99%\n  | \\x1b[2Jred\\xff\n  | xxx'
	((${#output} < 2000))
	run -0 seff-lite --no-log --from saved
	contains "$output" "Log: $PWD/log"
	lacks "$output" '  | '
	rm log && mkfifo log
	run -0 timeout 20 seff-lite --from saved
	contains "$output" 'not a plain file'
}

@test "Slurm's own messages are explained, and an oom-kill doubles the memory" {
	local message
	failed_job 'sbatch job.sh' log
	for message in 'slurmstepd: error: Detected 1 oom-kill event(s) in StepId=7.batch. Some of' \
		'[2026-01-01T10:00:00.000] error: Detected 2 oom_kill events in StepId=7.0. Some of' \
		'slurmstepd-n3: error: Exceeded job memory limit'; do
		{ echo "$message" && seq 30; } >log
		run -0 seff-lite --from saved
		[[ $output == *'The log shows: '*memory* ]]
		same "$(seff-lite --suggest --json --from saved | jq .suggested_mem_mb)" 2048
	done
	echo 'slurmstepd: error: Detected 1 oom-kill event(s) in StepId=6.batch.' >log
	run -0 seff-lite --from saved
	lacks "$output" 'The log shows'
}

@test "a report at the end of the log does not hide the job's last words" {
	failed_job 'sbatch job.sh' log
	echo 'no such input' >log
	seff-lite --from saved >report
	cat report >>log
	same "$(seff-lite --from saved)" "$(<report)"
}

@test "failed steps are listed, in a completed job too" {
	printf '%s\n' 'JobID|JobName|State|ExitCode|Elapsed' '7|fit|COMPLETED|0:0|00:00:05' '7.batch|batch|COMPLETED|0:0|00:00:05' \
		'7.0|a|FAILED|127:0|00:00:01' '7.1|b|COMPLETED|0:0|00:00:01' '7.2|c|CANCELLED|0:11|00:00:01' >saved
	same "$(seff-lite --json --from saved | jq -c .failed_steps)" '["7.0","7.2"]'
	run -0 seff-lite --from saved
	contains "$output" $'Failed step: 7.0 (a): exit code 127: a command was not found\nFailed step: 7.2 (c): killed by SIGSEGV'
}
