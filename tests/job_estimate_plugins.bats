#!/usr/bin/env bats
# job_estimate on a real Slurm whose job_submit plug-in is each test's own.
# shellcheck disable=SC2154,SC2016
load helpers
load scenes

setup_file() {
	export PLUGIN=$BATS_FILE_TMPDIR/plugin.lua MAILS=$BATS_FILE_TMPDIR/mails
	printf '#!/bin/sh\necho "$*" >>%s\n' "$MAILS" >"$BATS_FILE_TMPDIR/mail"
	chmod +x "$BATS_FILE_TMPDIR/mail"
	LAB_EDIT="s|^MailProg=.*|MailProg=$BATS_FILE_TMPDIR/mail|" start_cluster
	cat >"$LAB/job_submit.lua" <<-LUA
		function slurm_job_submit(job) return dofile("$PLUGIN")(job) or slurm.SUCCESS end
		function slurm_job_modify() return slurm.SUCCESS end
	LUA
	cp "$SLURM_CONF" "$LAB/plain.conf"
	configure JobSubmitPlugins=lua
	cp "$SLURM_CONF" "$LAB/usual.conf"
}

teardown_file() { stop_cluster; }

setup() {
	enter_scratch
	plugin ''
}

teardown() {
	clear_scene
	cmp -s "$SLURM_CONF" "$LAB/usual.conf" || configure JobSubmitPlugins=lua
}

# plugin LUA: the body of a function of `job`.
plugin() { printf 'return function(job)\n%s\nend\n' "$1" >"$PLUGIN"; }

shows_setting() { scontrol show config | tr -d ' ' | grep -qx "$1"; }

# configure LINES: in place of those that were added before.
configure() {
	{ cat "$LAB/plain.conf" && echo "$1"; } >"$SLURM_CONF"
	scontrol reconfigure
	wait_until shows_setting "${1##*$'\n'}"
	wait_until nodes_are_idle
}

# spy PROGRAM [COMMANDS]: notes each call in PROGRAM.calls, and runs the commands before it.
spy() { fake "$1" "echo \"\$*\" >>$PWD/$1.calls; ${2:-:}; exec $(command -v "$1") \"\$@\""; }

script() { printf '%s\n' '#!/bin/sh' "${@:2}" >"$1"; }
changes_are() { holds "$estimate" "[.changes[] | \"\(.what)=\(.to)\"] == $1"; }
has_finding() { holds "${2:-$estimate}" "any(.findings[]; .id == \"$1\")"; }

@test "a plug-in that changes nothing leaves every answer as the model has it" {
	"$TESTS/cluster/random-requests" 11 8 >requests
	printf '%s\n' '-p whole -n 30' '-n 4 --ntasks-per-node=4' '-p himem --mem=0' '-p whole -N 1-2 -n 2' \
		'-p basic -N 1 -n 48' '-p gpu --gres=gpu:1 --mem=0' '-p basic -n 2 : -p himem -c 4' >>requests
	while read -ra options; do
		answers=$(for own in --no-test-only --no-advice --probe; do
			job_estimate --json "$own" "${options[@]}" </dev/null 2>/dev/null | jq -c '[.runnable, .cost, .changes]'
		done | uniq)
		[[ $answers != *$'\n'* ]] || { echo "${options[*]}: $answers" && false; }
	done <requests
	queue_is_empty
}

@test "routing by memory and by time is priced in the partition that results" {
	plugin 'if (job.min_mem_per_node or 0) > 400000 then job.partition = "himem"
		elseif job.time_limit <= 30 then job.partition = "basic" end'
	expect runs --mem=500G -t 60
	holds "$estimate" '.basis == "test-only" and .changes[0] == {what: "partition", from: "standard", to: "himem"}'
	expect runs -p standard -c 4 -t 20
	changes_are '["partition=basic"]'
	expect runs -p short -t 20
	run -0 job_estimate --explain -t 20
	[[ $output =~ rests\ on\ +test-only && $output =~ changed\ +partition\ basic,\ not\ standard ]]
	[[ $output =~ --partition=basic\ +a\ site\ plug-in ]]
}

