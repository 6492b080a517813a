#!/usr/bin/env bats
# Why jobs wait on a real cluster that is in use, told before they are submitted and after.
# shellcheck disable=SC2154
load helpers
load scenes

setup_file() {
	export LAB_EXTRA=$'Licenses=matlab:2\nPriorityWeightQOS=1000'
	start_cluster
}

teardown_file() { stop_cluster; }

setup() {
	enter_scratch
	clear_scene
}

is_planned() { [[ $(squeue -h -j "$1" -o %Y) != '(null)' ]]; }
reason_is() { [[ $(squeue -h -j "$1" -o %r) == "$2"* ]]; }

# follow_command JOB PART: runs the first of job_why's commands that has that part. It must start the job.
follow_command() {
	local command
	command=$(job_why "$1" | grep -m 1 "^ *scontrol .*$2")
	eval "$command"
	wait_until job_is "$1" RUNNING
}

@test "a job that waits for CPUs that my other job holds is told whose, and what starts it" {
	account cpus qos MaxTRESPerUser=cpu=20
	first=$(hold -A cpus -n 16 -t 30)
	BLOCKER=$first FIX=yes expect waits:limit -A cpus -n 8 -t 5
	contains "$estimate" 'QOS cpus lets you hold 20 CPUs (MaxTRESPerUser), with 16 CPUs in use, and the job needs 8 CPUs'
	contains "$why" "Your job $first holds 16 CPUs, until"
	contains "$why" 'is paid by account'
	run -0 --separate-stderr job_why --limits --json
	json_is 'select(.set_by == "QOS cpus") | [.limit, .resource, .value, .used, .left]' '["MaxTRESPerUser","cpu",20,16,4]'
	json_is 'select(.owner == "course" and .resource == "cpu") | [.limit, .value, .unit]' '["GrpTRESMins",60000,"cpu-minutes"]'
	json_is 'select(.owner == "basic") | [.limit, .value, .used]' '["MaxTime",2880,null]'
	contains "$(job_why --limits)" 'Your fair share'
	second=$(hold -A cpus -n 8 -t 5)
	contains "$(job_why)" "With --ntasks=4 it would start now, but it gets 4 CPUs, not 8"
	follow_command "$second" 'NumTasks=4 NumCPUs=4'
}

@test "a limit on a group binds at an ancestor, and one on jobs or booked minutes binds too" {
	account parent GrpTRES=gres/gpu=2
	account child Parent=parent
	account single MaxJobs=1
	account booked qos GrpTRESRunMins=cpu=100
	first=$(hold -A parent -p gpu --gres=gpu:a100:2 -t 30)
	BLOCKER=$first expect waits:limit -A child -p gpu --gres=gpu:v100:1 -t 5
	contains "$why" 'account parent (above child) lets all its users together hold 2 GPUs (GrpTRES)'
	BLOCKER=$(hold -A single -t 30) expect waits:limit -A single -t 5
	BLOCKER=$(hold -A booked -t 60) expect waits:limit -A booked -t 60
	contains "$why" '--time=00:4'
}

@test "a job that can never start is told so, with a way out" {
	account poor GrpTRESMins=billing=1000
	FIX=yes expect never:funds -A poor -t 60
	contains "$why" '--time=00:10:00'
	scontrol update partitionname=smt state=down
	FIX=yes expect never:partition -p smt -t 5
	FIX=yes expect never:partition -p basic -t 5-0
}

@test "maintenance is named, with the longest time that fits before it" {
	scontrol -Q create reservationname=upkeep starttime=now+3hours duration=600 nodes=ALL accounts=course flags=maint
	FIX=yes expect waits:reservation -p basic -t 12:00:00
	holds "$why" '.flags | test("^--time=02:5[5-7]:00$")'
	contains "$estimate" 'reaches into maintenance upkeep'
	expect runs -p basic -t 2:00:00
	FIX=yes expect waits:reservation -p basic -t 12:00:00 --time-min=4:00:00
	follow_command "$(hold -p basic -t 12:00:00)" TimeLimit
}

