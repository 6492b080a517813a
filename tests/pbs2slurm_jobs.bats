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

setup_file() {
	local case
	# A slurmd that is not root cannot log in to fetch the user's environment.
	if ((EUID != 0)); then
		printf '#!/bin/sh\necho export HOME=%q\n' "$HOME" >"$BATS_FILE_TMPDIR/prolog"
		chmod +x "$BATS_FILE_TMPDIR/prolog"
		export LAB_EXTRA=TaskProlog=$BATS_FILE_TMPDIR/prolog
	fi
	start_cluster
	for case in "$FIXTURES"/pbs2slurm/cases/*.pbs; do submit_case "$case"; done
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
	for case in "$FIXTURES/pbs2slurm/cases/$1"-*.pbs; do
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
