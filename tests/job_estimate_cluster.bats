#!/usr/bin/env bats
# job_estimate beside real Slurm: each case is also submitted, and the two must agree.
# shellcheck disable=SC2154
load helpers

setup_file() {
	LAB_EDIT='s/^GresTypes=gpu/&,scratch/; s/^AccountingStorageTRES=.*/&,gres\/scratch,license\/matlab/
		s/^(PartitionName=basic .*)/\1,GRES\/scratch=7,License\/matlab=33/; s/^(NodeName=bc[12]) /\1 Gres=scratch:100 /' \
		LAB_EXTRA='Licenses=matlab:4
PartitionName=secret Nodes=hm1 Hidden=YES MaxNodes=1 DefMemPerNode=100 MaxTime=30
PartitionName=club Nodes=ht1 AllowAccounts=astro DefMemPerCPU=10 MaxTime=30' start_cluster
	sacctmgr -i add qos short MaxWall=20 MaxTRESPerJob=cpu=8 MaxTRESPerUser=gres/gpu=2 MaxSubmitJobsPerUser=5
	sacctmgr -i add qos strict Flags=DenyOnLimit GrpWall=10 MaxTRESPerJob=mem=100G
	sacctmgr -i add qos longer MaxWall=30
	scontrol update partitionname=secret qos=longer
	# The controller of 24.11 does not hand a change down to the users of an account below.
	sacctmgr -i modify account physics,astro set QOS=normal,premium,scavenger,grant,short,strict
	sacctmgr -i modify account open set MaxTRESPerJob=node=1 GrpTRES=mem=50G
}

teardown_file() { stop_cluster; }

teardown() {
	[[ ! -s second/Pid ]] || stop_second_cluster
	cancel_all_jobs
}

# agree OPTIONS...: each argument is one request.
agree() {
	printf '%s\n' "$@" | "$TESTS/cluster/ask-slurm" >answers.tsv
	"$TESTS/cluster/check-estimates" answers.tsv job_estimate
}

verdicts() { same "$(tail -n +2 answers.tsv | cut -f 2 | xargs)" "$1"; }

@test "seeded random requests cost what Slurm bills" {
	mapfile -t requests < <("$TESTS/cluster/random-requests" 2026 80)
	agree "${requests[@]}"
}

@test "licences, other GRES, constraints, node lists and hidden partitions" {
	agree '-p basic -L matlab:2' '-p basic -L matlab:5' '-p basic -L matlub' '-p basic -N 2 --gres=scratch:30' \
		'-p basic --exclusive' '-p standard --exclusive -C [icelake*1&cascadelake*2]' '-p standard --exclusive -w sc[2-3]' \
		'-p standard -N 3 -C [icelake|cascadelake]' '-p secret -c 3' '-p club -t 5' '-p club -A astro -t 5' '-p Basic' \
		'-p club -A astro' '-p basic -S 2' '-p basic -L MATLAB' '-p standard -w sc[1-2] -n 1' \
		'-p club -A astro -q short'
	verdicts "runs rejected rejected runs runs runs runs rejected runs never runs rejected never runs rejected runs runs"
}

@test "limits of a QOS and of an association" {
	agree '-p basic -q short -t 20' '-p basic -q short -t 21' '-p basic -q short -t 5 -c 9' '-p secret -q short -t 25' \
		'-p gpu -q short --gres=gpu:1g.5gb:3 -c 1' '-p basic -q short -t 5 -a 1-6' '-p basic -A open -N 2' \
		'-p basic -A open --mem=51G' '-p basic -A open -q premium' '-p basic -A nobody' \
		'-p basic -q short -t 99 --time-min=5' '-p gpu -q strict --gres=gpu:v100:1' '-p smt -q strict -t 10' '-p smt -q strict -t 11' \
		'-p secret -N 1-2'
	# Before 25.05, a GPU job with no --mem is held against a limit as if it took a node's memory.
	local gpu_job=runs
	[[ $(sbatch --version) != *\ 2[0-4].* ]] || gpu_job=rejected
	verdicts "runs never never runs never rejected never never rejected rejected never $gpu_job runs rejected never"
}