@test "nodes that are down, or whose GPUs or cores are taken, are named with their holder" {
	scontrol update nodename=sc3 state=drain reason=fan
	expect waits:nodes-down -w sc3 -t 5
	contains "$why" 'drain: fan'
	first=$(hold -p gpu -w gv1 -c 26 --mem=10G -t 30)
	BLOCKER=$first FIX=yes expect waits:resources -p gpu --gres=gpu:v100:2 -t 5
	contains "$why" 'gv1 has 2 GPUs idle, but room for only 2 of the 8 CPUs that it needs'
	run -1 gpu_avail --need v100:1
	contains "$output" 'the GPUs are free, but'
	run -0 --separate-stderr job_estimate --compare --sort start --json -p gpu -q normal --gres=gpu:v100:1 -t 5
	json_is 'select(.partition == "gpu" and .qos == "normal") | [.gpu_type, .start]' \
		"$(printf '%s\n' '["1g.5gb","now"]' '["4g.20gb","now"]' '["a100","now"]' '[null,"now"]' '["v100","waits:resources"]')"
	holds "$(jq -s . <<<"$output")" 'any(.flags == "--partition=gpu --gres=gpu:1 --qos=normal")'
}

@test "a job behind a larger one is told its place, and the time that backfills" {
	hold -p himem -c 40 -t 60
	second=$(hold -p himem -c 48 -t 60)
	wait_until is_planned "$second"
	OWN=--start BLOCKER=$second FIX=yes expect waits:priority -p himem -c 4 -t 120
	third=$(hold -p himem -c 4 -t 120)
	wait_until is_planned "$third"
	run -0 job_why "$third"
	contains "$output" 'It is number 2 of 2 in line in partition himem.'
	contains "$output" 'Slurm guesses that it will start at'
	run -0 --separate-stderr job_estimate --compare --start --json -p himem -c 4 -t 120
	json_is 'select(.partition == "himem" and .qos == "normal") | [.starts_now, .wait, .expected_start != null]' '[false,"priority",true]'
	follow_command "$third" TimeLimit=00:5
	id=$(hold -p himem -c 48 -t 60 --nice=7)
	wait_until reason_is "$id" Priority
	contains "$(job_why "$id")" 'less its nice value 7'
}

@test "a dependency is followed to its root, and one that can never be met is an error" {
	first=$(hold -t 30)
	OWN=--start BLOCKER=$first expect waits:dependency -d "afterok:$first" -t 5
	OWN=--start BLOCKER=$first expect waits:dependency -d singleton -t 5
	failed=$(sbatch --parsable -W -o failed.log --wrap 'echo "no such input"; false' || true)
	second=$(hold -d "afterok:$failed")
	OWN=--start BLOCKER=$failed expect never:dependency -d "afterok:$second" -t 5
	contains "$why" "your job $failed ended as FAILED"
	third=$(hold -d "afterany:$second")
	run -1 job_estimate --queued "$third"
	run -1 job_why "$third"
	OWN=--start expect waits:dependency -d "afterok:$failed?afterok:$first" -t 5
	wait_until is_recorded "$failed" FAILED
	run -0 job_why "$first" "$failed"
	contains "${lines[0]}" "$first wrap runs on"
	contains "$output" "$failed wrap ended as FAILED"
	contains "$output" '| no such input'
}

@test "holds, start times, licences and an array's throttle have their causes" {
	expect waits:held -H -t 5
	expect waits:begin --begin=now+2hours -t 5
	BLOCKER=$(hold -L matlab:2 -t 30) expect waits:licence -L matlab -t 5
	array=$(sbatch --parsable -o /dev/null --array=1-3%1 --wrap 'exec sleep 600')
	wait_until reason_is "${array}_2" JobArrayTaskLimit
	run -0 --separate-stderr job_why --json "$array"
	json_is '[.job_id, .cause, .blockers]' "[\"${array}_[2-3%1]\",\"array-throttle\",[\"${array}_1\"]]"
	one=$(hold -H -J $'a\e[31m') && other=$(hold -H -J $'a\e[31m' -n 2)
	run -0 job_why
	contains "$output" "Each of $one, $other (a\\x1b[31m) waits to be released"
	follow_command "$one" release
}

