#!/usr/bin/env bats
# Translated scripts, run on a real cluster. Each case checks from inside the job what PBS promises
# it, and prints PASS. Its comments say the rest:
#   options:     for pbs2slurm
#   expect-job:  fields of `scontrol show job`, and the job's TRES
#   expect-log:  files that must hold PASS; {id} is the job's number, and ? any character
# A path that a case writes to the file `temporary` must be gone when the job has ended.
load helpers

stated() { tr -d '\r' <case.pbs | sed -n "s/^# $1: //p"; }

submit_case() (
	local name=${1##*/} options
	mkdir -p "$BATS_FILE_TMPDIR/$name"/{logs,home}
	cd "$BATS_FILE_TMPDIR/$name" || return
	cp "$1" "$name"
	cp "$1" case.pbs
	read -ra options < <(stated options) || true
	HOME=$PWD/home pbs2slurm --config "$FIXTURES/pbs2slurm/site.ini" "${options[@]}" "$name" \
		>job.sh || (($? == 1))
	if [[ $name == env-* ]]; then
		SUBMIT_ONLY=yes PATH=$PATH:/submit-only sbatch --parsable job.sh >id
	else
		# Spares these the caller's own profile, which Slurm would run once for each, in turn.
		env -i HOME="$PWD/home" PATH="$PATH" SLURM_CONF="$SLURM_CONF" \
			sbatch --parsable --export=ALL job.sh >id
	fi
)

# Requests, and how many ranks each host of their node file has.
MPI_CASES=(
	'nodes=1:ppn=1+1:ppn=3|1 3'
	'select=1:ncpus=1:mpiprocs=1+1:ncpus=3:mpiprocs=3|1 3|--hetjob'
	'select=2:mpiprocs=2|2 2'
	'ncpus=4|1'
	'walltime=5:00 -L tasks=1:lprocs=3|3'
	'select=1:ncpus=2:mpiprocs=0+1:ncpus=2:mpiprocs=2|2'
	'select=2:ncpus=8:mpiprocs=3|3 3'
	'select=3:ncpus=2:mpiprocs=2,place=pack|6'
)

# A rank's parent is its host's daemon, which has the host's name from Slurm.
write_mpi_case() {
	local request ranks options
	IFS='|' read -r request ranks options <<<"$1"
	cat <<-END
		#!/bin/bash
		#PBS -N mpi -l $request
		# options: $options
		# expect-log: mpi.o{id}
		export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
		# The nodes claim more cores than the host has, and Open MPI 5 would bind a rank to each.
		export PRTE_MCA_hwloc_default_binding_policy=none
		set -ex
		[ "\$(uniq -c "\$PBS_NODEFILE" | awk '{ print \$1 }' | xargs)" = '$ranks' ]
		for mpi in openmpi mpich; do
			mpirun.\$mpi sh -c 'tr "\\0" "\\n" </proc/\$PPID/environ | sed -n s/^SLURMD_NODENAME=//p' |
				sort | diff - <(sort "\$PBS_NODEFILE")
		done
		echo PASS
	END
}

setup_file() {
	local case
	# A slurmd that is not root cannot log in to fetch the user's environment.
	if ((EUID != 0)); then
		printf '#!/bin/sh\necho export HOME=%q\n' "$HOME" >"$BATS_FILE_TMPDIR/prolog"
		chmod +x "$BATS_FILE_TMPDIR/prolog"
		export LAB_EXTRA=TaskProlog=$BATS_FILE_TMPDIR/prolog
	fi
	start_cluster
	mkdir "$BATS_FILE_TMPDIR/cases"
	cp "$FIXTURES"/pbs2slurm/cases/*.pbs "$BATS_FILE_TMPDIR/cases"
	for case in "${!MPI_CASES[@]}"; do
		write_mpi_case "${MPI_CASES[case]}" >"$BATS_FILE_TMPDIR/cases/mpi-$case.pbs"
	done
	for case in "$BATS_FILE_TMPDIR"/cases/*.pbs; do submit_case "$case"; done
}

teardown_file() { stop_cluster; }

check_case() {
	local id job wanted logs log
	cd "$BATS_FILE_TMPDIR/${1##*/}" || return
	id=$(<id)
	wait_until queue_is_empty -j "$id" || return
	echo "== ${1##*/}" && tail -n 20 ./*.e"$id"* 2>/dev/null
	job=$(scontrol -o show job "$id" | head -1)
	job="$job $(grep -oE ' (Alloc)?TRES=[^ ]*' <<<"$job" | cut -d= -f2- | tr , ' ') "
	read -ra wanted < <(stated expect-job) || true
	for field in "${wanted[@]}"; do contains " $job" " $field " || return; done
	read -ra logs < <(stated expect-log | sed "s/{id}/$id/g")
	for log in "${logs[@]}"; do
		contains "$(find . -path "./$log" -exec cat {} +)" PASS || return
	done
	[[ ! -e temporary ]] || [[ $(<temporary) == /* && ! -e $(<temporary) ]]
}

check_cases() {
	local case failed=()
	for case in "$BATS_FILE_TMPDIR/cases/$1"-*.pbs; do
		check_case "$case" || failed+=("${case##*/}")
	done
	same "${failed[*]}" ''
}

@test "arrays have their indexes, ids and logs" { check_cases array; }

@test "a job has its environment, directory and limits" { check_cases env; }

@test "logs go where PBS put them" { check_cases log; }

@test "a job has the same CPUs, memory, GPUs and node file" { check_cases shape; }

@test "every interpreter runs with its own traps and exit status, and leaves nothing behind" {
	check_cases shell
}

@test "Open MPI and MPICH start a rank for each line of the node file" { check_cases mpi; }

@test "aprun, pbs_tmrsh, qstat and qdel work without PBS" { check_cases command; }

@test "qdel finds its own member in an array that Slurm counts from 0" {
	local array
	# shellcheck disable=SC2016
	array=$(printf '%s\n' '#PBS -V -t 2001,2002' '[ $PBS_ARRAYID = 2002 ] || { qdel $PBS_JOBID; sleep 60; }' |
		pbs2slurm | sbatch --parsable)
	wait_until job_is "${array}_0" CANCELLED
	wait_until job_is "${array}_1" COMPLETED
}

@test "a job waits for its dependency, and goes if that can never be met" {
	local first good bad
	first=$(printf '#PBS -h -V\nexit 1\n' | pbs2slurm | sbatch --parsable)
	good=$(printf '#PBS -V -W depend=afternotok:%s.old.example.org\n' "$first" | pbs2slurm | sbatch --parsable)
	bad=$(printf '#PBS -V -W depend=afterok:%s\n' "$first" | pbs2slurm | sbatch --parsable)
	job_is "$first" PENDING
	job_is "$good" PENDING
	scontrol release "$first"
	wait_until job_is "$good" COMPLETED
	wait_until job_is "$bad" CANCELLED
}

@test "--verify points at the directive that Slurm would refuse" {
	printf '#!/bin/bash\n#PBS -N a\n#PBS -l nodes=1:ppn=2\n#PBS -q standrad\ndate\n' >job.pbs
	run -0 pbs2slurm --check job.pbs
	run -1 --separate-stderr pbs2slurm --verify --json job.pbs
	json_is 'select(.level == "error") | [.file, .line]' '["job.pbs",4]'
	contains "$output" "did you mean 'standard'"
	sed -i s/standrad/standard/ job.pbs
	run -0 pbs2slurm --verify --check job.pbs job.pbs
}