@test "a QOS's LimitFactor scales the account's limits, in a dump too" {
	sacctmgr -i add qos double LimitFactor=2
	sacctmgr -i add qos half LimitFactor=0.5
	sacctmgr -i modify account open set QOS+=double,half
	agree '-p basic -A open -q double --mem=100G' '-p basic -A open -q double --mem=101G' \
		'-p basic -A open -q half --mem=26G' '-p basic -A open -q double -N 2'
	verdicts "runs never never runs"
	slurmbox config --dump >dump.ini
	"$TESTS/cluster/check-estimates" answers.tsv job_estimate --site dump.ini
}

@test "the default account and QOS, and the QOS's factor, come from Slurm" {
	run -0 --separate-stderr job_estimate --json -t 10 -n 2
	json_is '[.account, .qos, .partition, .cost]' '["physics","normal","standard",2000]'
	run -0 job_estimate -t 10 -n 2 -q premium
	same "$output" "Estimated job cost: 4000.0000 slurm-billing-units"
}

@test "a QOS that was just granted is not refused from the cache" {
	run -1 job_estimate -t 1 -A course -q premium
	sacctmgr -i modify account course set QOS+=premium
	run -0 job_estimate -t 1 -A course -q premium
}

@test "a heterogeneous job, and one with #PBS lines, cost what Slurm bills" {
	printf '%s\n' '#!/bin/sh' '#SBATCH -n 2 -t 7 --mem=20G -p basic' '#SBATCH hetjob' '#SBATCH -c 3' 'sleep 60' >het.sh
	printf '%s\n' '#!/bin/sh' '#SBATCH -t 1 -p himem' '#PBS -l walltime=7,nodes=1:ppn=3,mem=1gb' 'sleep 60' >mixed.sh
	printf '%s\n' '#!/bin/sh' '#SBATCH -t 7 -p smt' '#SBATCH hetjob' '#SBATCH -p gpu --gres=gpu:v100:1' 'sleep 60' >gpu.sh
	for name in het.sh gpu.sh mixed.sh; do
		id=$(sbatch --parsable "$name")
		wait_until queue_is_empty -t pending
		billed=$(squeue -h -j "$id" -O tres-alloc:200 | sed 's/.*billing=//' | awk '{ sum += $1 } END { print sum }')
		run -0 --separate-stderr job_estimate --json "$name"
		json_is '[.billing, .minutes]' "[$billed,7]"
	done
}

@test "--queued prices a waiting job as its options are priced" {
	while read -ra options; do
		id=$(sbatch --parsable -H "${options[@]}" --wrap true)
		wanted=$(job_estimate --json "${options[@]}" </dev/null | jq -c '[.cost, .cpus, .mem_mb, .account]')
		run -0 --separate-stderr job_estimate --json --queued "$id"
		json_is '[.cost, .cpus, .mem_mb, .account]' "$wanted"
	done <<-'REQUESTS'
		-p basic --exclusive -t 10
		-N 2 --ntasks-per-node=3 -c 2 --mem=33000 -A astro -q premium
		-p gpu --gres=gpu:v100:2 -t 5
		-p gpu -G a100:2 --mem-per-gpu=60G --cpus-per-gpu=6
		-p gpu -n 2 --gpus-per-task=a100:1 --mem-per-cpu=1500
		-p smt -n 4 --hint=nomultithread -a 1-99:2%4
		-p himem --mem=100G
		-p basic -L matlab:2 -N 1-2 -n 8 --mem=0
		-p basic -t 5 -n 2 : -p himem -c 4
		-N 1-3 -t 5
		-n 8 -O
	REQUESTS
	run -2 job_estimate --queued 999999
	contains "$output" "not in the queue"
}

