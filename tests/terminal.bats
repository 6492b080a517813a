#!/usr/bin/env bats
# What people see on a terminal and in a spreadsheet, for every command, on a busy cluster.
# shellcheck disable=SC2154,SC2016
load helpers

setup_file() {
	start_cluster
	export LONG_NAME=a_parameter_sweep_whose_name_goes_on_and_on_042 ENDED WAITING
	local name submit=(sbatch --parsable -o /dev/null -t 60) ended=()
	for name in "$LONG_NAME" '=1+1'; do
		ended+=("$("${submit[@]}" -J "$name" --wrap 'sleep 1; kill -SEGV $$')")
	done
	ENDED=${ended[0]}
	"${submit[@]}" -p gpu -w ga1 --gpus=a100:3 -A astro --wrap 'exec sleep 900'
	"${submit[@]}" -p gpu -w gv1 -c 28 --mem=10G -A course --wrap 'exec sleep 900'
	wait_until queue_is_empty -t pending
	scontrol update nodename=ga2 state=drain reason='a fan has failed, and the part comes next week; see ticket 12'
	WAITING=$("${submit[@]}" -p gpu --gres=gpu:a100:2 --wrap true)
	for name in "${ended[@]}"; do wait_until is_recorded "$name" FAILED; done
}

teardown_file() { stop_cluster; }

# saved_jobs: sacct's output, with a job for each name on stdin.
saved_jobs() {
	awk -F '|' -v OFS='|' 'NR == 1 { print } NR == 2 { job = $0 }
		NR > FNR { name = $0; $0 = job; $1 = $2 = FNR; $3 = name; print }' "$EXAMPLES/sacct.txt" -
}

setup() {
	enter_scratch
	printf '#!/bin/sh\n#SBATCH -p gpu --gres=gpu:1 -c 12 -t 90\n' >job.sh
	cp "$FIXTURES/pbs2slurm/golden/pro-options.pbs" job.pbs
	# The database would change these names.
	printf '%s\n' '=1+1' 'a,"b"' $'a\u202eb' 日本語の長い名前を持つ計算ジョブの四十二番目 | saved_jobs >odd.txt
	TABLES=('job_estimate --compare --gres=gpu:1 -t 90' 'get_balance --all' 'get_balance --by-user physics'
		'get_balance --history' 'get_balance --queued' 'get_balance physics --statement --group-by job'
		'job_why --limits' 'gpu_avail -l' 'gpu_avail --nodes' 'gpu_avail --by-user' seff-lite
		'seff-lite --group-by name' 'seff-lite --from odd.txt' 'slurmbox rates' 'slurmbox config')
	PROSE=('job_estimate job.sh' 'job_estimate --explain --start job.sh' 'job_estimate -c 999'
		"job_why $WAITING" 'get_balance --need 9e12 physics' gpu_avail "seff-lite $ENDED" "seff-lite --suggest $ENDED"
		"seff-lite --from $EXAMPLES/sacct.txt" "seff-lite --suggest --from $EXAMPLES/sacct.txt"
		'slurmbox rates --site roar' 'pbs2slurm --check job.pbs' 'slurmbox --help')
}

# on_screen WIDTH COMMAND: what it leaves on such a terminal, without colours and lines of progress.
on_screen() {
	env -u COLUMNS TERM=xterm script -qec "stty cols $1; $2" /dev/null </dev/null |
		sed 's/.*\r\x1b\[K//; s/\x1b\[[0-9]*m//g; s/\r$//'
}

fits() {
	local width=$1 command i=0 pids=() faults=0
	for command in "${@:2}"; do
		on_screen "$width" "$command" >"screen-${#pids[@]}" 3>&- &
		pids+=($!)
	done
	wait "${pids[@]}"
	for command in "${@:2}"; do
		if [[ ! -s screen-$i ]] || grep -q 'unknown option\|not found' "screen-$i" || (($(wc -L <"screen-$i") > width)); then
			echo "$command, at $width:" && cat "screen-$i"
			faults=$((faults + 1))
		fi
		i=$((i + 1))
	done
	same "$faults" 0
}

