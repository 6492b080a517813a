#!/usr/bin/env bats
# Each quirk of core/cluster/quirks.def, in the last release before each boundary and the first after it.
load helpers

RELEASES=(20.11 21.08 22.05 23.02 23.11 24.05 24.11 25.05 25.11 26.05)

release_before() {
	local i
	for i in "${!RELEASES[@]}"; do [[ ${RELEASES[i + 1]:-} != "$1" ]] || echo "${RELEASES[i]}"; done
}

# changes_in RELEASE BEFORE AFTER FUNCTION ARGUMENT...: the function is given a release, and prints an answer.
changes_in() {
	same "$("$4" "$(release_before "$1")" "${@:5}")" "$2"
	same "$("$4" "$1" "${@:5}")" "$3"
}

# estimate RELEASE FILTER OPTION...: "no" for a job that would not run.
estimate() {
	{
		sed "s/^slurm_version = .*/slurm_version = $1/" "$FIXTURES/job_estimate/lab.ini"
		printf '[nodes four]\ncount = 2\ncpus = 32\nsockets = 4\nmemory = 256G\ngres = gpu:4\n'
		printf '[partition socket]\nnodes = four\nallocate = socket\ndefault_mem_per_cpu = 1G\n'
		printf '[partition wide]\nnodes = four\nmin_nodes = 2\n'
	} >site.ini
	job_estimate --site site.ini --json --no-advice -t 5 "${@:3}" 2>/dev/null | jq -r "if .runnable then $2 else \"no\" end"
}

# The recorded cluster, as if it ran that release. Its user's account, low, is below the only one that basic allows.
pretend_release() {
	mkdir "$1"
	cp "$FIXTURES"/job_estimate/26.05/{node,reservation} "$1"
	sed "s/^SLURM_VERSION .*/SLURM_VERSION = $1.0/" "$FIXTURES/job_estimate/26.05/config" >"$1/config"
	sed 's/AllowAccounts=ALL/AllowAccounts=high/' "$FIXTURES/job_estimate/26.05/partition" >"$1/partition"
	echo "No licenses configured in Slurm." >"$1/licenses"
	cat >"$1/assoc_mgr" <<-END
		Current Association Manager state
		Association Records
		ClusterName=lab Account=high UserName= Partition= ID=2 ParentAccount= DefAssoc=No GrpTRESMins=cpu=N(0) GrpTRESRunMins=cpu=N(0)
		ClusterName=lab Account=low UserName= Partition= ID=3 ParentAccount=high(2) DefAssoc=No GrpTRESMins=cpu=N(0) GrpTRESRunMins=cpu=N(0)
		ClusterName=lab Account=low UserName=$(id -un)($EUID) Partition= ID=4 ParentAccount= DefAssoc=Yes GrpTRESMins=cpu=N(0) GrpTRESRunMins=cpu=N(0)
		QOS Records
	END
	fake scontrol "cd '$PWD/$1'; for word; do [ -f \"\$word\" ] && exec cat \"\$word\"; done; exit 1"
	fake sacctmgr "echo \"\$*\" >>'$PWD/$1/asked'; exit 1"
	fake sacct "echo \"\$*\" >>'$PWD/$1/asked'; exit 1"
	export XDG_CACHE_HOME=$PWD/$1/cache
}

# asks_for RELEASE COLUMN COMMAND...: whether the command asks the database for that column.
asks_for() {
	pretend_release "$1"
	"${@:3}" >/dev/null 2>&1 || true
	[[ -s $1/asked ]] && if grep -qi "$2" "$1/asked"; then echo yes; else echo no; fi
}

is_closed() {
	pretend_release "$1"
	job_estimate --json -p basic -A low -t 5 2>/dev/null | jq 'any(.findings[]; .id == "partition-closed")'
}

