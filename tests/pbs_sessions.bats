#!/usr/bin/env bats
# The q-commands against sessions that were recorded from real PBS servers, and at large sizes.
# shellcheck disable=SC2016,SC2154
load helpers
load pbs_commands

setup_file() {
	LAB_EXTRA=$'FirstJobId=700\nMaxArraySize=120001\nMaxJobCount=200000' start_cluster
}

teardown_file() { stop_cluster; }
teardown() { cancel_all_jobs; }

replay() {
	SLURMBOX_PBS_DIALECT=${1%-*} "$TESTS/cluster/replay" "$FIXTURES/pbs-sessions/$1"
}

@test "qstat, qselect and pbsnodes answer as OpenPBS does" { replay pro-looking; }
@test "qstat, qselect and pbsnodes answer as Torque does" { replay torque-looking; }
@test "qdel, qhold, qrls, qsig, qalter and qmove answer as OpenPBS does" { replay pro-changing; }
@test "qdel, qhold, qrls, qsig, qalter and qmove answer as Torque does" { replay torque-changing; }

@test "an ordinary user is refused as in PBS, and changes what Slurm allows" {
	needs_root
	local id
	cp "$TESTS/cluster/replay" "$FIXTURES/pbs-sessions/pro-refused" .
	as_second_user env SLURMBOX_PBS_DIALECT=pro ./replay pro-refused
	id=$(as_second_user qsub -h -l nodes=1:ppn=2 <<<true)
	run -0 as_second_user qalter -l nodes=3:ppn=2,mem=3gb "$id"
	contains "$output" 'keep their old values'
	same "$(attribute "$id" Resource_List.nodes) $(attribute "$id" Resource_List.mem)" '3:ppn=2 3gb'
	run -159 as_second_user qalter -N other -l nodes=1:ppn=4 "$id"
	contains "$output" 'only an operator'
	same "$(attribute "$id" Job_Name)" STDIN
}

@test "a job runs as qalter and qmove have left it" {
	local id
	id=$(qsub -h -j oe <<<'echo "$PBS_QUEUE $(wc -l <$PBS_NODEFILE) $SLURM_JOB_NUM_NODES $SLURM_MEM_PER_NODE"')
	run -0 qmove basic "$id"
	mkdir '100%j'
	cd '100%j'
	run -0 qalter -l nodes=2:ppn=2 -o new.log "$id"
	run -0 qalter -l mem=1gb -h n "$id"
	wait_until test -s new.log
	same "$(tail -n 1 new.log)" 'basic 4 2 512'
}

@test "qalter and qmove refuse what would not hold" {
	local id
	id=$(qsub -h -l walltime=100:00:00 <<<true)
	run -190 qmove basic "$id"
	contains "$output" 'basic allows 48:00:00'
	run -168 qalter -l walltime=soon "$id"
	run -189 qalter -N other -l colour=red "$id"
	run -208 qalter -W depend=afterok:999999 "$id"
	run -2 qalter -W umask=022 "$id"
	run -2 qalter "$id"
	same "$(attribute "$id" queue) $(attribute "$id" Job_Name)" 'standard STDIN'
}

@test "pbsnodes tells why a node is out, and which jobs it has" {
	local id
	id=$(sbatch --parsable -o /dev/null -p gpu -w gv1 -n 28 -c 1 --gres=gpu:1 --mem=1G --wrap 'sleep 300')
	scontrol update NodeName=bc1 State=DRAIN Reason='bad <disk>'
	wait_until job_is "$id" RUNNING
	same "$(pbsnodes -l)" 'bc1                  offline'
	same "$(SLURMBOX_PBS_DIALECT=pro pbsnodes -l)" 'bc1                  offline bad <disk>'
	run -0 pbsnodes -x
	same "$(xml_text 'concat(//Node[name="bc1"]/note, " ", //Node[name="gv1"]/jobs)')" "bad <disk> 0-27/$id.lab"
	run -0 pbsnodes -a -F json
	json_is '.nodes.gv1 | [.state, .jobs, .resources_assigned]' \
		"[\"job-busy\",[\"$id.lab\"],{\"mem\":\"1048576kb\",\"ncpus\":28,\"ngpus\":1}]"
	same "$(pbsnodes -Sj gv1 | tail -n 1 | xargs)" "gv1 job-busy 1 1 0 249gb/250gb 0/28 0/0 1/2 $id"
	same "$(pbsnodes -l all :a100 | xargs)" 'ga1 free ga2 free'
	run -1 pbsnodes -o bc2
	scontrol update NodeName=bc1 State=RESUME
}

@test "indexes past Slurm's limit are shown and taken as they were asked for" {
	local id
	id=$(qsub -h -J 200000-200003 <<<true)
	run -0 qdel "${id/[]/[200001]}"
	same "$(qselect -T -s Q | xargs)" "${id/[]/[200000]} ${id/[]/[200002]} ${id/[]/[200003]}"
	run -153 qstat "${id/[]/[1]}"
}

@test "qdel takes 60,000 scattered members" {
	local id
	id=$(sbatch --parsable -H -a 1-120000 -o /dev/null --wrap true)
	run -0 qdel -t 1-120000:2 "${id}[]"
	same "$(qselect -s H | grep -F "${id}[" | sed -n '1p;2p;$p;$=' | xargs)" "${id}[2].lab ${id}[4].lab ${id}[120000].lab 60000"
}
