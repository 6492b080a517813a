#!/usr/bin/env bats
# A controller that limits its users' calls, and whose backup may be silent.
# shellcheck disable=SC2154,SC2016
load helpers

# Slurm before 23.02 has no rate limit, and passes over these parameters.
setup_file() {
	LAB_EDIT='/^SlurmctldHost/a SlurmctldHost=spare(127.0.0.2)' \
		LAB_EXTRA=$'MessageTimeout=40\nSlurmctldParameters=rl_enable,rl_bucket_size=16,rl_refill_rate=16' start_cluster
}

teardown_file() { stop_cluster; }

setup() {
	enter_scratch
	printf '[site]\ntimeout = 2\n' >impatient.ini
	printf '#!/bin/sh\n#PBS -l walltime=5:00\n' >job.pbs
	PRICE='Estimated job cost: 500.0000 slurm-billing-units'
}

teardown() { [[ -z ${BACKUP:-} ]] || kill "$BACKUP"; }

# turn_away CLIENT: it fails as under the rate limit when it first gets each question.
turn_away() {
	fake "$1" "echo \"\$*\" >>$1.calls
		[ \$(grep -cxF -e \"\$*\" $1.calls) -gt 1 ] && exec '$(type -P "$1")' \"\$@\"
		echo '$1: error: Rate limit exceeded, please retry momentarily' >&2; exit 1"
}

@test "a silent backup controller is not waited for" {
	python3 -c 'import socket, sys, time
listener = socket.create_server(("127.0.0.2", int(sys.argv[1])))
open("listening", "w")
time.sleep(300)' "$(sed -n 's/^SlurmctldPort=//p' "$SLURM_CONF")" 3>&- &
	BACKUP=$!
	wait_until test -e listening
	scontrol show config >/dev/null 3>&- &
	run -0 --separate-stderr job_estimate -t 5
	same "$output" "$PRICE"
	run -0 qstat -Q
	# Slurm's own client is still waiting.
	kill $!
}

@test "sixteen commands at once all get past the rate limit" {
	needs_root
	for i in {1..16}; do
		as_second_user job_estimate -t 5 >"answer-$i" 2>&1 3>&- &
		pids+=($!)
	done
	wait "${pids[@]}"
	same "$(sort answer-* | uniq -c | xargs)" "16 $PRICE"
}

@test "a question that the rate limit turns away is asked again" {
	turn_away scontrol
	turn_away squeue
	run -0 --separate-stderr gpu_avail -l
	contains "$output" a100
	same "$stderr" ""
	same "$(sort scontrol.calls | uniq -c | awk '{ print $1 }' | sort -u)" 2
}

@test "a submission or a change is never sent twice" {
	job=$(sbatch --parsable -H -o /dev/null --wrap true)
	turn_away sbatch
	turn_away scancel
	run ! qsub job.pbs
	contains "$output" "Rate limit exceeded"
	same "$(grep -cv -e --test-only sbatch.calls)" 1
	run ! qdel "$job"
	same "$(wc -l <scancel.calls)" 1
}

@test "a client that sleeps under the rate limit is waited for, unless --timeout forbids it" {
	fake scontrol "case \"\$*\" in
		-v*) echo 'scontrol: RPC rate limited 1 time(s). Sleeping then trying again.' >&2; exit 1 ;;
		*partition) sleep 3 ;;
		esac
		exec '$(type -P scontrol)' \"\$@\""
	SLURMBOX_CONF=impatient.ini run -0 --separate-stderr qstat -Q
	contains "$output" standard
	run -3 gpu_avail --timeout 1
	contains "$output" "no answer in 1 second (--timeout"
}

@test "every command but PBS's takes --timeout, in seconds" {
	for command in $(slurmbox --list); do
		run -0 slurmbox "$command" --help
		if [[ $command == @(q*|pbsnodes) ]]; then lacks "$output" --timeout; else contains "$output" --timeout; fi
	done
	for value in 0 -1 1.5 5s '' 99999999999999999999; do
		run -2 gpu_avail --timeout "$value"
		contains "$output" "--timeout takes a whole number of seconds"
	done
}

@test "a terminal is told what is waited for, and the line is taken away again" {
	fake scontrol "until [ -e seen ]; do sleep 0.1; done; exec '$(type -P scontrol)' \"\$@\""
	TERM=xterm script -qfec 'job_estimate -t 5' /dev/null </dev/null >screen 3>&- &
	wait_until grep -q 'waiting for scontrol ([0-9]* s)' screen
	touch seen
	wait $!
	contains "$(<screen)" $'\r\e[KEstimated job cost'
}
