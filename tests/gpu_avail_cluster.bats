#!/usr/bin/env bats
# gpu_avail against what real Slurm lets an ordinary user start. Others' jobs and reservations are root's.
# shellcheck disable=SC2154
load helpers

setup_file() {
	LAB_EDIT='s/^GresTypes=gpu/&,shard/; s/Gres=gpu:v100:2/&,shard:8/; s/Features=smt/& Gres=gpu:t4:4/
		s/Features=himem,icelake/& Gres=gpu:h100:1/
		/Type=v100/{p; s/gv1(.*)v100(.*)0-1/ht1\1t4\20-3/p; s/ht1(.*)t4(.*)\[0-3\]/hm1\1h100\20/p; s/.*/NodeName=gv1 Name=shard Count=8/}' \
		LAB_EXTRA='PartitionName=twin Nodes=ga[1-2] Hidden=YES TRESBillingWeights=GRES/gpu=9000' start_cluster
	sacctmgr -i add account staff
	scontrol update PartitionName=himem AllowAccounts=staff
}

teardown_file() { stop_cluster; }

teardown() {
	cancel_all_jobs
	scontrol -o show reservation | sed -n 's/^\(ReservationName=[^ ]*\).*/\1/p' | xargs -r -n 1 scontrol delete
	scontrol update nodename=ga2 state=resume 2>/dev/null || true
}

as_user() { if ((EUID == 0)); then as_second_user "$@"; else "$@"; fi; }

submit() { as_user sbatch --parsable -o /dev/null -t 5 "$@" --wrap 'exec sleep 300'; }
occupy() { wait_until job_is "$(submit "$@")" RUNNING; }
reserve() { scontrol create reservation=event duration=60 starttime=now "$@" >/dev/null; }

running_tasks_are() { [[ $(squeue -h -r -t running -j "$1" | wc -l) == "$2" ]]; }
was_considered() { [[ $(squeue -h -j "$1" -o '%T %r') != 'PENDING None' ]]; }

# stands_at TYPE [USED,UNAVAILABLE,STRANDED,FREE] SBATCH_OPTION...: and exactly FREE jobs start.
stands_at() {
	local type=$1 counts=$2 job=(--gres="gpu:$1:1" -c 1 --mem=1M "${@:3}") free next
	run -0 --separate-stderr as_user gpu_avail --json
	json_is "select(.type == \"$type\") | [.used, .unavailable, .stranded, .free]" "$counts"
	free=$(jq '.[3]' <<<"$counts")
	((free == 0)) || wait_until running_tasks_are "$(submit -a "1-$free" "${job[@]}")" "$free"
	next=$(submit "${job[@]}")
	wait_until was_considered "$next"
	job_is "$next" PENDING
	scancel "$next"
	run -0 as_user gpu_avail
	contains "$output" "$type: 0 GPUs free"
}

@test "it covers the partitions that the user may submit to, and a node once" {
	run -0 as_user gpu_avail
	same "$output" $'1g.5gb: 7 GPUs free\n4g.20gb: 2 GPUs free\na100: 8 GPUs free\nt4: 4 GPUs free\nv100: 2 GPUs free'
	run -0 --separate-stderr as_user gpu_avail -p himem
	same "$output" "h100: 0 GPUs free"
	contains "$stderr" "partition himem does not take account physics"
}

@test "a user with no account is told that no job would be taken" {
	needs_root
	run -0 --separate-stderr setpriv --reuid=bin --clear-groups gpu_avail
	contains "$stderr" 'you have no account on this cluster'
	run -0 --separate-stderr as_user gpu_avail
	same "$stderr" ''
}

@test "on a busy day, exactly the free GPUs of each type can be had" {
	occupy -p gpu -w ga1 --gpus=a100:3
	occupy -p gpu -w ga2 --gres=gpu:1
	occupy -p gpu -w gv1 -c 28 --mem=10G
	occupy -p gpu --gres=gpu:1g.5gb:2 -c 45 --mem=1G
	scontrol update nodename=ga2 state=drain reason='fan fault, State=IDLE'
	stands_at a100 '[4,3,0,1]' -p gpu
	stands_at v100 '[0,0,2,0]' -p gpu
	stands_at 4g.20gb '[0,0,0,2]' -p gpu
	stands_at 1g.5gb '[2,0,4,1]' -p gpu
}

@test "a job takes a whole core, some memory, or with --exclusive all" {
	occupy -p smt -c 60 --mem=1G
	occupy -p gpu -w gv1 --mem=$((256000 - 32000)) # What is left is DefMemPerGPU, until one job starts.
	occupy -p gpu -w ga1 --exclusive
	stands_at t4 '[0,0,2,2]' -p smt
	stands_at v100 '[0,0,1,1]' -p gpu
	stands_at a100 '[4,0,0,4]' -p gpu
}

@test "a GPU with a shard in use cannot be had whole" {
	occupy -p gpu --gres=shard:3 --mem=1G
	stands_at v100 '[1,0,0,1]' -p gpu
}