@test "--start gives Slurm's start, and submits nothing" {
	run -0 --separate-stderr job_estimate --start -t 5 -p gpu --gres=gpu:a100:2 --wrap 'touch ran'
	[[ ${lines[1]} =~ ^Expected\ start:\ 20[0-9-]+T[0-9:]+$ ]]
	same "$stderr" ""
	run -0 --separate-stderr job_estimate --start --json srun -t 5 -p smt -n 3 --pty bash
	json_is '[(.expected_start | type), .warnings]' '["string",[]]'
	run -1 job_estimate --start -t 5 --deadline=2020-01-01
	contains "$output" "sbatch: "
	queue_is_empty
}

@test "--start warns when a site plug-in changes the job" {
	fake sbatch 'echo "sbatch: Job 9 to start at 2030-01-01T00:00:00 using 48 processors on nodes sc1 in partition whole" >&2'
	run -0 job_estimate --start -t 5
	contains "$output" "partition whole, not standard"
	contains "$output" "48 CPUs, not 1"
}

@test "a reservation chooses the partition and the nodes" {
	scontrol create reservation reservationname=class users="$(id -un)" nodes=gv1 partition=gpu starttime=now duration=10
	run -0 --separate-stderr job_estimate --json -t 5 --reservation=class --gres=gpu:1
	json_is '[.partition, .billing_min, .billing_max]' '["gpu",2000,2000]'
	run -1 job_estimate --reservation=clas
	contains "$output" "did you mean 'class'"
	scontrol delete reservationname=class
}

@test "nodes that are all draining are a warning, and components need a node each" {
	scontrol update nodename=hm1 state=drain reason=test
	run -0 job_estimate -p himem -t 5
	scontrol update nodename=hm1 state=resume
	contains "$output" "out of service"
	run -1 job_estimate -p himem -t 5 : -p himem
	contains "$output" "components share no node"
}

@test "a budget that pays for the cheapest placement only is a warning" {
	sacctmgr -i add account small GrpTRESMins=billing=10000
	sacctmgr -i add user "$(id -un)" account=small
	run -0 job_estimate -A small -p gpu --gres=gpu:1 -t 4
	contains "$output" "only on cheaper nodes"
	run -1 job_estimate -A small -p gpu --gres=gpu:1 -t 12
}

@test "-M asks the named cluster" {
	run -0 job_estimate -M lab -t 1
	same "$output" "Estimated job cost: 100.0000 slurm-billing-units"
	run -3 job_estimate -M elsewhere -t 1
	contains "$output" elsewhere
}

# A second controller on the same database, whose basic partition costs three times as much.
start_second_cluster() {
	local port
	port=$(sed -n 's/^SlurmctldPort=//p' "$SLURM_CONF")
	mkdir second
	cp "$LAB"/{gres,cgroup}.conf second
	sed -E "s/^ClusterName=.*/ClusterName=second/; s/^SlurmctldPort=.*/SlurmctldPort=$((port + 3))/
		s#^(StateSaveLocation)=.*#\1=$PWD/second#; s#^(Slurmctld(Pid|Log)File)=.*#\1=$PWD/second/\2#
		s/^AccountingStorageEnforce=.*/SlurmdTimeout=0/; s/(NodeAddr=127.0.0.1) Port=[0-9]+/\1 Port=$((port + 4))/
		s/CPU=50,/CPU=150,/; /^PartitionName=himem/d" "$SLURM_CONF" >second/slurm.conf
	sacctmgr -i add cluster second
	SLURM_CONF=$PWD/second/slurm.conf PATH=$PATH:/usr/sbin slurmctld 3>&-
	wait_until sinfo -M second
}

stop_second_cluster() {
	local pid
	pid=$(<second/Pid)
	kill "$pid"
	timeout 20 tail -s 0.1 --pid="$pid" -f /dev/null
}

