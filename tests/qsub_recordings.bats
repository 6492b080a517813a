#!/usr/bin/env bats
# qsub against what running servers answered and did: OpenPBS 23.06 and Torque 6.1.3.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
load helpers
load pbs_commands

setup_file() { start_cluster; }
teardown_file() { stop_cluster; }

# answers DIALECT: each line of stdin is STATUS|OPTIONS|A LINE OF STDERR. With status 0 there is an id alone.
answers() {
	local wanted options words
	echo true >t.pbs
	while IFS='|' read -r wanted options words; do
		((wanted != 0)) || options="-h $options"
		echo "qsub $options"
		# shellcheck disable=SC2086
		SLURMBOX_PBS_DIALECT=$1 run "-$wanted" qsub $options
		if ((wanted == 0)); then
			[[ $output =~ ^[0-9]+(\[\])?\.lab$ ]] || same "$output" 'an id alone'
		else
			contains $'\n'"$output" $'\n'"$words"
		fi
	done
}

pro() { SLURMBOX_PBS_DIALECT=pro qsub "$@"; }
waits_for() { squeue -h -j "${1%%[!0-9]*}" -o %E | sed 's/([a-z]*)//g'; }
has_ended() { queue_is_empty -j "${1%%[!0-9]*}"; }

@test "PBS Pro's answers" {
	answers pro <<-'END'
		1|nosuch.pbs|qsub: script file:: No such file or directory
		2|-Y t.pbs|qsub: invalid option -- 'Y'
		170|-q nosuch t.pbs|qsub: Unknown queue
		166|-l walltime=abc t.pbs|qsub: Illegal attribute or resource value Resource_List.walltime
		166|-l select=1:mem=much t.pbs|qsub: Illegal attribute or resource value select.mem
		166|-l select=0:ncpus=2 t.pbs|qsub: Illegal attribute or resource value
		166|-l select=1 -l place=sideways t.pbs|qsub: Illegal attribute or resource value Resource_List.place
		3|-J 1-20000 t.pbs|qsub: Array job exceeds server or queue size limit
		2|-p 2000 t.pbs|qsub: illegal -p value
		2|-m xyz t.pbs|qsub: illegal -m value
		2|-a 99 t.pbs|qsub: illegal -a value
		2|-W depend=afterok: t.pbs|qsub: illegal -W value
		2|-W depend=sometime:1 t.pbs|qsub: illegal -W value
		1|-v NEVER_SET t.pbs|qsub: cannot send environment with the job
		0|-l walltime=1:75:00 -l select=1:mem=4G -N 1digit -p 100 -f -c n -q @lab t.pbs
		0|-l walltime=10.5 -l select=1:ncpus=0 -J 0-3%2 t.pbs
		0|-J 2000-2003 t.pbs
		0|-rn -Nsh -o /dev/null -l ncpus=2:mem=100mb t.pbs
	END
	run -1 pro <<<$'#PBS -Y\ntrue'
	contains "$output" 'qsub: directive error'
}