@test "CPUs that a plug-in adds or takes away are priced, with their memory" {
	plugin 'job.cpus_per_task, job.min_cpus, job.pn_min_cpus = 8, 8 * job.num_tasks, 8'
	expect runs -p basic -n 2 -t 10
	changes_are '["cpus=16", "mem_mb=65536"]'
	expect runs -p basic -n 1 -c 200 -t 10
	plugin 'job.shared = 0'
	expect runs -p gpu --gres=gpu:v100:1 -t 10
	holds "$estimate" '.gpus == 2'
	plugin 'job.shared = 65534'
	expect runs -p basic --exclusive -t 10
	plugin 'job.min_nodes, job.max_nodes, job.min_cpus = 2, 2, 2'
	expect runs -p basic -t 10
	holds "$estimate" '.nodes == 2'
}

@test "a plug-in's refusal and its messages are passed on" {
	plugin 'slurm.log_user("-----\nproject ends in 5 days\nplease try again\n\27[31m") if job.time_limit > 60 then return slurm.ERROR end'
	expect runs -t 60
	holds "$estimate" '[.findings[] | select(.id == "plugin-message") | .text][0] == "sbatch says: project ends in 5 days"'
	run -1 job_estimate -t 61
	contains "$output" "error: refused by sbatch: project ends in 5 days"
	lacks "$output" $'\e'
	lacks "$output" Unspecified
}

@test "Slurm's acceptance of a job that would be refused stands, but not as a certain price" {
	plugin 'job.features, job.account = "icelake", "astro"'
	expect runs -C fast -A mygroup -t 10
	has_finding plugin-unsure
	run -3 job_estimate -C fast -t 10 --max-cost 9999
	run -0 job_estimate -C fast -A mygroup -t 10 --max-cost 9999 --probe
	plugin 'job.tres_per_node = string.gsub(job.tres_per_node, "volta", "v100")'
	run -0 --separate-stderr job_estimate --json -p gpu --gres=gpu:volta:1 -t 10
	json_is '[.gpus, .cost_min <= 20000 and 20000 <= .cost_max]' '[1,true]'
}

@test "where partitions refuse jobs, acceptance shows that the QOS or the time was changed" {
	configure $'EnforcePartLimits=ALL\nPartitionName=club Nodes=bc1 AllowQos=premium MaxTime=30 DefMemPerCPU=100\nJobSubmitPlugins=lua'
	expect refused -p club -t 5
	plugin 'job.qos, job.time_limit = "premium", math.min(job.time_limit, 30)'
	expect runs -p club -t 5
	expect runs -p club -t 60
	changes_are '["qos=premium", "minutes=30"]'
}

@test "time limits, funds and drained nodes are still judged by the model" {
	run -1 job_estimate -p basic -t 3-0
	run -1 job_estimate -p basic -A course -c 24 -t 2-0
	contains "$output" "is short by"
	plugin 'if (job.min_mem_per_node or 0) > 600000 then job.partition = "himem" end'
	scontrol update nodename=hm1 state=drain reason=test
	run -0 job_estimate -p himem -t 5
	contains "$output" "out of service"
	run -0 --separate-stderr job_estimate --json --mem=700G -t 5
	json_is '.partition' '"himem"'
	has_finding plugin-unsure "$output"
	plugin 'job.min_mem_per_node = 900000'
	expect refused -p basic -t 5
}

@test "only a probe shows the QOS, time, account and memory, and a note says so once" {
	plugin 'job.qos, job.time_limit, job.account, job.min_mem_per_node = "premium", 15, "astro", 65536'
	script a.sh '#SBATCH -t 10'
	script b.sh '#SBATCH -t 20'
	run -0 job_estimate --each a.sh b.sh
	same "$(grep -c -e --probe <<<"$output")" 1
	OWN=--probe expect runs -t 10
	changes_are '["account=astro", "qos=premium", "minutes=15", "mem_mb=65536"]'
	holds "$estimate" '.basis == "probe" and .cost == 24000'
	plugin 'job.time_limit = math.min(job.time_limit, 60)'
	OWN=--probe expect runs -p basic -t 30-0
}

