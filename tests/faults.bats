#!/usr/bin/env bats
# What every command must do alike when Slurm, the machine or the user lets it down.
# shellcheck disable=SC2154,SC2016
load helpers

CLIENTS=(scontrol sacct sacctmgr sstat squeue sbatch scancel)

setup_file() {
	LAB_EXTRA=MessageTimeout=5 start_cluster
	export ENDED HELD
	ENDED=$(sbatch --parsable -o /dev/null --mem=1500M -t 5 --wrap 'sleep 1')
	HELD=$(sbatch --parsable -o /dev/null -H --wrap true)
	wait_until is_recorded "$ENDED" COMPLETED
}

teardown_file() { stop_cluster; }

setup() {
	enter_scratch
	printf '#!/bin/sh\n#SBATCH -c 3 --mem=1500M -t 90 --qos=premium\n' >job.sh
	printf '#!/bin/sh\n#PBS -l nodes=1:ppn=2,mem=1500mb,walltime=1:00:00\necho hello\n' >job.pbs
	printf '[site]\ntimeout = 1\n' >impatient.ini
	mkdir results tmp
	export TMPDIR=$PWD/tmp
	# These change nothing, and give the same answer each time.
	ASKING=('job_estimate job.sh' 'get_balance open' 'gpu_avail -l' "seff-lite $ENDED"
		'pbs2slurm --verify job.pbs' 'slurmbox rates' 'slurmbox config --dump' "qstat $HELD" 'qselect -s H'
		'pbsnodes -aSj')
	CHANGING=('qsub -h job.pbs' "qdel $HELD" "qhold $HELD" "qrls $HELD" "qsig -s TERM $HELD"
		"qalter -N other $HELD" "qmove basic $HELD")
}

teardown() {
	[[ -z ${STOPPED:-} ]] || env PATH="$PATH:/usr/sbin" "$STOPPED" 3>&-
	[[ $STOPPED != slurmctld ]] || wait_until squeue
	[[ $STOPPED != slurmdbd ]] || wait_until sacctmgr -n show cluster
}

stop_daemon() {
	local pid
	pid=$(<"$LAB/run/$1.pid")
	STOPPED=$1
	kill -9 "$pid"
	wait_until is_gone "$pid"
}

is_gone() { [[ $(ps -o state= -p "$1") != [RSDT]* ]]; }

# run_all COMMAND...: runs them side by side, each after the words in $before.
run_all() {
	local command pids=()
	for command; do
		(
			status=0
			# shellcheck disable=SC2086
			timeout 100 ${before:-} $command >"results/$command.out" 2>"results/$command.err" </dev/null || status=$?
			echo "$status" >"results/$command.status"
		) 3>&- &
		pids+=($!)
	done
	wait "${pids[@]}"
}

# result_of COMMAND: sets status, output and stderr, as `run` does.
result_of() {
	status=$(<"results/$1.status") output=$(<"results/$1.out") stderr=$(<"results/$1.err")
	echo "$1: status $status: $stderr"
}

# blames_slurm COMMAND REASON. The q-commands have PBS's statuses, of which 153 is "no such job".
blames_slurm() {
	result_of "$1"
	if [[ $1 == @(q*|pbsnodes*) ]]; then
		[[ $status != @(0|99|124|153) ]]
	else
		same "$status" 3
	fi
	# pbs2slurm still writes its translation, which needed no Slurm.
	[[ $1 == pbs2slurm* ]] || same "$output" ""
	[[ $stderr =~ $2 ]]
}

keep_healthy_answers() {
	run_all "${ASKING[@]}"
	cp -R results healthy
	for command in "${ASKING[@]}"; do
		result_of "$command"
		[[ $status == 0 && -n $output ]]
	done
	rm -rf "$XDG_CACHE_HOME"
}

answers_as_when_healthy() {
	result_of "$1"
	same "$status" 0
	same "$output" "$(<"healthy/$1.out")"
}

all_answer_as_when_healthy() {
	run_all "${ASKING[@]}"
	for command in "${ASKING[@]}"; do answers_as_when_healthy "$command"; done
}

# A command may do without a client, but then its answer is the same or it says what is missing.
is_never_silently_wrong() {
	result_of "$1"
	[[ $status != @(99|124|134|139) ]]
	[[ $stderr != "$(<"healthy/$1.err")" ]] || answers_as_when_healthy "$1"
}