@test "others' reservations take nodes or cores, also just before they begin" {
	# Without root, the tests' user is the SlurmUser, whom newer Slurm lets into any reservation.
	needs_root
	reserve users=root nodes=ga1
	reserve users=root nodes=ga2 corecnt=46 reservation=cores
	reserve users=root nodes=gv1 starttime=now+4minutes reservation=soon
	reserve users=root nodes=gm1 starttime=now+30minutes reservation=later
	stands_at a100 '[0,6,0,2]' -p gpu
	stands_at v100 '[0,2,0,0]' -p gpu
	stands_at 4g.20gb '[0,0,0,2]' -p gpu
}

@test "the user's own reservation is free, with the flags that get it" {
	reserve accounts=course nodes=gv1
	run -0 --separate-stderr as_user gpu_avail -l --json
	contains "$stderr" "2 of the free v100 are reserved for you: give --reservation=event"
	read -ra flags < <(jq -r 'select(.type == "v100") | .flags' <<<"$output")
	# Without root, the tests' user is the SlurmUser, whom newer Slurm admits under any account.
	((EUID != 0)) || same "${flags[1]}" --account=course
	same "${flags[0]} ${flags[*]: -2}" "--partition=gpu --gres=gpu:v100:1 --reservation=event"
	stands_at v100 '[0,0,0,2]' "${flags[@]}"
}

@test "-l gives Slurm's own price for the flags, the demand and the next end" {
	run -0 --separate-stderr as_user gpu_avail -l --json --units billing-hours
	while read -ra offer; do
		id=$(submit "${offer[@]:1}" -t 30)
		wait_until job_is "$id" RUNNING
		contains "$(squeue -h -j "$id" -O tres-alloc:0)," "billing=${offer[0]},"
	done < <(jq -r '"\(.price_per_hour) \(.flags)"' <<<"$output")
	json_is 'select(.type == "a100") | .price_per_hour' 6000

	submit -p gpu --gres=gpu:v100:2 -a 1-3
	submit -p gpu --gres=gpu:v100:2 --hold
	submit -p gpu -w gv1 --gres=gpu:2
	run -0 --separate-stderr as_user gpu_avail -l --json
	json_is 'select(.type == "v100") | [.waiting, .waiting_any, .next_free_s > 1500, .next_free_s <= 1800]' '[6,2,true,true]'
	run -0 --separate-stderr as_user gpu_avail --by-user --json
	json_is 'select(.type == "v100" or .type == "t4") | [.user, .type, .used, .jobs, .waiting]' \
		"$(printf '["%s","t4",1,1,0]\n["%s","v100",1,1,6]' "$(as_user id -un)"{,})"
}

@test "the flags ask for less where the default CPUs and memory would not fit" {
	occupy -p gpu -w gv1 -c 26 --mem=1G
	occupy -p smt --mem=255000
	run -0 --separate-stderr as_user gpu_avail -l --json
	json_is 'select(.type == "v100") | .flags' '"--partition=gpu --gres=gpu:v100:1 --cpus-per-task=1"'
	json_is 'select(.type == "t4") | .flags' '"--partition=smt --gres=gpu:t4:1 --mem=250M"'
	while read -ra flags; do
		occupy "${flags[@]}"
	done < <(jq -r .flags <<<"$output")
}

@test "it makes at most six calls to the controller, whatever the user's variables" {
	for client in scontrol squeue sinfo; do
		fake "$client" "echo $client >>$PWD/calls; exec $(command -v "$client") \"\$@\""
	done
	reserve users=root nodes=ga1
	: >calls
	SLURM_TIME_FORMAT=relative SQUEUE_PARTITION=basic run -0 gpu_avail -l
	(($(wc -l <calls) <= 6))
	: >calls
	run -0 gpu_avail
	lacks "$(<calls)" squeue
}

@test "with the database down it still counts, and says that prices lack the QOS's factor" {
	fake sacctmgr 'echo "Problem talking to the database" >&2; exit 1'
	run -0 --separate-stderr gpu_avail -l -p gpu --json
	json_is 'select(.type == "a100") | .free' 8
	contains "$stderr" "prices have no QOS factor"
}

@test "under PrivateData the counts hold, and what is hidden is not shown as zero" {
	needs_root
	echo PrivateData=jobs,reservations,usage >>"$SLURM_CONF"
	scontrol reconfigure
	reserve users=root nodes=ga1
	wait_until job_is "$(sbatch --parsable -o /dev/null -p gpu --gres=gpu:a100:3 --wrap 'exec sleep 300')" RUNNING
	wait_until bash -c 'scontrol show node ga1 | grep -q RESERVED'
	run -0 --separate-stderr as_second_user gpu_avail -l --json
	json_is 'select(.type == "a100") | [.waiting, .next_free_s]' '[null,null]'
	contains "$stderr" "hides other users' jobs"
	run -0 --separate-stderr as_second_user gpu_avail --by-user --json
	json_is . '{"user":null,"type":"a100","used":3,"jobs":null,"waiting":null}'
	stands_at a100 '[3,4,0,1]' -p gpu
}
