#!/usr/bin/env bats
# What --suggest promises is what Slurm then bills. The jobs have to run for a minute to count.
# shellcheck disable=SC2154,SC2016
load helpers

# name, options, and how its program is started.
JOBS=(
	'plain|-c 8 --mem=64G|'
	'whole_cores|-p smt -c 8|'
	'cpus_for_memory|-p himem -c 1 --mem=100G|'
	'whole_node|-p whole -c 4|'
	'gpu|-p gpu --gres=gpu:1g.5gb:1 -c 24|'
	'two_nodes|-p basic -N 2 -n 4 -c 4|srun'
)

# script OPTIONS LAUNCHER [LINES]
script() {
	printf '%s\n' '#!/bin/sh' "#SBATCH -o /dev/null -t 600 $1" "${3:-}" \
		"$2 perl -e '\$x = q(x); \$x x= 150 * 2**20; sleep shift' \"\$1\""
}

setup_file() {
	start_cluster
	local job name options launcher
	for job in "${JOBS[@]}"; do
		IFS='|' read -r name options launcher <<<"$job"
		script "$options" "$launcher" >"$BATS_FILE_TMPDIR/$name.sh"
		sbatch --parsable -J "$name" "$BATS_FILE_TMPDIR/$name.sh" 60 >"$BATS_FILE_TMPDIR/$name.id"
	done
	wait_until eval '[[ $(squeue -h -t running -o %M | grep -c "^0:[3-5]") -gt 0 ]]'
	wait_until all_completed "${#JOBS[@]}"
}

teardown_file() { stop_cluster; }

all_completed() { (($(sacct -n -X -P -o state | grep -c COMPLETED) == $1)); }

@test "the suggested lines run to completion at the promised rate" {
	local job name options launcher id
	local -A promised next
	for job in "${JOBS[@]}"; do
		IFS='|' read -r name options launcher <<<"$job"
		id=$(<"$BATS_FILE_TMPDIR/$name.id")
		run -0 seff-lite --suggest "$id"
		contains "$output" '#SBATCH --time=00:05:00'
		lacks "$output" about
		script "$options" "$launcher" "$output" >"$name.sh"
		next[$name]=$(sbatch --parsable "$name.sh" 1)
		promised[$name]=$(seff-lite --suggest --json "$id" |
			jq ".suggested_cost * 60 / $(sacct -n -X -P -j "$id" -o elapsedraw) | round")
	done
	wait_until all_completed $((2 * ${#JOBS[@]}))
	for name in "${!next[@]}"; do
		contains "$name $(sacct -n -X -P -j "${next[$name]}" -o alloctres)" "$name billing=${promised[$name]},"
	done
	same "${promised[plain]} ${promised[whole_cores]} ${promised[cpus_for_memory]}" '100 2 200'
	same "${promised[whole_node]} ${promised[gpu]} ${promised[two_nodes]}" '60 850 200'
}