fake_hanging_clients() {
	for client in "${CLIENTS[@]}"; do fake "$client" "echo \$\$ >>'$PWD/children'; exec sleep 300"; done
}

no_child_or_file_is_left() {
	while read -r pid; do wait_until is_gone "$pid"; done <children
	same "$(find tmp "$XDG_CACHE_HOME" -type f 2>/dev/null)" ""
}

@test "a client that hangs is given up on, and ended" {
	fake_hanging_clients
	SLURMBOX_CONF=impatient.ini run_all "${ASKING[@]}" "${CHANGING[@]}"
	for command in "${ASKING[@]}" "${CHANGING[@]}"; do blames_slurm "$command" 'no answer in'; done
	no_child_or_file_is_left
}

@test "Ctrl-C leaves no child and no temporary file" {
	fake_hanging_clients
	for command in "${ASKING[@]}" "${CHANGING[@]}"; do
		echo "$command"
		: >children
		# shellcheck disable=SC2086
		env --default-signal=INT $command 3>&- &
		wait_until test -s children
		kill -INT $!
		wait $! || same $? 130
		no_child_or_file_is_left
	done
}

@test "Ctrl-C in the moment that a client starts ends it too" {
	fake sacct "echo \$\$ >>'$PWD/children'; kill -INT \$PPID; exec sleep 300"
	# On one processor, a new child tends to run before its parent goes on.
	processor=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	for _ in {1..30}; do
		taskset -c "$processor" env --default-signal=INT seff-lite "$ENDED" 3>&- &
		wait $! || same $? 130
	done
	same "$(wc -l <children)" 30
	no_child_or_file_is_left
}

# fake_dying CLIENT: it gives the first half of its real answer.
fake_dying() {
	fake "$1" "answer=\$('$(type -P "$1")' \"\$@\"); printf %s \"\$answer\" | head -c \$((\${#answer} / 2)); kill -9 \$\$"
}

@test "half an answer from clients that die is not believed" {
	for client in "${CLIENTS[@]}"; do fake_dying "$client"; done
	run_all "${ASKING[@]}"
	for command in "${ASKING[@]}"; do blames_slurm "$command" killed; done
}

@test "no single client's death goes unmentioned, or into the cache" {
	keep_healthy_answers
	for client in scontrol sacct sacctmgr squeue; do
		echo "$client dies"
		rm -rf "$XDG_CACHE_HOME"
		fake_dying "$client"
		run_all "${ASKING[@]}"
		rm "fakes/$client"
		for command in "${ASKING[@]}"; do is_never_silently_wrong "$command"; done
		[[ $client != sacctmgr ]] || all_answer_as_when_healthy
	done
}

@test "a closed pipe ends a command quietly" {
	keep_healthy_answers
	fake closed-pipe 'exec bash -c '\''exec > >(:); wait $!; exec env --default-signal=PIPE "$@"'\'' - "$@"'
	before=closed-pipe run_all "${ASKING[@]}"
	for command in "${ASKING[@]}"; do
		result_of "$command"
		same "$status" 141
		contains "$(<"healthy/$command.err")" "$stderr"
	done
}

@test "an answer that a full disk cannot take is a failure" {
	fake full-disk 'exec "$@" >/dev/full'
	before=full-disk run_all "${ASKING[@]}" 'qsub --dry-run job.pbs'
	for command in "${ASKING[@]}" 'qsub --dry-run job.pbs'; do
		result_of "$command"
		same "$status" 2
		contains "$stderr" "No space left"
	done
}

@test "a closed stdout is a failure, and a closed stdin or stderr changes no answer" {
	keep_healthy_answers
	fake no-stdout 'exec "$@" >&-'
	before=no-stdout run_all "${ASKING[@]}" 'pbs2slurm --diff job.pbs'
	for command in "${ASKING[@]}" 'pbs2slurm --diff job.pbs'; do
		result_of "$command"
		same "$status" 2
		contains "$stderr" "cannot write the output"
	done
	fake only-stdout 'exec "$@" <&- 2>&-'
	before=only-stdout all_answer_as_when_healthy
}

@test "a cluster without partitions or nodes is not believed" {
	keep_healthy_answers
	real=$(type -P scontrol)
	for what in partition node; do
		fake scontrol "case \"\$*\" in *'show $what') echo 'No ${what}s in the system' ;; *) exec '$real' \"\$@\" ;; esac"
		run_all "${ASKING[@]}"
		for command in "${ASKING[@]}"; do is_never_silently_wrong "$command"; done
		for command in 'job_estimate job.sh' 'gpu_avail -l' 'slurmbox rates'; do blames_slurm "$command" "no ${what}s"; done
	done
}

