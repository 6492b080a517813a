#!/usr/bin/env bats
# qsub on a real cluster, and the calls that workflow tools make of all the q-commands.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
load helpers
load pbs_commands

setup_file() { start_cluster; }
teardown_file() { stop_cluster; }

# job_script FILE LINE...: a line that begins with - is a directive.
job_script() { printf '%s\n' '#!/bin/bash' "${@:2}" | sed 's/^-/#PBS -/' >"$1"; }
# slurm_fields ID FORMAT
slurm_fields() { squeue -h -t all -j "${1%%[!0-9]*}" -o "$2" | sort -u; }
finish() { wait_until state_is "$1" C; }

# Sets $id, and holds qsub to printing that and nothing else.
qsub_id() {
	run -0 qsub "$@"
	[[ $output =~ ^[0-9]+(\[\])?\.lab$ ]] || same "$output" 'an id alone'
	id=$output
}

@test "the command line beats directives resource by resource, and both beat SBATCH_ variables" {
	job_script job.pbs '-N inside' '-A course' '-l walltime=1:00:00,nodes=1:ppn=2' '-l mem=2gb' true
	SBATCH_ACCOUNT=open SBATCH_TIMELIMIT=5 SBATCH_PARTITION=basic qsub_id -h -l walltime=3:00:00 -l mem=3gb -N outside job.pbs
	same "$(slurm_fields "$id" '%j %a %l %C %m %P')" 'outside course 3:00:00 2 3G basic'
	state_is "$id" H
}

@test "a job from stdin has PBS's name, logs and variables" {
	qsub_id -v GIVEN='a b' -l nodes=1:ppn=2 <<<'env; env | sed -n "s/^PBS_NODEFIL.=//p" | xargs cat'
	finish "$id"
	run -0 cat "STDIN.o${id%.lab}"
	for line in "PBS_JOBID=$id" PBS_JOBNAME=STDIN "PBS_O_WORKDIR=$PWD" "PBS_O_PATH=$PATH" \
		"PBS_O_HOME=$HOME" PBS_QUEUE=standard PBS_NP=2 'GIVEN=a b'; do
		contains $'\n'"$output"$'\n' $'\n'"$line"$'\n'
	done
	same "$(grep -c '^sc[1-4]$' <<<"$output")" 2
	lacks "$output" PBS_ENVIRONMENT
	lacks "$output" BATS_
}

@test "a command's words, and those of -F, stay text" {
	qsub_id -o command.out -N '$(touch)' -- /usr/bin/printf '<%s>' 'a b' '$(touch ran)' --dry-run
	local command=$id
	job_script job.pbs 'printf "<%s>" "$@"'
	qsub_id -o script.out -F "one 'two words' ;touch" job.pbs
	finish "$command"
	finish "$id"
	same "$(<command.out)" '<a b><$(touch ran)><--dry-run>'
	same "$(<script.out)" '<one><two words><;touch>'
}

@test "block=true prints the id at once, and ends with the job's status" {
	job_script job.pbs "until [ -e '$PWD/go' ]; do sleep 0.1; done" 'exit 7'
	qsub -W block=true job.pbs >id 3>&- &
	wait_until grep -q '^[0-9]*\.lab$' id
	touch go
	wait $! || status=$?
	same "$status" 7
}

@test "a dependency takes the id that qsub printed" {
	qsub_id -h <<<'true'
	local first=$id
	qsub_id -W "depend=afterok:$first" <<<'true'
	wait_until state_is "$id" H
	same "$(attribute "$id" depend)" "afterok:$first"
	qrls "$first"
	finish "$id"
	same "$(attribute "$id" exit_status)" 0
}

@test "a job finds qsub and qstat, and hands nothing of its own to the job that it submits" {
	job_script inner.pbs 'echo "${SLURM_ARRAY_TASK_ID-none} $PBS_JOBNAME"'
	job_script outer.pbs '-t 4' '-j oe' '-o outer' 'cd "$PBS_O_WORKDIR"' \
		'qstat "$PBS_JOBID" | tail -n 1' 'qsub -o inner.out inner.pbs'
	qsub_id outer.pbs
	finish "$id"
	run -0 cat outer-4
	same "$(awk '{ print $1, $5 }' <<<"${lines[0]}")" "${id/[]/[4]} R"
	finish "${lines[1]}"
	same "$(<inner.out)" 'none inner.pbs'
}

@test "-I runs a shell on the job's node, on a terminal or from a pipe" {
	export SHELL=/bin/bash
	run -0 timeout 60 script -qec 'qsub -I -q basic -l nodes=1:ppn=2' /dev/null \
		<<<'echo "on=$SLURMD_NODENAME np=$PBS_NP $(tty) tasks=$(srun echo | wc -l)"; exit'
	[[ $output =~ on=bc[12]\ np=2\ /dev/pts/[0-9]+\ tasks=2 ]]
	run -0 --separate-stderr timeout 60 qsub -I -q basic <<<'qstat "$PBS_JOBID"'
	contains "$output" ' R basic'
}