@test "a plug-in sees options that have no price, and tells interactive jobs from scripts" {
	plugin 'if not job.script then job.partition = "basic" elseif not job.comment then return slurm.ERROR end'
	script bare.sh '#SBATCH -t 5'
	script noted.sh '#SBATCH -Qt 5 --comment "my work"'
	run -1 job_estimate bare.sh
	SBATCH_DEBUG=3 run -0 --separate-stderr job_estimate --json noted.sh
	json_is '[.basis, [.findings[].id]]' '["test-only",["plugin-unseen"]]'
	for submitter in 'salloc --no-shell' 'srun --pty'; do
		read -ra words <<<"$submitter"
		SLURM_JOB_ID=7 run -0 --separate-stderr job_estimate --json "${words[@]}" -t 5 touch ran
		json_is '[.partition, .cost]' '["basic",250]'
	done
	[[ ! -e ran ]]
}

@test "a heterogeneous job that is changed gets a warning, and a probe prices it" {
	plugin 'if job.partition == "basic" then job.partition = "standard" end'
	run -0 --separate-stderr job_estimate --json -t 5 -p basic : -p himem
	has_finding plugin-unsure "$output"
	run -0 --separate-stderr job_estimate --json --probe -t 5 -p basic : -p himem
	json_is '[.components[].partition]' '["standard","himem"]'
	queue_is_empty
}

@test "Slurm's own plug-ins: require_timelimit, all_partitions, and one that changes nothing" {
	configure JobSubmitPlugins=require_timelimit,all_partitions
	expect refused -p basic
	run -0 --separate-stderr job_estimate --json --gres=gpu:v100:1 -t 5
	json_is '[.partition, .cost]' '["gpu",10000]'
	run -3 job_estimate -t 5 --max-cost 1e9
	contains "$output" "may run in any"
	configure JobSubmitPlugins=logging
	spy sbatch
	run -0 job_estimate -t 5
	same "$output" "Estimated job cost: 500.0000 slurm-billing-units"
	[[ ! -e sbatch.calls ]]
	cat >"$LAB/cli_filter.lua" <<-'LUA'
		function slurm_cli_setup_defaults() return slurm.SUCCESS end
		function slurm_cli_post_submit() return slurm.SUCCESS end
		function slurm_cli_pre_submit(options)
			if options["qos"] then slurm.log_error("no QOS here") return slurm.ERROR end
			options["partition"] = "basic"
			return slurm.SUCCESS
		end
	LUA
	echo CliFilterPlugins=lua >>"$SLURM_CONF"
	sbatch --test-only --wrap true || skip 'this Slurm was built without what cli_filter/lua needs'
	expect runs -t 5
	changes_are '["partition=basic"]'
	expect refused -t 5 -q premium
	contains "$estimate" "no QOS here"
	SLURMBOX_HOOK=off run -0 job_estimate -t 5
	same "$output" "Estimated job cost: 500.0000 slurm-billing-units"
}

@test "the question goes out beside the others, is bounded, and can be turned off" {
	for i in {1..40}; do
		script "same$i.sh" "#SBATCH -t 5 -J name$i" "echo $i"
		script "other$i.sh" "#SBATCH -t $i"
	done
	spy sbatch
	run -0 job_estimate --no-test-only -t 5
	contains "$output" "Slurm was not asked"
	printf '[site]\ntest_only = no\n' >off.ini
	run -0 job_estimate --config off.ini -t 5
	[[ ! -e sbatch.calls ]]
	run -0 job_estimate --no-advice --each same*.sh
	same "$(wc -l <sbatch.calls)" 1
	run -0 job_estimate --no-advice --each other*.sh
	same "$(wc -l <sbatch.calls)" 33
	same "$(grep -c 'was not asked about this job' <<<"$output")" 8
	same "$(grep -vc -e '^--test-only' sbatch.calls)" 0
	rm sbatch.calls
	spy scontrol "until [ -e $PWD/sbatch.calls ]; do sleep 0.05; done"
	run -0 job_estimate -t 5
}