# read_csv EXPRESSION: its value in Python, where `rows` is the CSV on stdin.
read_csv() {
	python3 -c 'import csv, io, sys
rows = list(csv.DictReader(io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", newline=""), strict=True))
print(eval(sys.argv[1]))' "$1"
}

@test "every command fits 80 and 120 columns" {
	fits 80 "${TABLES[@]}" "${PROSE[@]}"
	fits 120 "${TABLES[@]}" "${PROSE[@]}"
}

@test "every help fits 80 columns" {
	mapfile -t helps < <(slurmbox --list | sed 's/.*/slurmbox & --help/')
	((${#helps[@]} > 10))
	fits 80 "${helps[@]}"
}

@test "a table says what it left out, and the option that it names brings that back" {
	screen=$(on_screen 80 "seff-lite --from $EXAMPLES/sacct.txt")
	lacks "$(head -n 1 <<<"$screen")" ' CPUS'
	[[ $screen =~ No\ room\ for\ [^:]*CPUS[^:]*:\ add[[:space:]]+(--columns\ [^ ]*), ]]
	contains "$(on_screen 80 "seff-lite --from $EXAMPLES/sacct.txt ${BASH_REMATCH[1]}" | head -n 1)" ' CPUS'
	lacks "$(on_screen 200 "seff-lite --from $EXAMPLES/sacct.txt")" 'No room'
}

@test "columns that the user names are all shown, below the row if need be" {
	command="seff-lite -o job_id,user,account,partition,qos,state,start,elapsed_s,time_limit_s,cpus,unit $ENDED"
	fits 60 "$command"
	lacks "$(<screen-0)" 'No room'
	contains "$(<screen-0)" 'UNIT=slurm-billing-units'
}

@test "flags are never cut, however narrow the screen" {
	for command in 'gpu_avail -l' 'job_estimate --compare --gres=gpu:1 -t 90'; do
		# shellcheck disable=SC2086
		mapfile -t flags < <($command --json | jq -r 'select(.runnable != false) | .flags // empty')
		((${#flags[@]} > 2))
		for width in 30 80; do
			screen=$(on_screen "$width" "$command")
			for pasted in "${flags[@]}"; do contains "$screen" "$pasted"; done
		done
	done
}

@test "only a terminal gets short names, grouped digits and one mention of the unit" {
	screen=$(on_screen 80 "seff-lite; get_balance physics; slurmbox rates")
	[[ $screen == *a_param*…*042* ]]
	contains "$screen" 2,000,000,000
	same "$(on_screen 120 'slurmbox rates' | grep -c slurm-billing-units)" 1
	COLUMNS=40 run -0 seff-lite
	contains "$output" "$LONG_NAME"
	COLUMNS=40 run -0 get_balance physics
	contains "$output" ' 2000000000 '
	contains "$(on_screen 40 'seff-lite --pipe')" "|$LONG_NAME|"
}

@test "a name cannot turn the rest of a line round" {
	screen=$(on_screen 200 'seff-lite --from odd.txt')
	lacks "$screen" $'\u202e'
	contains "$screen" 'a\xe2\x80\xaeb'
}

@test "every table as CSV has the keys of its JSON, and nothing but rows" {
	for command in "${TABLES[@]}"; do
		echo "$command"
		# shellcheck disable=SC2086
		$command --csv >table.csv && $command --json >table.json
		same "$(read_csv '",".join(rows[0])' <table.csv)" "$(head -n 1 table.json | jq -r 'keys_unsorted | join(",")')"
		same "$(read_csv 'sum(None not in [*row, *row.values()] for row in rows)' <table.csv)" "$(wc -l <table.json)"
	done
}

@test "in CSV a formula stays text, numbers are plain, and unknown is empty" {
	seff-lite --from odd.txt --csv >table.csv
	same "$(read_csv '" ".join(row["name"] for row in rows)' <table.csv)" \
		"'=1+1 a,\"b\" a\\xe2\\x80\\xaeb 日本語の長い名前を持つ計算ジョブの四十二番目"
	same "$(seff-lite --csv -o time_limit_s,mem_alloc_mb,gpu_efficiency "$ENDED")" \
		$'time_limit_s,mem_alloc_mb,gpu_efficiency\n3600,4096,'
	# Excel needs the byte order mark for the Japanese name.
	same "$(head -c 9 table.csv)" $'\xef\xbb\xbfjob_id'
}

@test "what is no table refuses --csv" {
	for command in 'job_estimate -t 5' "seff-lite --suggest $ENDED" 'get_balance --value' job_why 'slurmbox config --dump'; do
		# shellcheck disable=SC2086
		run -2 --separate-stderr $command --csv
		same "$output" ""
		contains "$stderr" --csv
	done
}

@test "a table too long for memory is the same whether or not a temporary file takes it" {
	seq 40000 | saved_jobs >many.txt
	mkdir tmp
	TMPDIR=$PWD/tmp seff-lite --from many.txt >spooled
	same "$(grep -c COMPLETED spooled)" 40000
	same "$(ls -A tmp)" ""
	TMPDIR=/nonexistent seff-lite --from many.txt | cmp - spooled
	TMPDIR=$PWD/tmp prlimit --fsize=100000 seff-lite --from many.txt | cmp - spooled
}
