#!/usr/bin/env bats
# Limits with the use that other jobs make of them, held against what a real Slurm then does.
# shellcheck disable=SC2154
load helpers
load scenes

setup_file() { start_cluster; }
teardown_file() { stop_cluster; }

setup() {
	enter_scratch
	clear_scene
}

@test "a full queue and a locked account are refusals, but not of a job that is already queued" {
	account full qos MaxSubmitJobsPerUser=2
	hold -A full -H
	queued=$(hold -A full -H)
	expect refused -A full -t 5
	contains "$estimate" 'with 2 jobs in use'
	run -0 job_estimate --queued "$queued"
	account locked GrpSubmitJobs=0
	sacctmgr -iQ modify user "$(id -un)" where account=locked set MaxSubmitJobs=500
	expect refused -A locked -t 5
}

@test "Grp and Max limits are separate" {
	account frozen GrpJobs=0 MaxJobs=50
	expect never:limit -A frozen -t 5
	account wall GrpWall=60 MaxWall=1-0
	expect never:limit -A wall -t 120
	account few MaxSubmitJobs=10 qos GrpSubmitJobs=5000
	expect refused -A few -t 5 --array=1-50
}

@test "UsageFactorSafe scales more than the budget" {
	account scaled qos UsageFactor=4 Flags=UsageFactorSafe MaxWall=60
	FIX=yes expect never:limit -A scaled -t 30
	contains "$why" '--time=00:15:00'
	account quarter qos UsageFactor=0.25 Flags=UsageFactorSafe GrpTRESRunMins=cpu=100
	expect runs -A quarter -t 200
}

@test "a reservation admits only its accounts, and a closed partition hands its jobs on" {
	scontrol -Q create reservationname=theirs starttime=now duration=60 nodes=hm1 accounts=physics
	expect runs -p himem --reservation=theirs -A astro -t 5
	expect waits:reservation -p himem -A open -t 5
	# Newer Slurm lets root into any reservation, so the judge is asked what it does.
	if sbatch --test-only -p himem --reservation=theirs -A open --wrap true; then verdict=runs; else verdict=refused; fi
	expect "$verdict" -p himem --reservation=theirs -A open -t 5
	scontrol delete reservationname=theirs
	scontrol update partitionname=basic state=inactive alternate=himem
	expect runs -p basic -t 5
	holds "$estimate" '.partition == "himem"'
}

@test "pbs2slurm --verify and gpu_avail's flags pass the same check as the estimate" {
	account poor GrpTRESMins=billing=1000
	printf '#PBS -A poor -l walltime=1:00:00\ndate\n' >job.pbs
	run -1 --separate-stderr pbs2slurm --verify --json job.pbs
	json_is 'select(.level == "error").id' '"funds-short"'
	sacctmgr -iQ modify qos normal set MaxTRESPerUser=gres/gpu:v100=0
	wait_until sh -c "gpu_avail --refresh -l 2>&1 | grep -q 'no job of yours could have v100'"
	run -0 --separate-stderr gpu_avail -l --json
	json_is 'select(.type | test("100")) | .flags' $'"--partition=gpu --gres=gpu:a100:1"\nnull'
	run -1 gpu_avail --need v100:1
}