@test "a Slurm that does not answer the question leaves a warning, and stops --max-cost" {
	fake sbatch 'echo "allocation failure: Socket timed out on send/recv operation" >&2; exit 1'
	run -0 job_estimate -t 5
	contains "$output" "Slurm did not tell (sbatch: allocation failure: Socket timed out"
	run -3 job_estimate -t 5 --max-cost 9999
	run -3 job_estimate -t 5 --start
}

@test "a count of CPUs that no request explains is priced, with a warning" {
	fake sbatch 'echo "sbatch: Job 9 to start at 2030-01-01T00:00:00 using 5 processors on nodes ht1 in partition smt" >&2'
	run -0 --separate-stderr job_estimate --json --no-advice -p smt --mem=1G -t 10
	json_is '[.cpus, .mem_mb, .cost]' '[5,1024,50]'
	has_finding plugin-unsure "$output"
}

@test "a probe never runs, sends no mail and touches no log" {
	plugin 'job.priority, job.mail_type = 100, job.mail_type + 2'
	script job.sh '#SBATCH -WQt 5 --mail-type=FAIL,BEGIN -o log --begin=now -a 1-3' '#SBATCH --deadline now+1hour' 'touch ran'
	echo kept >log
	: >"$MAILS"
	SBATCH_WAIT=1 run -0 --separate-stderr job_estimate --json --probe job.sh
	json_is '[.basis, .cost, .changes]' '["probe",1500,[]]'
	run -0 job_estimate --probe -t 5 --wrap 'touch ran'
	queue_is_empty
	# Mail goes out in order, so this job's comes after any of the probes'.
	scancel "$(sbatch --parsable -J last --begin=now+1day --wrap true)"
	wait_until grep -q last "$MAILS"
	same "$(grep -vc last "$MAILS")" 0
	same "$(<log)" kept
	[[ ! -e ran && ! $(compgen -G 'slurm-*') ]]
}

@test "a probe is cancelled on a signal, and one that is left can never start" {
	local real_path=$PATH
	spy scontrol 'case "$*" in *"show job"*) touch '"$PWD"'/reading; exec sleep 60 ;; esac'
	for signal in TERM HUP KILL; do
		rm -f reading
		job_estimate --probe -t 5 3>&- &
		wait_until test -e reading
		kill "-$signal" $!
		wait $! && false
		[[ $signal == KILL ]] || queue_is_empty
		wait_until queue_is_empty
	done
	rm fakes/scontrol
	fake sbatch "PATH='$real_path'; sbatch \"\$@\"; kill -TERM \$PPID"
	run -143 job_estimate --probe -t 5
	queue_is_empty
	fake sbatch "PATH='$real_path'; sbatch \"\$@\" >/dev/null; echo 'sbatch: error: Socket timed out' >&2; exit 1"
	run -3 job_estimate --probe -t 5
	queue_is_empty
	rm fakes/sbatch
	fake scancel 'exit 1'
	run -0 job_estimate --probe -t 5 --wrap 'touch ran'
	PATH=$real_path
	id=$(squeue -h -o %A)
	contains "$output" "'scancel $id' removes it"
	[[ $(squeue -h -o '%j %r') == slurmbox-probe-*\ JobHeldUser ]]
	scontrol release "$id"
	wait_until eval '[[ $(squeue -h -o %r) == BeginTime ]]'
	same "$(scontrol write batch_script "$id" -)" '#!/bin/true'
}

@test "another user can probe" {
	needs_root
	plugin 'job.qos = "premium"'
	run -0 --separate-stderr as_second_user job_estimate --json --probe -t 1
	json_is '[.qos, .cost]' '["premium",200]'
	queue_is_empty
}