@test "every boundary of every quirk is tried, here or in a unit test" {
	local name from before boundary count=0
	while read -r name from before; do
		count=$((count + 1))
		! grep -qw "QUIRK_$name" "$TESTS"/unit/*.c || continue
		for boundary in $from $before; do
			[[ $boundary == [0-9]* ]] || continue
			contains "$name: $(sed -n "/^@test \"$name\"/,/^}/p" "$BATS_TEST_FILENAME")" "changes_in ${boundary:0:2}.${boundary:2} "
		done
	done < <(tr '\n' ' ' <"$TESTS/../applets/core/cluster/quirks.def" | grep -oE 'QUIRK\([^)]*' | cut -c 7- | tr -d ,)
	((count > 20))
}

@test "UNTYPED_GPU_BILLED_UNTYPED" {
	changes_in 21.08 400 2000 estimate .billing -p gpu --gres=gpu:1 -C v100
}

@test "DIGIT_TYPE_NEEDS_COUNT" {
	changes_in 21.08 1 no estimate .gpus -p gpu --gres=gpu:1g.5gb
	changes_in 23.11 no 1 estimate .gpus -p gpu --gres=gpu:1g.5gb
}

@test "MIN_CPUS_MAY_EXCEED_TASKS" {
	changes_in 21.08 no 8 estimate .cpus -N 1 --ntasks-per-node=3 --mincpus=8
	changes_in 23.02 8 no estimate .cpus -N 1 --ntasks-per-node=3 --mincpus=8
}

@test "MIN_CPUS_ADDS_CPUS" {
	changes_in 24.11 16 6 estimate .cpus -N 2 -n 6 --mincpus=8
}

@test "ADDED_CPUS_SHARED_EVENLY" {
	changes_in 24.11 5 6 estimate .cpus -p himem -N 1 -n 2 --mem=100G
}

@test "NODE_LIST_IS_NO_CHOICE" {
	changes_in 23.02 no 1 estimate .nodes -N 1 -w 'sc[1-2]'
}

@test "GPU_CPUS_SET_ASIDE_BY_JOB" {
	changes_in 23.02 24 32 estimate .cpus -p gpu -N 2 --gpus=a100:6
}

@test "REQUEST_IGNORES_GPU_MEMORY" {
	changes_in 25.05 4638 2000 estimate '.components[1].billing' -p himem : -p gpu --gres=gpu:v100:1
}

@test "COMPONENT_BILLED_AS_ASKED" {
	changes_in 26.05 1200 50 estimate '.components[1].billing' -p himem : -p basic --exclusive
}

@test "ACCOUNT_LISTS_COVER_CHILDREN" {
	changes_in 23.11 true false is_closed
}

@test "QOS_HAS_LIMIT_FACTOR" {
	changes_in 21.08 no yes asks_for LimitFactor job_estimate -t 5
}

@test "QOS_HAS_MEMBER_MINUTES" {
	changes_in 24.05 no yes asks_for MaxTRESRunMinsPerUser job_estimate -t 5
}

@test "ACCOUNTING_HAS_LOGS" {
	changes_in 24.05 no yes asks_for StdOut seff-lite --suggest
}

@test "GRES_JOB_THINNED_OUT" {
	changes_in 23.02 16 8 estimate .cpus -p socket -N 1 -n 1 -c 2 --gres=gpu:1
}

@test "GPU_CPUS_LIMIT_TASKS" {
	changes_in 23.11 32 no estimate .cpus -p gpu -N 2 -n 32 --gres=gpu:a100:2
}

@test "TASK_COUNT_IS_KEPT" {
	changes_in 25.05 16 8 estimate .cpus -p himem -n 4 -c 4 --mem=100G
}

@test "CPUS_PER_GPU_ALONE_IGNORED" {
	changes_in 23.02 1 no estimate .cpus -p gpu --cpus-per-gpu=2
}

@test "NODES_MAY_BE_A_LIST" {
	changes_in 23.02 no 3 estimate .nodes -N 1,3,8
}

@test "EXCLUSIVE_TAKES_TOPO" {
	changes_in 24.05 no 1 estimate .cpus -p basic --exclusive=topo
}

@test "EXCLUSIVE_TAKES_ALLOCATION" {
	changes_in 26.05 no 24 estimate .cpus -p basic --exclusive=allocation
}

@test "EXCLUSIVE_FORBIDS_OVERSUBSCRIBE" {
	changes_in 23.02 24 no estimate .cpus -p basic --oversubscribe --exclusive
}

@test "GPUS_PER_NODE_FORBIDS_GRES" {
	changes_in 26.05 1 no estimate .gpus -p gpu --gres=gpu:1 --gpus-per-node=2
}

@test "SEGMENT_MUST_DIVIDE_NODES" {
	changes_in 26.05 3 no estimate .nodes -N 3 --segment=2
}

@test "SOCKET_OPTIONS_DROP_HINT" {
	changes_in 25.11 8 4 estimate .cpus -p smt -c 4 --hint=nomultithread --sockets-per-node=1
}

@test "NODE_TASKS_GO_ROUND_SOCKETS" {
	changes_in 22.05 8 24 estimate .cpus -p socket -N 1 --ntasks-per-node=3
	changes_in 23.02 24 8 estimate .cpus -p socket -N 1 --ntasks-per-node=3
}

@test "MIN_NODES_NEED_TASKS" {
	changes_in 26.05 2 no estimate .cpus -p wide -n 1
}