@test "sbatch's refusal and status are passed on" {
	run -172 --separate-stderr qsub -q nosuch <<<'true'
	same "$output" ''
	contains "$stderr" 'Invalid partition name'
	fake sbatch 'echo "sbatch: error: site policy" >&2; exit 42'
	run -42 qsub <<<'true'
	same "$output" 'sbatch: error: site policy'
	fake sbatch 'cat >/dev/null'
	run -1 qsub <<<'true'
	contains "$output" 'no job id'
	fake sbatch 'echo "sbatch: welcome" >&2; echo Hello; echo "12;far"'
	run -0 qsub <<<'true'
	same "$output" 12.far
}

@test "the id's server is asked for once, and a job is not lost for want of it" {
	qsub_id -h <<<'true'
	fake scontrol 'exit 1'
	qsub_id -h <<<'true'
	XDG_CACHE_HOME=$PWD/empty run -0 qsub -h <<<'true'
	same "$output" "$((${id%.lab} + 1))"
}

@test "what is dropped gets a warning, and bad input submits nothing" {
	run -0 --separate-stderr qsub -h -z -c enabled <<<'true'
	same "$output" ''
	contains "$stderr" 'warning: -c enabled'
	fake sbatch 'touch called'
	run -168 qsub -l walltime=soon <<<'true'
	contains "$output" walltime=soon
	run -2 qsub -Y
	run -1 qsub missing.pbs
	contains "$output" 'missing.pbs: No such file'
	run -2 qsub one two
	run -1 qsub </dev/null
	contains "$output" 'the script is empty'
	run -0 qsub -N --dry-run --dry-run <<<'true'
	contains "$output" '--job-name=--dry-run'
	run -0 qsub --dry-run -l walltime=90 <<<'echo body'
	contains "$output" '#SBATCH --time=00:0'
	same "${lines[-1]}" 'echo body'
	[[ ! -e called ]]
}

@test "Nextflow's pbs executor" {
	job_script .command.run '-N nf-align_1' "-o $PWD/.command.log" '-j oe' '-q basic' '-t 0-1' \
		'-l nodes=1:ppn=2' '-l walltime=00:10:00' '-l mem=1gb' "touch '$PWD'/ran\$PBS_ARRAYID" 'sleep 900'
	qsub_id -N nf-align_1 .command.run
	wait_until test -e ran0 -a -e ran1
	run -0 bash -c "set -o pipefail; qstat -f -1 basic | { grep -E '(Job Id:|job_state =)' || true; }"
	contains "$output" "Job Id: $id"$'\n    job_state = R'
	run -0 qdel "${id/[]/[0]}" "${id/[]/[1]}"
	finish "$id"
}

@test "Nextflow's pbspro executor" {
	export SLURMBOX_PBS_DIALECT=pro
	job_script .command.run '-N nf-align_2' "-o $PWD/.command.log" '-j oe' '-q basic' '-J 0-1' \
		'-l select=1:ncpus=2:mem=1024mb' "touch '$PWD'/ran\$PBS_ARRAY_INDEX" 'sleep 900'
	qsub_id -N nf-align_2 .command.run
	wait_until test -e ran0 -a -e ran1
	local array=$id
	qsub_id -h -q basic <<<'true'
	same "$(qstat -B -f | sed -n 's/^Server: //p')" lab
	for where in basic "$(qstat -B | grep -Ev '(^Server|^---)' | awk '{ print "@" $1 }')"; do
		run -0 bash -c "set -o pipefail; qstat -f $where | grep -E '(Job Id:|job_state =)'"
		contains "$output" "Job Id: $id"$'\n    job_state = H'
	done
	run -0 qdel "$array" "$id"
}

@test "Snakemake's pbs-torque profile" {
	job_script good.sh true
	job_script bad.sh false
	qsub_id -N rule -j oe -l nodes=1:ppn=1,mem=100mb,walltime=60 good.sh
	local good=$id
	qsub_id -N rule -j oe -l nodes=1:ppn=1,mem=100mb,walltime=60 bad.sh
	finish "$good"
	finish "$id"
	run -0 --separate-stderr qstat -f -x "$good"
	same "$(xml_text 'concat(//job_state, //exit_status)')" C0
	run -0 --separate-stderr qstat -f -x "$id"
	same "$(xml_text 'concat(//job_state, //exit_status)')" C1
}