@test "no update is offered that Slurm would refuse a user, or get wrong" {
	account few qos MaxTRESPerUser=cpu=20,gres/gpu=2
	hold -A few -p gpu --gres=gpu:a100:1 -t 30
	hold -A few -n 12 -t 30
	run -0 job_why "$(hold -A few -p gpu -n 2 -c 1 --gpus-per-task=1 -t 5)" "$(hold -A few -N 2 --ntasks-per-node=4 -t 5)"
	contains "$output" 'ith --ntasks=1 '
	contains "$output" 'ith --ntasks-per-node=2 '
	lacks "$output" NumTasks=1
	lacks "$output" TasksPerNode
	hold -p basic -w bc1 -c 24 -t 30
	run -0 job_why "$(hold -p basic -N 2 -n 8 -t 5)"
	contains "$output" --nodes=1
	lacks "$output" --ntasks=1
}

@test "a full limit on nodes, a partition's share of a node and reserved licences are foreseen" {
	account narrow qos MaxTRESPerUser=node=1
	first=$(hold -A narrow -t 30)
	BLOCKER=$first OWN=--start expect waits:limit -A narrow -p basic -t 5
	holds "$estimate" '.expected_start == null'
	expect runs -A narrow -t 5
	scontrol update partitionname=himem maxcpuspernode=16
	BLOCKER=$(hold -p himem -c 12 --mem=1G -t 30) OWN=--start FIX=yes expect waits:resources -p himem -c 8 --mem=1G -t 5
	contains "$why" MaxCPUsPerNode
	scontrol update partitionname=himem maxcpuspernode=UNLIMITED
	scontrol -Q create reservationname=kept starttime=now duration=60 licenses=matlab:1 accounts=course flags=license_only
	OWN=--start expect waits:licence -L matlab:2 -t 5
	contains "$why" 'reservation kept keeps 1'
	expect runs -L matlab:1 -t 5
}

@test "under aftercorr each task waits for its own partner" {
	first=$(sbatch --parsable -o /dev/null -a 1-2 -t 5 --wrap 'exec sleep 600')
	wait_until job_is "${first}_2" RUNNING
	second=$(sbatch --parsable -o /dev/null -a 1-2 -t 5 -d "aftercorr:$first" --wrap true)
	scontrol update job "${second}_1" Nice=1
	run -0 --separate-stderr job_why --json "${second}_1"
	json_is .blockers "[\"${first}_1\"]"
}

@test "job_why changes nothing, makes the same calls for many jobs as for one, and refuses bad ids" {
	same "$(job_why)" 'No job of yours waits.'
	for client in scontrol squeue sacctmgr sbatch scancel sprio; do
		fake "$client" "echo $client \$* >>'$PWD/calls'; exec $(command -v "$client") \"\$@\""
	done
	hold -H
	rm calls && job_why --refresh && few=$(wc -l <calls)
	for tasks in {2..9}; do sbatch -H -n "$tasks" -o /dev/null --wrap true; done
	rm calls && job_why --refresh
	same "$(wc -l <calls)" "$few"
	run ! grep -E '^(sbatch|scancel)|update|release' calls
	run -2 job_why 999999
	contains "$output" 'there is no job 999999'
	run -2 job_why job.sh
	contains "$output" 'use job_estimate'
}

@test "another user's job is explained by that user's limits" {
	needs_root
	sacctmgr -iQ modify user daemon where account=course set MaxJobs=1
	wait_until sh -c 'scontrol -o show assoc_mgr flags=assoc users=daemon | grep -q "MaxJobs=1("'
	first=$(as_second_user sbatch --parsable -A course -o /dev/null -t 5 --wrap 'exec sleep 600')
	second=$(as_second_user sbatch --parsable -A course -o /dev/null -t 5 --wrap 'exec sleep 600')
	wait_until reason_is "$second" AssocMaxJobsLimit
	run -0 --separate-stderr as_second_user job_why --json
	json_is '[.job_id, .cause, .blockers]' "[\"$second\",\"limit\",[\"$first\"]]"
	run -0 --separate-stderr job_why --json "$second"
	json_is '[.cause, .blockers]' "[\"limit\",[\"$first\"]]"
	contains "$output" 'lets you run 1 job at once (MaxJobs)'
}