@test "a cache that cannot be written changes no answer" {
	keep_healthy_answers
	fake over-quota 'exec bash -o pipefail -c '\''(trap "" XFSZ; exec prlimit --fsize=32 "$@" 2>/dev/null) | cat'\'' - "$@"'
	before=over-quota all_answer_as_when_healthy
	same "$(find "$XDG_CACHE_HOME" -type f)" ""
}

@test "a German locale changes no answer" {
	keep_healthy_answers
	localedef -i de_DE -f UTF-8 "$PWD/de_DE.UTF-8"
	before="env LOCPATH=$PWD LC_ALL=de_DE.UTF-8"
	same "$($before printf %.1f 1)" 1,0
	all_answer_as_when_healthy
}

@test "an environment with no HOME and no USER changes no answer" {
	keep_healthy_answers
	before='env -u HOME -u USER -u LOGNAME -u XDG_CACHE_HOME -u XDG_CONFIG_HOME -u SLURMBOX_CONF'
	all_answer_as_when_healthy
}

# are_objects LEAST COMMAND...: it prints at least that many lines, each a JSON object in UTF-8.
are_objects() {
	echo "${*:2:3}"
	"${@:2}" >objects 2>/dev/null || same $? 1
	iconv -f UTF-8 -t UTF-8 objects >/dev/null
	same "$(jq -rR 'fromjson | type' objects | uniq -c | xargs)" "$(wc -l <objects) object"
	(($(wc -l <objects) >= $1))
}

@test "every --json line is one valid object, whatever bytes a name holds" {
	RANDOM=1
	for i in {1..12}; do
		name=$'"\\\t\e'
		for _ in {1..12}; do printf -v octal '\\%03o' $((RANDOM % 255 + 1)) && printf -v name "%s$octal" "$name"; done
		name=${name//\//_}
		names+=("./$name")
		printf '#!/bin/sh\n#PBS -l %s=1\n' "$name" >"$name"
		jobs+=("$(sbatch --parsable -H -o /dev/null -J "$name" --wrap true)")
	done
	scancel "${jobs[@]}"
	wait_until is_recorded "${jobs[-1]}" CANCELLED
	are_objects 12 job_estimate --json --each "${names[@]}"
	are_objects 12 pbs2slurm --json --check "${names[@]}"
	are_objects 12 seff-lite --json "${jobs[@]}"
	for command in 'job_estimate --compare -t 5' 'get_balance --all' 'get_balance --by-user' 'get_balance --history' \
		'gpu_avail -l' 'gpu_avail --nodes' 'seff-lite --group-by name' 'slurmbox rates' 'slurmbox config'; do
		# shellcheck disable=SC2086
		are_objects 1 $command --json
	done
}

@test "50 copies share one cache" {
	for i in {1..50}; do
		job_estimate job.sh >"results/$i" 2>&1 3>&- &
		pids+=($!)
	done
	wait "${pids[@]}"
	same "$(sort results/* | uniq -c | xargs)" "50 Estimated job cost: 54000.0000 slurm-billing-units"
	files=$(ls -A "$XDG_CACHE_HOME/slurmbox")
	XDG_CACHE_HOME=$PWD/alone job_estimate job.sh
	same "$files" "$(ls -A alone/slurmbox)"
}

@test "with slurmdbd down, history is an error and the rest says what it lacks" {
	keep_healthy_answers
	stop_daemon slurmdbd
	run_all "${ASKING[@]}" 'get_balance --history' 'qstat -x 999999'
	for command in "${ASKING[@]}"; do is_never_silently_wrong "$command"; done
	for command in "seff-lite $ENDED" 'get_balance --history' 'qstat -x 999999'; do blames_slurm "$command" sacct; done
	answers_as_when_healthy "qstat $HELD"
}

@test "with slurmctld down, each command passes on Slurm's message" {
	keep_healthy_answers
	stop_daemon slurmctld
	run_all "${ASKING[@]}" "${CHANGING[@]}"
	for command in "${ASKING[@]}" "${CHANGING[@]}"; do
		if [[ $command == seff-lite* ]]; then
			is_never_silently_wrong "$command"
			contains "$output" "State: COMPLETED"
		else
			blames_slurm "$command" 'Unable to contact slurm controller'
		fi
	done
}
