#!/usr/bin/env bats
# The closed loop on a real cluster that enforces memory: run, follow the advice, and run again.
# The first runs last a minute, since shorter ones do not count.
# shellcheck disable=SC2154,SC2016
load helpers

# Debian gives each MPI's mpirun a name of its own, and Red Hat a folder.
# Called by its path, Open MPI's puts its own folder first in PATH, and may find another srun there.
mpirun_of() { if command -v "mpirun.$1" >/dev/null; then echo "mpirun.$1"; else echo "/usr/lib64/$1/bin/mpirun"; fi; }

# name, options, and how its program is started.
JOBS=(
	'plain|-c 8 --mem=64G|'
	'whole_cores|-p smt -c 8|'
	'cpus_for_memory|-p himem -c 1 --mem=100G|'
	'whole_node|-p whole -c 4|'
	'gpu|-p gpu --gres=gpu:1g.5gb:1 -c 24|'
	'two_nodes|-p basic -N 2 -n 4 -c 4|srun'
	"open_mpi|-p gpu -N 2 -n 6 -c 2|$(mpirun_of openmpi) --bind-to none"
	"open_mpi_one_node|-p gpu -N 1 -n 4 --mem-per-cpu=2G|$(mpirun_of openmpi) --bind-to none"
	"mpich|-p gpu -N 2 -n 6 --mem=8G|$(mpirun_of mpich)"
)

# script OPTIONS LAUNCHER [LINES]: each rank holds some memory for $1 seconds, and then says so.
# It keeps its temporary files to itself, and waits for its steps, which a busy host may delay.
script() {
	printf '%s\n' '#!/bin/sh' "#SBATCH -t 600 $1" "${3:-}" 'export TMPDIR="$(mktemp -d -p "$PWD")"' \
		"$2 perl -e '\$x = q(x); \$x x= 60 * 2**20; sleep shift; print qq(rank\n)' \"\$1\" || exit" \
		'while squeue -h -s -j "$SLURM_JOB_ID" -o %i | grep -q "\.[0-9]"; do sleep 0.5; done'
}

setup_file() {
	LAB_EXTRA=JobAcctGatherParams=OverMemoryKill start_cluster
	export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
	# All nodes are on loopback, and so are mpirun's helpers.
	export OMPI_MCA_oob_tcp_if_include=lo HYDRA_IFACE=lo
	cd "$BATS_FILE_TMPDIR" || return
	sacctmgr -i modify qos premium set MaxWall=3
	local job name options launcher
	for job in "${JOBS[@]}"; do
		IFS='|' read -r name options launcher <<<"$job"
		script "$options" "$launcher" >"$name.sh"
		sbatch --parsable -J "$name" "$name.sh" 60 >"$name.id"
	done
	printf '%s\n' '#!/bin/sh' '#PBS -q smt -l nodes=1:ppn=8,pmem=1gb' '#PBS -l walltime=10:00:00' 'sleep "$NAP"' >pbs.sh
	HOME=$PWD qsub -v NAP=60 pbs.sh | cut -d . -f 1 >pbs.id
	script '-p smt --mem=40M' '' >starved.sh
	sbatch --parsable starved.sh 5 >starved.id
	printf '%s\n' '#!/bin/sh' '#SBATCH -p smt -o out-%x.%j -e err.%4j' 'echo begun' 'srun ls /missing' true >step.sh
	sbatch --parsable step.sh >step.id
	# The manual's own line.
	printf '%s\n' '#!/bin/sh' "$(sed -n '/^\.Dl trap/{s/^\.Dl //; s/\\(aq/'\''/gp}' "$TESTS/../man/seff-lite.1")" \
		'echo last words' 'exit 3' >trap.sh
	sbatch --parsable -p smt -a 4 trap.sh >trap.id
}

setup() {
	enter_scratch
	cd "$BATS_FILE_TMPDIR" || return
}

teardown_file() { stop_cluster; }

has_ended() { [[ -z $(squeue -h -j "$1") ]] && is_recorded "$1" '' && [[ $(sacct -n -X -P -j "$1" -o end) == 2* ]]; }

# first_run NAME: its id, once it is over.
first_run() {
	# It may take longer than one wait.
	wait_until has_ended "$(<"$1.id")" 2>/dev/null || wait_until has_ended "$(<"$1.id")"
	cat "$1.id"
}

ranks_of() { grep -c '^rank$' "slurm-$1.out"; }

completes() {
	wait_until has_ended "$1"
	same "$2 $(sacct -n -X -P -j "$1" -o state)" "$2 COMPLETED"
}

