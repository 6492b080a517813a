#!/usr/bin/env bats
# seff-lite on a real cluster. The last tests stop its daemons.
# shellcheck disable=SC2154,SC2016
load helpers

setup_file() {
	start_cluster
	local scene
	scene=$("$TESTS/cluster/busy-day")
	# shellcheck disable=SC2046,SC2086
	export $(printf 'job_%s ' $scene)
	wait_until is_recorded "$job_array"_4 COMPLETED
}

teardown_file() { stop_cluster; }

submit() { sbatch --parsable -o /dev/null -t 5 "$@"; }
report() { run -0 --separate-stderr seff-lite --json "$@"; }
has_cpu_time() { [[ $(seff-lite --json "$1" | jq '.cpu_s >= 1') == true ]]; }

@test "the cost is Slurm's billing times the time and the QOS factor" {
	report "$job_premium" "$job_gpu_done"
	json_is '[.name, .billing, .gpus, (.cost * 60 / .elapsed_s | round)]' \
		$'["premium",100,0,200]\n["gpu_done",2000,1,2000]'
	same "$stderr" ''
}

@test "memory is that of both tasks of the largest step" {
	report "$job_two_steps"
	json_is '[.mem_alloc_mb, .mem_used_mb > 400 and .mem_used_mb < 450]' '[2048,true]'
}

@test "it agrees with sacct's own output, saved" {
	local columns=job_id,name,state,signal,elapsed_s,cpu_s,cpus,gpus,billing
	sacct -P -D -s CD,F -S now-1hour -E now -o ALL >saved
	diff <(seff-lite -P -s CD,F -o "$columns" | sort) <(seff-lite -P --from saved -o "$columns" | sort)
}

@test "with no argument it lists the user's jobs, from one call of sacct" {
	fake sacct "echo >>$PWD/calls; exec $(command -v sacct) \"\$@\""
	SACCT_FORMAT=jobid SLURM_TIME_FORMAT=relative report
	same "$(jq -s 'map(.name) | unique | length' <<<"$output")" 13
	same "$(wc -l <calls)" 1
}

@test "ids of every kind, and filters" {
	report "$job_heterogeneous+1" "slurm-${job_array}_3.out" "${job_array}_[1-2]"
	same "$(jq -r .job_id <<<"$output" | sort -t + -k 2 | xargs)" \
		"${job_array}_1 ${job_array}_2 ${job_array}_3 $job_heterogeneous+1"
	report -A course -s F
	json_is .job_id "\"${job_array}_3\""
	report -s running -A open,astro,course
	json_is .name $'"a100_three"\n"cpu_hog"\n"slices"'
	report -a -r basic
	json_is .name '"heterogeneous"'
	run -2 seff-lite 999999
	run -2 seff-lite -u no-such-user
}

@test "more ids than one command line holds" {
	run -2 --separate-stderr seff-lite --json - < <(seq 1000000 1015000 && echo "$job_killed")
	json_is .signal 11
	contains "$stderr" 'and 14991 more'
}

@test "the failed indices of an array, and who cancelled" {
	run -0 seff-lite "$job_array"
	contains "$output" '4 tasks: 3 COMPLETED, 1 FAILED'
	contains "$output" $'--array=3\n'
	local job
	job=$(submit -H --wrap true)
	scancel "$job"
	wait_until is_recorded "$job" CANCELLED
	run -0 seff-lite "$job"
	contains "$output" "Reason: cancelled by $(id -un) before it started"
}

@test "a job that crosses the start of the window keeps all its steps" {
	local whole
	whole=$(seff-lite --json "$job_two_steps")
	report -S "$(sacct -n -P -X -j "$job_two_steps" -o end)"
	json_is 'select(.name == "two_steps")' "$(jq -c . <<<"$whole")"
}

@test "no name can forge a record" {
	local job name=$'x|y\n77|z|\e[1m'
	job=$(submit -J "$name" --wrap true)
	wait_until is_recorded "$job" COMPLETED
	report "$job"
	same "$(jq -j .name <<<"$output")" "$name"
}

@test "a running job is measured by sstat, and each run of it is a row" {
	local job
	job=$(submit --requeue --wrap 'while :; do :; done')
	wait_until has_cpu_time "$job"
	run -0 seff-lite "$job"
	scontrol requeuehold "$job"
	contains "$output" $'State: RUNNING\n'
	contains "$output" 'these are the figures so far'
	wait_until is_recorded "$job" PENDING
	report "$job"
	json_is '[.state, .cost > 0]' $'["REQUEUED",true]\n["PENDING",false]'
}

@test "at the end of a script it reports on that task, with its finished steps" {
	local hold='perl -e '\''$x = "x"; $x x= 100 * 2**20; sleep 3'\'
	sbatch -Q -W -a 1-2 -t 5 -o log-%a --wrap "srun $hold; seff-lite --json"
	output=$(cat log-1 log-2)
	json_is '[(.job_id | sub(".*_"; "")), .state, .mem_used_mb > 100]' $'["1","RUNNING",true]\n["2","RUNNING",true]'
}

@test "another user's running job has a cost, but no figures" {
	needs_root
	run -0 --separate-stderr as_second_user seff-lite --json "$job_cpu_hog"
	json_is '[.billing, .cpu_efficiency, .wasted_cost]' '[2800,null,null]'
	run -0 --separate-stderr as_second_user seff-lite
	contains "$stderr" 'no jobs since'
}

@test "a tariff by shares of nodes gets the job's own node" {
	printf '%s\n' '[partition gpu]' 'weights = node=1000' 'node_share = 0.25' >shares.ini
	report --config shares.ini "$job_gpu_done"
	json_is .billing 500
}

@test "without the controller the bill is still known" {
	cancel_all_jobs
	scontrol shutdown slurmctld
	wait_until eval '! kill -0 "$(<"$LAB/run/slurmctld.pid")"'
	report "$job_premium"
	json_is '.cost * 60 / .elapsed_s | round' 200
	contains "$stderr" 'the controller did not answer'
}

@test "without the database it says so, and not that there is no such job" {
	kill "$(<"$LAB/run/slurmdbd.pid")"
	wait_until eval '! sacct -n'
	run -3 --separate-stderr seff-lite "$job_premium"
	same "$output" ''
	contains "$stderr" 'error: sacct: '
}