@test "Torque's answers" {
	answers torque <<-'END'
		1|nothing.sh|qsub: script file 'nothing.sh' cannot be loaded - No such file or directory
		172|-q nowhere t.pbs|qsub: submit error (Unknown queue MSG=requested queue not found)
		168|-l walltime=soon t.pbs|qsub: submit error (Illegal attribute or resource value for Resource_List.walltime)
		190|-l nodes=1:ppn=100 t.pbs|qsub: submit error (Job exceeds queue resource limits MSG=
		190|-l nodes=1:nosuch t.pbs|qsub: submit error (Job exceeds queue resource limits MSG=
		235|-t 3-1 t.pbs|qsub: submit error (Bad Job Array Request)
		2|-j x t.pbs|[qsub: illegal -j value]
		2|-d nowhere t.pbs|[qsub: illegal -d value]
		208|-W depend=afterok:99999 t.pbs|qsub: submit error (Invalid Job Dependency)
		208|-W depend=afterany:99999 t.pbs|qsub: submit error (Invalid Job Dependency)
		208|-W depend=afterok: t.pbs|qsub: submit error (Invalid Job Dependency)
		0|t.pbs -N after -t 5 -W depend= -v NEVER_SET
	END
}

@test "dependencies add up, but in Torque, and the command line's replace the script's" {
	local one two
	one=$(qsub -h <<<true) two=$(qsub -h <<<true)
	printf '#PBS -W depend=afterok:%s\n' "$one" "$two" >both.pbs
	same "$(waits_for "$(pro both.pbs)")" "afterok:${one%.lab},afterok:${two%.lab}"
	same "$(waits_for "$(qsub both.pbs)")" "afterok:${one%.lab},afterok:${two%.lab}"
	same "$(waits_for "$(SLURMBOX_PBS_DIALECT=torque qsub both.pbs)")" "afterok:${two%.lab}"
	same "$(waits_for "$(pro -W "depend=afterany:$two" -W "depend=after:$one" both.pbs)")" \
		"afterany:${two%.lab},after:${one%.lab}"
}

@test "in PBS Pro a parent that never ran releases nothing" {
	local deleted failed dropped id held=() gone=() run=()
	echo 'touch "$PBS_O_WORKDIR/ran.$PBS_JOBID"' >child.pbs
	deleted=$(pro -h <<<true) failed=$(pro -h <<<false)
	dropped=$(pro -W "depend=afterok:$failed" child.pbs)
	for type in after afterany afternotok; do held+=("$(pro -W "depend=$type:$deleted" child.pbs)"); done
	gone+=("$dropped" "$(pro -W "depend=afterany:$dropped" child.pbs)")
	gone+=("$(pro -W depend=afterany:999999 child.pbs)")
	run+=("$(pro -W "depend=afterany:$failed" child.pbs)")
	run+=("$(pro -W depend=on:1 child.pbs)")
	job_is "${run[1]%.lab}" PENDING
	run+=("$(pro -W "depend=beforeok:${run[1]}" child.pbs)")
	scancel "${deleted%.lab}"
	scontrol release "${failed%.lab}"
	for id in "${gone[@]}" "${run[@]}"; do wait_until has_ended "$id"; done
	for id in "${held[@]}"; do
		wait_until grep -q 'deleted before it ran' "child.pbs.e${id%.lab}"
		wait_until state_is "$id" H
	done
	same "$(echo ran.*)" "${run[*]/#/ran.}"
	for id in "${gone[@]}"; do job_is "${id%.lab}" CANCELLED; done
}

@test "a hold and a count of dependencies do not end each other" {
	local held counting parent
	held=$(pro -h -W depend=on:1 <<<true) counting=$(pro -W depend=on:1 <<<true)
	qrls "$counting"
	parent=$(pro -W "depend=beforeok:$held" <<<true)
	wait_until has_ended "$parent"
	same "$(squeue -h -j "${held%.lab}" -o %r)" JobHeldUser
	SLURMBOX_PBS_DIALECT=pro run -0 qstat -f "$counting"
	contains "$output" 'job_state = H'
	contains "$output" 'Hold_Types = s'
	contains "$output" 'depend = on:1'
	lacks "$output" Execution_Time
	qrls "$held"
	qalter -W "depend=afterok:$parent" "$counting"
	wait_until job_is "${held%.lab}" COMPLETED
	wait_until job_is "${counting%.lab}" COMPLETED
}

@test "a parent that never ran holds each member of an array, but no job that qalter has freed of it" {
	local deleted other array freed
	deleted=$(pro -h <<<true) other=$(pro -h <<<true)
	array=$(pro -J 1-2 -W "depend=afternotok:$deleted" <<<true)
	freed=$(pro -W "depend=afterany:$deleted" <<<true)
	SLURMBOX_PBS_DIALECT=pro run -0 qalter -W "depend=afterany:$other" "$freed"
	contains "$output" "if ${other%.lab} is deleted before it runs"
	qdel "$deleted"
	qrls "$other"
	wait_until job_is "${freed%.lab}" COMPLETED
	for member in 1 2; do
		wait_until grep -qs 'deleted before it ran' "STDIN.e${array%%[*}.$member"
		wait_until state_is "${array/[]/[$member]}" H
	done
}

@test "block=true tells how the job ended, and an interrupt deletes the job" {
	local -A waits
	pro -W block=true <<<$'#!/bin/bash\nkill -9 $$' >/dev/null 3>&- &
	waits[137]=$!
	pro -W block=true -J 2-3 <<<'exit $PBS_ARRAY_INDEX' >/dev/null 3>&- &
	waits[1]=$!
	pro -h -W block=true <<<true >deleted 2>said 3>&- &
	waits[3]=$!
	qsub -h -W block=true <<<true >interrupted 2>>said 3>&- &
	waits[143]=$!
	wait_until test -s deleted -a -s interrupted
	qdel "$(<deleted)"
	kill "${waits[143]}"
	for wanted in "${!waits[@]}"; do
		status=0
		wait "${waits[$wanted]}" || status=$?
		same "$status" "$wanted"
	done
	local id
	id=$(head -1 interrupted)
	same "$(tail -1 interrupted)" "Job $id is being deleted"
	job_is "${id%.lab}" CANCELLED
}

@test "login files see the job, and are read once" {
	local shell ids=()
	printf '%s\n' 'export COUNT=x$COUNT SEEN="$PBS_ENVIRONMENT ${PBS_JOBID:+job}" PATH=/usr/bin:/bin' >.bash_profile
	for shell in bash sh tcsh; do
		ids+=("$(HOME=$PWD PATH=/given:$PATH qsub -V -j oe -o "$shell.log" \
			<<<"#!/bin/$shell"$'\necho "$COUNT $SEEN" `printenv PATH | grep -c /given:`')")
	done
	# Other login shells have files of their own.
	echo 'setenv OWN tcsh' >.login
	echo 'export OWN=zsh' >.zprofile
	for shell in tcsh zsh; do
		mkdir "$shell"
		printf '#!/bin/sh\necho user:x:1:1::/:/bin/%s\n' "$shell" >"$shell/getent"
		chmod +x "$shell/getent"
		ids+=("$(HOME=$PWD PATH=$PWD/$shell:$PATH qsub -V -j oe -o "own-$shell.log" -F 'a b' <<<'echo "$OWN $COUNT $#"')")
	done
	ids+=("$(qsub -j oe -o clean.log <<<'echo "$USER $SLURM_JOB_NAME ${SLURM_GET_USER_ENV-once}"')")
	for id in "${ids[@]}"; do wait_until has_ended "$id"; done
	same "$(cat {bash,sh,tcsh}.log | uniq)" 'x PBS_BATCH job 1'
	same "$(cat own-*.log)" $'tcsh x 2\nzsh x 2'
	same "$(tail -1 clean.log)" "$(id -un) STDIN once"
}

@test "logs have PBS's names and folders" {
	mkdir dir start
	local pro torque id
	pro=$(pro -j oe -o dir/ <<<'echo "$PBS_JOBID"')
	torque=$(OUTER=b qsub -d start -v INNER=a,OUTER -j oe -o 'new/$INNER$OUTER.$PBS_JOBID' <<<'echo "$PBS_JOBID"')
	for id in "$pro" "$torque"; do wait_until has_ended "$id"; done
	same "$(tail -qn1 "dir/$pro.OU" "start/new/ab.$torque" | xargs)" "$pro $torque"
}

@test "a job is never queued without a word" {
	for redirection in '>/dev/full' '>&-'; do
		run ! bash -c "qsub -h -N untold <<<true $redirection"
		contains "$output" "job $(squeue -h -n untold -o %i -S -i | head -1).lab is queued"
	done
	run -141 bash -c 'exec 5> >(:) && wait $! && env --default-signal=PIPE qsub -h <<<true >&5'
	[[ $output =~ job\ [0-9]+\.lab\ is\ queued ]]
	fake sbatch 'cat >/dev/null; kill $PPID; exec sleep 60'
	run -143 qsub <<<true
	contains "$output" 'the job may be queued'
	fake sbatch 'echo "sbatch: error: Batch job submission failed: Socket timed out on send/recv operation" >&2; exit 1'
	run -1 pro <<<true
	contains "$output" 'the job may be queued'
}

@test "while the controller is down, qsub says so as PBS does" {
	qsub -h <<<true
	# A client tries again for as long as this allows.
	sed '/^MessageTimeout/d; $a MessageTimeout=1' "$SLURM_CONF" >quick.conf
	stop_daemon slurmctld
	SLURM_CONF=$PWD/quick.conf run -162 pro <<<true
	contains "$output" $'Connection refused\nqsub: cannot connect to server '
	SLURM_CONF=$PWD/quick.conf run -111 qsub <<<true
	contains "$output" '(errno=111) Connection refused'
	lacks "$output" 'may be queued'
}