@test "dask-jobqueue" {
	mkdir logs
	job_script worker.sh '-N dask-worker' '-q standard' '-A course' '-l select=1:ncpus=1:mem=954MB' \
		'-l walltime=00:30:00' "-e $PWD/logs/" "-o $PWD/logs/" 'echo up; sleep 900'
	qsub_id worker.sh
	same "$(slurm_fields "$id" '%a %C %m')" 'course 1 954M'
	wait_until grep -rq up logs
	run -0 qdel "${id%.lab}"
	finish "$id"
}

@test "Parsl's two providers" {
	job_script block.sh '-S /bin/bash' '-N parsl.block-0' '-m n' '-l walltime=00:02:00' \
		'-l nodes=1:ppn=1' "-o $PWD/out" "-e $PWD/err" 'sleep 900'
	qsub_id -q standard -A course block.sh
	wait_until state_is "$id" R
	same "$(qstat "$id" | awk 'toupper($1) !~ /^(JOB|---)/ { print $1, $5 }')" "$id R"
	run -0 qdel "$id"
	finish "$id"
	run -0 --separate-stderr qstat -x -f -F json "$id"
	json_is '.Jobs | map_values(.job_state)' "{\"$id\":\"F\"}"
}

@test "AiiDA" {
	job_script _aiidasubmit.sh '-r n' '-m n' '-N aiida-12' -V '-o _scheduler-stdout.txt' \
		'-e _scheduler-stderr.txt' '-q basic' '-A course' '-p 0' '-l walltime=01:00:00' \
		'-l nodes=2:ppn=2,mem=2097152kb' 'cd "$PBS_O_WORKDIR"' 'sleep 900'
	qsub_id _aiidasubmit.sh
	wait_until state_is "$id" R
	run -153 --separate-stderr qstat -f "-u$(id -un)" "$id" 999999.lab
	contains "$stderr" 'Unknown Job Id'
	same "${#stderr_lines[@]}" 1
	same "$(grep -Evc $'^(Job Id: |    [A-Za-z_.]+ = |\t|$)' <<<"$output")" 0
	for line in 'Job_Name = aiida-12' "Job_Owner = $(id -un)@" 'job_state = R' 'queue = basic' \
		'exec_host = bc1/0-1+bc2/0-1' 'Resource_List.ncpus = 4' 'Resource_List.nodect = 2' \
		'Resource_List.walltime = 01:00:00' 'resources_used.walltime = 00:0'; do
		contains "$output" "    $line"
	done
	same "$(date -d "$(attribute "$id" ctime)" +%FT%T)" "$(slurm_fields "$id" %V)"
	same "$(date -d "$(attribute "$id" stime)" +%FT%T)" "$(slurm_fields "$id" %S)"
	run -0 qdel "$id"
}

@test "batchtools" {
	job_script job.job '-N job1' "-o $PWD/job.log" '-l walltime=300,nodes=1:ppn=1:icelake,vmem=1024M' \
		'-j oe' '-t 1-3%1' 'echo "member $PBS_ARRAYID"; sleep 900'
	run -0 qsub job.job
	[[ $output =~ ^[0-9]+\[\]\.lab$ ]]
	id=$output
	wait_until grep -q 'member 1' job.log-1
	# Torque holds the members that are over the array's limit.
	wait_until eval 'qselect -s H | grep -F "${id/[]/[3]}"'
	same "$(qselect -u "$(id -un)" -s QW | grep -F "${id%]*}")" ""
	same "$(qselect -u "$(id -un)" -s EHRT | grep -F "${id%]*}" | xargs)" "${id/[]/[1]} ${id/[]/[2]} ${id/[]/[3]}"
	run -0 qdel "${id/[]/[3]}" "${id/[]/[2]}" "${id/[]/[1]}"
	finish "$id"
}

@test "Cromwell" {
	mkdir call
	job_script script 'pwd; sleep 900'
	qsub_id -N cromwell_1 -lwalltime=00:10:00,nodes=1:ppn=2,mem=1024mb -d "$PWD/call" \
		-o "$PWD/call/stdout" -e "$PWD/call/stderr" "$PWD/script"
	same "$(slurm_fields "$id" '%l %C %m')" '10:00 2 1G'
	wait_until grep -qx "$PWD/call" call/stdout
	run -0 qstat "${id%.lab}"
	run -0 qdel "${id%.lab}"
	run -153 qstat 999999
}

@test "ipyparallel" {
	job_script engines '-V' '-N ipengine' '-t 1-2' '-q standard' '-j oe' '-o engines.log' \
		"trap 'touch \"$PWD/stopped\$PBS_ARRAYID\"; exit' INT" 'echo "$PASSED"' 'while :; do sleep 0.2; done'
	PASSED=profile qsub_id engines
	wait_until grep -q profile engines.log-1
	wait_until grep -q profile engines.log-2
	run -0 qsig -s 2 "${id%%[!0-9]*}"
	wait_until test -e stopped1 -a -e stopped2
}
