#!/usr/bin/env bats
# qstat, qselect, qdel, qhold, qrls and qsig, on jobs that sbatch submits.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
load helpers
load pbs_commands

setup_file() {
	start_cluster
	cd "$BATS_FILE_TMPDIR" || return
	export ME RUNNING HELD ARRAY FAILED
	ME=$(id -un)
	RUNNING=$(submit -J running -p gpu -N 2 --ntasks-per-node=2 -c 1 --gres=gpu:a100:1 --mem=1G \
		-t 1-2 -o '%x.o%j' --wrap 'sleep 900')
	HELD=$(submit -J held -H -A course -p basic --no-requeue --wrap true)
	ARRAY=$(submit -J array -a 1-5%2 --wrap 'sleep 900')
	FAILED=$(submit -J failed --wrap 'timeout 2 sh -c "while :; do :; done"; exit 3')
	wait_until job_is "$RUNNING" RUNNING
	wait_until job_is "${ARRAY}_2" RUNNING
	wait_until is_recorded "$FAILED" FAILED
}

teardown_file() { stop_cluster; }

submit() { sbatch --parsable -o /dev/null "$@"; }
pro() { SLURMBOX_PBS_DIALECT=pro "$@"; }
ids_and_states() { awk '/^[0-9]/ { printf "%s%s=%s", gap, $1, $5; gap = " " }' <<<"$output"; }

@test "the default table has Torque's layout, and an array as one line" {
	run -0 qstat "$HELD" "$ARRAY"
	same "$output" "$(
		echo 'Job ID                    Name             User            Time Use S Queue'
		echo '------------------------- ---------------- --------------- -------- - -----'
		printf '%-26s %-16s %-15.15s %8s %s %-15s\n' "$HELD.lab" held "$ME" 0 H basic \
			"${ARRAY}[].lab" array "$ME" 0 R standard
	)"
	run -0 qstat
	same "$(ids_and_states)" "$RUNNING.lab=R $HELD.lab=H ${ARRAY}[].lab=R $FAILED.lab=C"
	run -0 qstat -c
	lacks "$output" failed
}

@test "Pro has its own layout and letters, and hides finished jobs" {
	run -0 pro qstat
	same "${lines[0]}" 'Job id            Name             User              Time Use S Queue'
	same "$(ids_and_states)" "$RUNNING.lab=R $HELD.lab=H ${ARRAY}[].lab=B"
	run -35 pro qstat "$FAILED.lab"
	same "$output" "qstat: $FAILED.lab Job has finished, use -x or -H to obtain historical job information"
	run -0 pro qstat -x "$FAILED"
	same "$(ids_and_states)" "$FAILED.lab=F"
	run -0 pro qstat -x
	contains "$(ids_and_states)" "${ARRAY}[].lab=B $FAILED.lab=F"
	run -0 qstat -H
	same "$(awk '/^[0-9]/ { print $1, $10 }' <<<"$output")" "$FAILED.lab F"
}

@test "the variable beats the call's signs, which beat the config" {
	printf '[pbs]\ndialect = pro\n' >pro.ini
	printf '[pbs]\ndialect = torque\n' >torque.ini
	SLURMBOX_CONF=pro.ini run -0 qstat -x "$FAILED"
	same "$(ids_and_states)" "$FAILED.lab=F"
	SLURMBOX_CONF=pro.ini SLURMBOX_PBS_DIALECT=torque run -0 qstat -x "$FAILED"
	contains "$output" '<job_state>C</job_state>'
	SLURMBOX_CONF=torque.ini run -0 qstat -x -f -F json "$FAILED"
	json_is '.Jobs[].job_state' '"F"'
	SLURMBOX_PBS_DIALECT=sge run -2 qstat
	contains "$output" sge
}

@test "-a, -u, -r, -i, -n, -s and -w give the longer table" {
	run -0 qstat -a "$RUNNING"
	same "${lines[0]}" 'lab: '
	same "$(awk '{ print $1, $3, $4, $6, $7, $8, $9, $10 }' <<<"${lines[4]}")" \
		"$RUNNING.lab gpu running 2 4 2gb 26:00:00 R"
	same "${#lines[4]}" "${#lines[3]}"
	run -0 qstat -n "$RUNNING"
	same "${lines[5]}" '   ga1/0-1+ga2/0-1'
	run -0 pro qstat -n -1 "$RUNNING"
	contains "${lines[4]}" ' 26:00 R 00:0'
	contains "${lines[4]}" ' ga1/0*2+ga2/0*2'
	run -0 qstat -aw "$HELD"
	same "${#lines[4]}" "${#lines[3]}"
	run -0 qstat -s "$HELD"
	contains "${lines[5]}" 'Not Running: JobHeld'
	same "$(qstat -r | awk '/^[0-9]/ { print $4 }' | xargs)" 'running array'
	same "$(qstat -i -u "$ME@anywhere" | awk '/^[0-9]/ { print $4 }')" held
	run -0 qstat -u daemon
	same "$output" ''
}

