#!/usr/bin/env bats
# Centres' published prices and limits, from the bundled sites and from rules in fixtures.
# shellcheck disable=SC2154
load helpers

at() { SITE=$1; }
under() { SITE=$FIXTURES/tariffs/$1.ini; }

# costs 'AMOUNT UNIT' OPTION...: the job can run, at that price.
costs() {
	run -0 --separate-stderr job_estimate --site "$SITE" "${@:2}"
	same "$output" "Estimated job cost: $1"
}

# gives FILTER WANTED OPTION...
gives() {
	run -0 --separate-stderr job_estimate --site "$SITE" --json "${@:3}"
	json_is "$1" "$2"
}

# refuses PART_OF_THE_REASON OPTION...
refuses() {
	run -1 --separate-stderr job_estimate --site "$SITE" "${@:2}"
	contains "$stderr" "$1"
}

# has_nodes COUNT OPTION...: so many nodes meet the options, and no more.
has_nodes() {
	gives .nodes "$1" -t 1 -N "$1" "${@:2}"
	run -1 job_estimate --site "$SITE" -t 1 -N $(($1 + 1)) "${@:2}"
}

@test "every bundled site checks clean, and each of its examples can run" {
	for site in roar incline haicore rudra; do
		run -0 --separate-stderr slurmbox config --check --site "$site"
		same "$stderr" ""
		for script in "$EXAMPLES/$site"/*.slurm; do
			run -0 job_estimate --site "$site" "$script"
		done
	done
}

@test "no bundled site is named in the C code, but in examples of --help" {
	run -1 grep -riE '\b(incline|haicore|rudra|nersc|tacc|lumi|gadi|roihu|leuven|sigma2)\b' "$TESTS/../applets" "$TESTS/../multicall.c"
	same "$(grep -rhiw roar "$TESTS/../applets" "$TESTS/../multicall.c" | grep -v -- '--site roar')" ""
}

@test "roar: the published example" {
	at roar
	costs '0.0021 credits' "$EXAMPLES/roar/comsol.slurm"
	costs '6000.0000 slurm-billing-units' --units slurm-billing-units "$EXAMPLES/roar/comsol.slurm"
}

@test "roar: a job pays for its cores or their memory, whichever is more" {
	at roar
	gives .billing $((4 * 124)) -p standard -n 1 --mem=32G
	gives .billing $((8 * 124)) -p standard -N 1 -n 8 --mem=32G
	gives .billing $((8 * 66)) -p basic -n 1 --mem=32G
	for cores in 1 2 3 7 11 48; do
		gives .billing $((cores * 187)) -p himem -n 1 --mem=$((cores * 20))G
	done
}

@test "roar: a month of each thing costs what the price list says" {
	at roar
	month() { gives '.cost * 100 | round' "$1" -a 1-3 -t 10-0 "${@:2}"; }
	month 100 -p basic
	month 188 -p standard
	month 283 -p himem # The list's 2.84 is a weight of 187.4, and Slurm's are whole.
	month 8823 -p standard --gres=gpu:a100:1
	month 3638 -p standard --gres=gpu:p100:1
	gives '[.billing_min, .billing]' '[832,5823]' -p standard --gres=gpu:1
	gives .billing $((48 * 124)) -p standard --gres=gpu:a100:1 -c 48
}

@test "roar: time limits and nodes" {
	at roar
	gives .partition '"open"' -t 48:00:00
	refuses 'partition open allows' -t 48:01:00
	gives .minutes 20160 -p himem -t 14-0
	refuses 'partition basic allows' -p basic -t 14-0:1
	has_nodes 360 -p basic
	has_nodes 475 -p open
	has_nodes 28 -p himem -C himem
	has_nodes 233 -p standard -C 'sc&haswell&open'
	has_nodes 140 -p standard -C icelake
	has_nodes 35 -p standard --ntasks-per-node=64
	has_nodes 30 -p standard --gres=gpu:a100:2
	has_nodes 12 -p standard --gres=gpu:a40:1
	has_nodes 2 -p standard --gres=gpu:v100:4
	has_nodes 1 -p standard --gres=gpu:a100_1g:14
	refuses gpu -p basic --gres=gpu:1
}

@test "incline: the published examples" {
	at incline
	costs '32.0000 CPUH' -n 2000 -t 4:00:00
	gives .nodes 8 -n 2000
	costs '320.0000 CPUH' -n 2000 -t 4:00:00 -a 1-10
	costs '48.0000 GPU-CPUH' -p gpu --gres=gpu:1 -t 2-0
	costs '30.0000 HM-CPUH' -p hm -t 30:00:00
}

@test "incline: each node of a mixed job is charged to its own pool" {
	at incline
	gives '[.charges[] | [.cost, .unit]] | sort' '[[5,"HM-CPUH"],[10,"CPUH"]]' "$EXAMPLES/incline/hetero.slurm"
	gives '[.charges[] | [.cost, .unit]] | sort' '[[1,"GPU-CPUH"],[2,"CPUH"]]' -p compute -N 2 -t 60 : -p gpu -t 60
}

@test "incline: limits on time, jobs and GPUs" {
	at incline
	gives '[.minutes, .tasks_at_once]' '[720,10]' -t 12:00:00 -a 1-50
	refuses 'partition compute allows' -t 12:01:00
	gives '[.minutes, .tasks_at_once]' '[60,1]' -p compute-dev -t 60 -a 1-50
	refuses 'partition compute-dev allows' -p compute-dev -t 61
	gives '[.cost, .tasks_at_once]' '[4800,1]' -p compute-long -t 100-0 -a 1-2
	refuses gpu -p gpu --gres=gpu:3 -t 60
}

@test "haicore: defaults, and the prices of GPUs and slices" {
	at haicore
	gives '[.partition, .minutes, .gpus, .cpus, .mem_mb]' '["normal",10,1,38,125400]'
	costs '1.0000 GPUh' -t 60
	gives '[.cost, .cpus, .mem_mb]' '[288,152,501600]' --gres=gpu:full:4 -t 72:00:00 -C 'LSDF&BEEOND'
	costs '1.0000 GPUh' --gres=gpu:1g.5gb:1 -t 7:00:00
	costs '2.0000 GPUh' --gres=gpu:2g.10gb:1 -t 7:00:00
	costs '4.0000 GPUh' --gres=gpu:4g.20gb:1 -t 7:00:00
	gives '[.cost, .mem_mb]' '[40,5000000]' -p advanced -N 10 --gres=gpu:4 -t 60
	gives '[.cost, .mem_mb]' '[24,3000000]' -p advanced-gpu8 -N 3 --gres=gpu:8 -t 60
}

@test "haicore: limits" {
	at haicore
	gives .tasks_at_once 3 -a 1-20
	for partition in normal advanced advanced-gpu8; do
		refuses "partition $partition allows" -p "$partition" --gres=gpu:1 -t 72:01:00
	done
	has_nodes 1 -p normal
	has_nodes 10 -p advanced --gres=gpu:1
	has_nodes 3 -p advanced-gpu8 --gres=gpu:1
	gives .cpus 152 -n 152
	run -1 job_estimate --site haicore -n 153
	gives .cpus 256 -p advanced-gpu8 -N 1 -n 256 --gres=gpu:1
	gives .runnable true --ntasks-per-node=76
	refuses 76 --ntasks-per-node=77
	refuses 76 -p advanced --ntasks-per-node=77
	refuses gpu --gres=gpu:full:5
	refuses gpu -p advanced-gpu8 --gres=gpu:9
	refuses 501600 --mem=501601
	gives .mem_mb 1000000 -p advanced --gres=gpu:1 --mem=1000000
	refuses 1000000 -p advanced --gres=gpu:1 --mem=1000001
	gives '[.cost, .warnings]' '[4968,[]]' -a 1-69 -t 72:00:00
	gives '[.cost, (.warnings[0] | contains("5000 GPUh"))]' '[5040,true]' -a 1-70 -t 72:00:00
	run -0 slurmbox rates --site haicore
	contains "$output" "allowance is 5000 GPUh, reset yearly"
}

@test "rudra: core-hours, and a time limit that falls with size" {
	at rudra
	gives '[.partition, .cost, .unit]' '["standard",96,"cpu-hours"]' -N 1 -n 48
	for step in 1=4-0 8=4-0 9=2-0 16=2-0 17=1-0 32=1-0; do
		gives .runnable true -N "${step%=*}" -t "${step#*=}"
		refuses 'partition standard allows' -N "${step%=*}" -t "${step#*=}:1"
	done
	refuses 'allows 32' -N 33 -t 1
	refuses 'on 9 nodes' -n $((8 * 48 + 1)) -t 4-0
	gives .tasks_at_once 10 -a 1-50
	gives .gpus 2 -p gpu --gres=gpu:a100:2
	gives .mem_mb $((768 * 1024)) --mem=768G
	run -1 job_estimate --site rudra -p cpu --mem=768G
	run -0 slurmbox config --site rudra -P
	contains "$output" 'rudra.ini|half-yearly'
}

@test "node-hours with a QOS factor, a minimum time, a discount for size, and shares" {
	under nersc
	costs '6.0000 billing-hours' -N 3 -t 4:00:00 -q preempt
	costs '3.0000 billing-hours' -N 3 -t 10 -q preempt
	costs '1.7500 billing-hours' -N 3 -t 35
	costs '5.0000 billing-hours' -p shared --gpus=2 -t 10:00:00
	costs '127.0000 billing-hours' -N 127 -t 60
	costs '64.0000 billing-hours' -N 128 -t 60
	costs '0.0000 billing-hours' -N 128 -t 60 -q overrun
}

@test "a queue's rate for at least 15 minutes" {
	under tacc
	costs '2.0000 billing-hours' -N 4 -t 5
	costs '4.0000 billing-hours' -N 4 -t 30
}

@test "each term rounded up" {
	under lumi
	costs '96.0000 billing-hours' -c 4 --mem=4G -t 1-0
	costs '384.0000 billing-hours' -c 4 --mem=32G -t 1-0
	costs '408.0000 billing-hours' -c 4 --mem=33G -t 1-0
	costs '24.0000 billing-hours' -p small-g --gres=gpu:2 -t 1-0
	costs '24.0000 billing-hours' -p small-g --gres=gpu:1 --mem=128G -t 1-0
	costs '24.0000 billing-hours' -p small-g --gres=gpu:1 -c 9 -t 1-0
}

@test "memory's share of a node's CPUs, not rounded" {
	under gadi
	costs '320.0000 billing-hours' -c 8 --mem=128G -t 5:00:00
	costs '716.2304 billing-hours' -p large -c 12 --mem=380G -t 5:00:00
}

@test "the largest term plus local disk" {
	under roihu
	costs '12.0000 billing-hours' -c 4 --mem=16G -t 2:00:00
	costs '16.0000 billing-hours' -c 4 --mem=16G --tmp=100G -t 2:00:00
	gives '.billing * 579 / 3600 * 100 | round' 4632 -p medium -t 60
}

@test "a rate that is rounded down" {
	under leuven
	costs '54900.0000 slurm-billing-units' -n 144 -t 150
	under sigma2
	costs '43.0000 billing-hours' -c 40 --mem=172000M -t 60
}

@test "money, eighths of a node and a minimum charge" {
	under money
	costs '0.6000 EUR' -c 16 -t 60
	costs '1.2000 EUR' -c 17 -t 60
	costs '1.2000 EUR' -c 1 --mem=33G -t 60
	costs '0.2500 EUR' -c 1 -t 1
	costs '1.0000 EUR' -c 1 -t 1 -a 1-4
	costs '0.0000 EUR' -c 1 -t 1 -q free
	costs '0.1250 node-hours' -c 1 -t 60 --units node-hours
}
