#!/usr/bin/env bats
# shellcheck disable=SC2154
load helpers

@test "--version names the program and its version" {
	run -0 slurmbox --version
	[[ $output =~ ^slurmbox\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

@test "--list has every applet" {
	run -0 slurmbox --list
	same "${lines[*]}" "job_estimate job_why get_balance gpu_avail seff-lite pbs2slurm qsub qstat qdel qhold qrls qsig qselect qalter qmove pbsnodes config rates"
}

@test "an unknown command is refused with the nearest name" {
	run -2 slurmbox gpu_avial
	contains "$output" "did you mean 'gpu_avail'"
}

@test "an answer that cannot be written is a failure" {
	run -2 sh -c 'slurmbox --list >/dev/full'
	contains "$output" "No space left"
}