@test "a failed step is reported with the logs, which are found without the controller too" {
	local id log
	id=$(first_run step)
	log=$PWD/err.$(printf %04d "$id")
	run -0 seff-lite "$id"
	contains "$output" "Failed step: $id.0 (ls): exit code 2"
	contains "$output" "Log: $PWD/out-step.sh.$id"$'\n  | begun\n'"Error log: $log"$'\n  | '
	run -0 --separate-stderr seff-lite --json "$id"
	json_is '[.state, .failed_steps, .log]' "[\"COMPLETED\",[\"$id.0\"],\"$log\"]"
	fake squeue 'exit 0'
	run -0 --separate-stderr seff-lite --json "$id"
	json_is .log "\"$log\""
}

@test "another user's log is quoted only if it may be read, and is that user's own" {
	needs_root
	local id
	cd "$BATS_TEST_TMPDIR"
	id=$(as_second_user sbatch --parsable -p smt -o log --wrap 'echo theirs; false')
	wait_until has_ended "$id"
	contains "$(seff-lite "$id")" '  | theirs'
	echo secret >private && chmod 600 private && ln -sf private log
	run -0 seff-lite "$id"
	contains "$output" "not read: it does not belong to the job's user"
	run -0 as_second_user seff-lite "$id"
	contains "$output" 'not read: Permission denied'
}

@test "the manual's trap prints the report, and keeps the job's failure" {
	local id
	id=$(first_run trap)
	same "$(sacct -n -X -P -j "$id" -o state,exitcode)" 'FAILED|3:0'
	contains "$(<"slurm-${id}_4.out")" 'CPU Efficiency'
	run -0 seff-lite "${id}_4"
	same "$(grep '^  | ' <<<"$output")" '  | last words'
}

@test "a job that was killed for its memory completes with its script mended" {
	local id
	id=$(first_run starved)
	contains "$(seff-lite "$id")" 'The log shows: Slurm killed it for using more memory'
	seff-lite "$id" --apply starved.sh >fed.sh
	completes "$(sbatch --parsable fed.sh 2)" fed
}

@test "the next runs complete with the same ranks, at the promised rate" {
	local job name options launcher id
	local -A promised pasted applied
	for job in "${JOBS[@]}"; do
		IFS='|' read -r name options launcher <<<"$job"
		id=$(first_run "$name")
		run -0 --separate-stderr seff-lite --suggest --json "$id"
		json_is '[.checked, .suggested_time_s]' '[true,300]' || { seff-lite "$id" && false; }
		promised[$name]=$(jq ".suggested_cost * 60 / $(sacct -n -X -P -j "$id" -o elapsedraw) | round" <<<"$output")
		seff-lite "$id" --apply "$name.sh" >"$name.applied" 2>"$name.notes"
		applied[$name]=$(sbatch --parsable "$name.applied" 2)
		script "${options/--mem-per-cpu=2G/}" "$launcher" "$(seff-lite --suggest "$id")" >"$name.pasted"
		pasted[$name]=$(sbatch --parsable "$name.pasted" 2)
	done
	for name in "${!promised[@]}"; do
		for id in "${applied[$name]}" "${pasted[$name]}"; do
			completes "$id" "$name"
			same "$name $(ranks_of "$id")" "$name $(ranks_of "$(<"$name.id")")"
			contains "$name $(sacct -n -X -P -j "$id" -o alloctres)" "$name billing=${promised[$name]},"
		done
	done
	same "$(for name in open_mpi open_mpi_one_node mpich; do ranks_of "${applied[$name]}"; done | xargs)" '6 4 6'
	contains "$(<open_mpi.applied)" '--ntasks-per-node=3'
	lacks "$(<mpich.applied)" --mem=8G
	same "${promised[plain]} ${promised[whole_cores]} ${promised[cpus_for_memory]}" '100 2 200'
	same "${promised[whole_node]} ${promised[gpu]} ${promised[two_nodes]}" '60 850 200'
}

@test "a PBS script is mended, and runs" {
	local id
	seff-lite "$(first_run pbs)" --apply pbs.sh >next.pbs
	same "$(grep '^#PBS' next.pbs | xargs)" '#PBS -q smt -l nodes=1:ppn=1,pmem=128mb #PBS -l walltime=00:05:00'
	id=$(HOME=$PWD qsub -v NAP=0 next.pbs)
	completes "${id%%.*}" pbs
}

@test "a doubled time stops at the QOS's MaxWall, where Slurm still starts it" {
	local id
	id=$(first_run plain)
	# A run of two minutes is too long to wait for, so this one's record is made to show it.
	fake sacct "$(command -v sacct) \"\$@\" | sed 's/COMPLETED/TIMEOUT/; s/00:01:0[0-9]/00:02:00/; s/10:00:00/00:02:00/'"
	script '-q premium' '' | seff-lite "$id" --apply - >longer.sh
	contains "$(<longer.sh)" '-t 00:03:00'
	rm "$BATS_TEST_TMPDIR/fakes/sacct" && hash -r
	completes "$(sbatch --parsable longer.sh 0)" longer
}