@test "a list of clusters is priced on the most expensive that would run the job" {
	start_second_cluster
	for list in lab,second all; do
		run -0 --separate-stderr job_estimate --json -M "$list" -p basic -t 10
		json_is '[.cluster, .cost, .cost_min, .cost_max]' '["second",1500,500,1500]'
		contains "$stderr" "on lab it costs 500"
	done
	run -1 job_estimate -M lab,second -p basic -t 10 --max-cost 1000
	run -0 --separate-stderr job_estimate --json -M second,lab -p himem -t 10
	json_is '[.cluster, .cost]' '["lab",2000]'
	contains "$stderr" "on second it would not run (there is no partition 'himem'"
	run -1 job_estimate -M all -p nowhere
	run -0 job_estimate -M lab,elsewhere -t 1
	contains "$output" "cluster elsewhere did not answer"
	run -3 job_estimate -M lab,elsewhere -t 1 --max-cost 1000
	run -2 job_estimate -M all --queued 1
}

@test "--each warns when a budget pays for each script but not for all" {
	sacctmgr -i add account shared GrpTRESMins=billing=10000
	sacctmgr -i add user "$(id -un)" account=shared
	printf '#!/bin/sh\n#SBATCH -A shared -t 40\n' >one.sh
	printf '#!/bin/sh\n#SBATCH -A shared -t 20 -a 1-3 -L matlab\n' >array.sh
	printf '#!/bin/sh\n#SBATCH -A open -t 400\n' >other.sh
	wait_until job_estimate one.sh
	run -0 job_estimate --each one.sh array.sh other.sh
	lacks "$output" "cannot pay"
	run -0 job_estimate --each one.sh array.sh other.sh one.sh
	contains "$output" "account 'shared' cannot pay for all the jobs"
	contains "$output" "together they need 14000, with 10000 available"
}

@test "--max-cost does not pass a price that lacks the QOS's factor" {
	run -1 job_estimate -q premium -t 120 --max-cost 15000
	fake sacctmgr 'echo "sacctmgr: error: Problem talking to the database: Connection refused" >&2; exit 1'
	run -0 job_estimate --refresh -q premium -t 120
	run -3 job_estimate --refresh -q premium -t 120 --max-cost 15000
	contains "$output" "--max-cost cannot be checked"
	run -3 job_estimate --refresh -t 120 --max-cost 15000
	rm fakes/sacctmgr
	fake scontrol "case \"\$*\" in *assoc_mgr*) exit 1 ;; esac; exec $(command -v scontrol) \"\$@\""
	run -1 job_estimate --refresh -q premium -t 120 --max-cost 15000
	run -3 job_estimate --refresh -t 120 --max-cost 15000
}

@test "--queued takes no word of a job's name for a key, and guards against --mem=0" {
	id=$(sbatch --parsable -H -J $'a Partition=himem\nQOS=premium' -p gpu --gres=gpu:1g.5gb:1 -t 10 --wrap true)
	run -0 --separate-stderr job_estimate --json --queued "$id" --max-cost 50000
	json_is '[.partition, .qos, .cost, .basis]' '["gpu","normal",8500,"queue"]'
	run -3 job_estimate --queued "$id" --max-cost 9000
	run -0 job_estimate --queued "$id" --max-cost 9000 --mem-per-cpu=1G
}

@test "another user gets their own accounts" {
	needs_root
	run -0 --separate-stderr as_second_user job_estimate --json -t 1
	json_is '[.account, .cost]' '["physics",100]'
	run -1 as_second_user job_estimate -t 1 -A astro
	contains "$output" "you have no account 'astro'"
	run -1 job_estimate --uid="$(id -u daemon)" -t 1 -A astro
	contains "$output" "no account 'astro'"
	run -1 job_estimate --uid=no-such-person -t 1
	contains "$output" "there is no such user"
}