@test "every spelling of an id is taken, and the id is shown as qsub prints it" {
	for id in "$HELD" "$HELD.lab" "$HELD.server.example.org" "$HELD.lab@lab"; do
		run -0 qstat "$id"
		same "$(ids_and_states)" "$HELD.lab=H"
	done
	for id in "${ARRAY}[2]" "${ARRAY}[2].lab" "${ARRAY}_2" "$(squeue -h -j "${ARRAY}_2" -o %A)"; do
		run -0 qstat "$id"
		same "$(ids_and_states)" "${ARRAY}[2].lab=R"
	done
	run -0 qstat "${ARRAY}[2-5:2]"
	same "$(ids_and_states)" "${ARRAY}[2].lab=R ${ARRAY}[4].lab=H"
	run -0 qstat -t "${ARRAY}[]"
	same "$(ids_and_states | sed "s/$ARRAY\[//g; s/].lab//g")" '1=R 2=R 3=H 4=H 5=H'
}

@test "an unknown id gets PBS's message and 153, and the others are still shown" {
	for id in 999999 0 4000000000 "${HELD}[]" "${ARRAY}[6]"; do
		run -153 --separate-stderr qstat "$id" "$HELD"
		same "$stderr" "qstat: Unknown Job Id Error $id.lab"
		same "$(ids_and_states)" "$HELD.lab=H"
	done
	run -153 qstat 999999
	run -1 qstat '12[x]'
	same "$output" 'qstat: illegally formed job identifier: 12[x]'
}

@test "-f gives a running job's attributes" {
	run -0 qstat -f -1 "$RUNNING"
	same "${lines[0]}" "Job Id: $RUNNING.lab"
	for line in 'Job_Name = running' 'job_state = R' 'queue = gpu' 'Account_Name = physics' \
		'Resource_List.nodes = 2:ppn=2' 'Resource_List.gpus = 2' 'Resource_List.mem = 2gb' \
		'Resource_List.walltime = 26:00:00' 'resources_used.cput = 00:00:0' "Job_Owner = $ME@"; do
		contains "$output" $'\n'"    $line"
	done
	contains "$output" ":$BATS_FILE_TMPDIR/running.o$RUNNING"$'\n'
	lacks "$output" exit_status
	run -0 qstat -f "$HELD"
	lacks "$output" resources_used
}

@test "a finished job has its exit status and what it used, in each format" {
	same "$(attribute "$FAILED" exit_status)" 3
	run -0 qstat -x "$FAILED"
	same "$(xml_text 'concat(//Job_Id, " ", //job_state, " ", //exit_status)')" "$FAILED.lab C 3"
	same "$(xml_text 'string(/Data/Job/Resource_List/walltime)')" 02:00:00
	run -0 qstat -x -f -F json "$FAILED"
	json_is ".Jobs[\"$FAILED.lab\"] | [.Exit_status, .Resource_List.ncpus]" '[3,1]'
	json_is '.Jobs[].resources_used | [.walltime >= "00:00:02", has("cput"), (.mem | test("^[1-9][0-9]*kb$"))]' \
		'[true,true,true]'
	run -0 qstat -x -f -F dsv -D ';' "$FAILED"
	contains "$output" "Job Id: $FAILED.lab;Job_Name=failed;"
}

@test "a name stays text in a table, -f, XML and JSON" {
	local name=$'a b|<é>&"\e[1m\nJob Id: 1 JobState=X' id
	name+=$(printf 'x%.0s' {1..100})
	id=$(submit -H -J "$name" --wrap true)
	run -0 qstat "$id"
	same "$(ids_and_states)" "$id.lab=H"
	run -0 qstat -f "$id"
	same "$(grep -c '^Job Id' <<<"$output")" 1
	lacks "$output" $'\e'
	contains "$output" $'x\n\tx'
	same "${output//$'\n\t'/}" "$(qstat -f -1 "$id")"
	run -0 qstat -x "$id"
	contains "$(xml_text 'string(//Job_Name)')" 'a b|<é>&"'
	same "$(qstat -f -F json "$id" | jq -r '.Jobs[].Job_Name')" "$name"
	scancel "$id"
}

@test "a dependency is a hold, a later start is W, and a heterogeneous job is one job" {
	local after later both
	after=$(submit -d "afterok:$RUNNING" --wrap true)
	later=$(submit -b now+1day --wrap true)
	both=$(submit -H -n 2 : -n 3 --wrap true)
	wait_until state_is "$after" H
	wait_until state_is "$later" W
	same "$(attribute "$after" depend)" "afterok:$RUNNING.lab"
	same "$(attribute "$both" Resource_List.ncpus)" 5
	run -0 qdel "$after" "$later" "$both"
	wait_until queue_is_empty -j "$after,$later,$both"
}

@test "queues and the server" {
	run -0 qstat -q gpu
	same "${lines[3]}" 'gpu                --      --    72:00:00  --     1   0 --   E R'
	run -0 pro qstat -Q basic
	same "${lines[2]}" 'basic                0     1 yes yes     0     0     1     0     0     0 Exe*'
	run -0 pro qstat -B
	same "${lines[2]}" 'lab                  0     5     0     3     1     0     0     0 Active    '
	scontrol update PartitionName=smt State=DRAIN
	run -0 qstat -Q -f -F json smt
	json_is '.Queue.smt | [.enabled, .started, .resources_max.walltime]' '["False","True","24:00:00"]'
	printf '[pbs queues]\nbatch = basic\n' >site.ini
	SLURMBOX_CONF=site.ini run -0 qstat batch@lab
	same "$(ids_and_states)" "$HELD.lab=H"
	run -172 qstat batch
	same "$output" 'qstat: Unknown queue destination batch'
	run -170 pro qstat -Q batch
}

@test "qselect applies every filter, and refuses one that it cannot" {
	same "$(qselect -u "$ME" -s R | xargs)" "$RUNNING.lab ${ARRAY}[1].lab ${ARRAY}[2].lab"
	same "$(pro qselect -J)" "${ARRAY}[].lab"
	for filter in '-N held' '-A course' '-q basic' '-h uo' '-r n' '-l walltime.le.30:00'; do
		# shellcheck disable=SC2086
		same "$(pro qselect $filter)" "$HELD.lab"
	done
	same "$(pro qselect -l ngpus.ge.1,mem.eq.2gb,nodect=2)" "$RUNNING.lab"
	same "$(qselect -H -N failed)" "$FAILED.lab"
	for filter in -u,'' -u,@host -s,'' -s,Z -l,cput.gt.1 -P,x -t,z1200 -c,.gt.s; do
		run -2 --separate-stderr qselect "${filter%,*}" "${filter#*,}"
		same "$output" ''
	done
	run -172 qselect -q ''
}

@test "qhold and qrls change a job, or only some members of an array" {
	local id
	id=$(submit -b now+1day -a 1-6 --wrap true)
	run -0 qhold "${id}[2]" "${id}[4-5].lab"
	same "$(qselect -s H | grep "^$id\[" | xargs)" "${id}[2].lab ${id}[4].lab ${id}[5].lab"
	same "$(attribute "${id}[2]" Hold_Types)" u
	run -0 qrls -t 2,4 "${id}[]"
	same "$(qselect -s H | grep "^$id\[")" "${id}[5].lab"
	run -0 qhold "${id}[].lab"
	same "$(qselect -s H | grep -c "^$id\[")" 6
	run -0 qrls "$id"
	lacks "$(qselect -s H)" "${id}["
	run -170 qhold "$FAILED"
	run -153 qrls 999999
	run -2 qhold -h x "$id"
	scancel "$id"
}

@test "qdel takes several ids and members, and goes on after a bad one" {
	local one array
	one=$(submit -H --wrap true)
	array=$(submit -H -a 1-9 --wrap true)
	run -153 qdel 999999 "$one.lab" "${array}[2]" "${array}[5-9:2]"
	same "$output" 'qdel: nonexistent job id: 999999'
	state_is "$one" C
	run -0 qdel -t 3-4 "${array}[]"
	same "$(squeue -h -r -j "$array" -o %K | sort | xargs)" '1 6 8'
	run -0 qdel -W 30 "${array}[].lab"
	contains "$output" 'warning: -W is ignored'
	queue_is_empty -j "$array"
	run -170 qdel "$one"
	run -35 pro qdel "$one"
}

@test "an id never becomes an option or a command" {
	for command in qdel qhold qrls qsig qstat; do
		for id in "--user=$ME" "$HELD;touch ran" '$(touch ran)' "$HELD,$RUNNING" "$HELD $RUNNING" ''; do
			run ! "$command" -- "$id"
		done
	done
	run -2 qdel -t '1] --me [2' "${ARRAY}[]"
	[[ ! -e ran ]]
	run -0 qstat "$RUNNING" "$HELD"
	same "$(ids_and_states)" "$RUNNING.lab=R $HELD.lab=H"
}

@test "qsig reaches the script, and is for running jobs only" {
	local id
	id=$(submit --wrap 'trap "touch usr1" USR1; touch ready; while :; do sleep 0.2; done')
	wait_until test -e ready
	run -0 qsig -s SIGUSR1 "$id.lab"
	wait_until test -e usr1
	run -0 qsig -s 0 "$id"
	run -0 qsig "$id"
	wait_until state_is "$id" C
	run -170 qsig -s INT "$HELD"
	same "$output" "qsig: Request invalid for state of job $HELD.lab"
	run -167 qsig -s NOPE "$RUNNING"
}

@test "another user's jobs are out of reach, and 'all' is only the caller's" {
	needs_root
	local theirs
	theirs=$(as_second_user sbatch --parsable -H --wrap true)
	run -159 as_second_user qdel "$HELD"
	contains "$output" 'Unauthorized Request'
	run -159 as_second_user qrls "$HELD"
	run -0 as_second_user env USER=root qdel all
	job_is "$theirs" CANCELLED
	job_is "$HELD" PENDING
	theirs=$(as_second_user sbatch --parsable -H --wrap true)
	run -0 qdel ALL
	wait_until queue_is_empty -u root
	job_is "$theirs" PENDING
}

@test "a job that the controller has forgotten comes from the accounting" {
	local array
	array=$(submit -a 1-3 --wrap 'exit $((SLURM_ARRAY_TASK_ID == 2))')
	for index in 1 3; do wait_until is_recorded "${array}_$index" COMPLETED; done
	wait_until is_recorded "${array}_2" FAILED
	echo MinJobAge=2 >>"$SLURM_CONF"
	scontrol reconfigure
	wait_until is_forgotten "$FAILED"
	wait_until is_forgotten "$array"
	run -0 qstat -f -x "$FAILED.lab"
	same "$(xml_text 'concat(//job_state, //exit_status, //Job_Name, count(//resources_used/*))')" C3failed3
	run -153 qstat "$FAILED"
	contains "$output" 'job has finished'
	run -35 pro qstat -f "$FAILED"
	run -0 qstat -x -t -F json "${array}[]"
	json_is '[.Jobs[] | [.job_state, .Exit_status]]' '[["F",1],["F",0],["F",1],["F",0]]'
	run -0 pro qstat -x
	contains "$(ids_and_states)" "$FAILED.lab=F"
}

@test "qsub starts no job on the strength of one that is forgotten and did not end as it asks" {
	for id in "$FAILED.lab" 999999; do
		run -208 qsub -W "depend=afterok:$id" <<<'true'
		contains "$output" 'Invalid Job Dependency'
	done
	fake sbatch 'echo 12'
	run -0 qsub -W "depend=afternotok:$FAILED" <<<'true'
	same "$output" 12.lab
}

@test "a client that dies or hangs is a failure, never an unknown or finished job" {
	fake squeue 'printf 12; kill -9 $$'
	for command in qstat qdel qhold qsig; do
		run -164 "$command" 12
		contains "$output" 'System error: squeue'
	done
	run -164 qstat
	contains "$output" 'cannot connect to server'
	fake squeue 'printf 12'
	run -164 qselect
	fake squeue 'exec sleep 60'
	printf '[site]\ntimeout = 1\n' >quick.ini
	SLURMBOX_CONF=quick.ini run -255 --separate-stderr qstat -x -f -F json 12
	same "$output" ''
}

@test "so is a daemon that is down" {
	local id
	id=$(submit -H --wrap true)
	run -0 qsub -h <<<true # which keeps the server's name
	stop_daemon slurmdbd
	run -164 --separate-stderr qstat -f "$FAILED" "$id"
	contains "$stderr" "cannot tell what became of $FAILED: sacct"
	lacks "$stderr" 'Unknown Job Id'
	contains "$output" "Job Id: $id.lab"
	run -164 --separate-stderr qstat -x "$FAILED"
	same "$output" ''
	cancel_all_jobs
	stop_daemon slurmctld
	echo MessageTimeout=1 >>"$SLURM_CONF"
	run -111 qstat "$id"
	contains "$output" 'qstat: cannot connect to server lab (errno=111) Connection refused'
	contains "$output" 'Unable to contact slurm controller'
	run -255 pro qstat "$id"
	same "${lines[*]:0:2}" 'Connection refused qstat: cannot connect to server lab (errno=15010)'
	run -162 pro qdel "$id"
	run -1 pbsnodes -a
	contains "$output" 'pbsnodes: cannot connect to server lab, error=111'
}
