#!/usr/bin/env bats
# The three hooks, installed and turned on as slurmbox-admin(7) says, on a real cluster.
# shellcheck disable=SC2154,SC2016
load helpers

job() { sbatch --parsable -D "$LOGS" "${@:2}" 2>/dev/null >"$LOGS/$1.id"; }
id_of() { cut -d ';' -f 1 "$LOGS/$1.id"; }
reports_in() { cat "$@" | grep -c '^Job ID: '; }
has_report() { grep -q '^Job ID: ' "$1"; }

# They are submitted together, and run while the tests of sbatch do.
submit_jobs() {
	local mail=('--mail-type=BEGIN,END,FAIL' --mail-user)
	job slow -o slow.out -t 10 --wrap 'sleep 600'
	job again -o again.out --open-mode=append --wrap 'sleep 600'
	job good -o 'a good %x-%N-%4j.out' -N 2 "${mail[@]}" good@example.org --wrap 'printf unfinished'
	job bad -o bad.out "${mail[@]}" bad@example.org --wrap 'echo secret >&2; exit 7'
	job array -a 1-6 "${mail[@]}" array@example.org --wrap true
	job parts -o parts.out -n 1 --wrap true : -n 1 -p basic
	job data -o data.out --comment=no-report --wrap 'echo 42'
	job gone -o gone.out --wrap 'rm gone.out'
	job fifo -o fifo.out --wrap 'rm fifo.out; mkfifo fifo.out'
	wait_until job_is "$(id_of slow)" RUNNING
	wait_until job_is "$(id_of again)" RUNNING
	scontrol requeuehold "$(id_of again)"
	scontrol update job "$(id_of slow)" EndTime=now+1
}

setup_file() {
	export TREE LOGS
	TREE=$(mktemp -d) && chmod 755 "$TREE"
	LOGS=$TREE/logs && mkdir -m 777 "$LOGS"
	env -u MAKEFLAGS make -s -C "$TESTS/.." -o all BUILD="$PREFIX_DIR" install PREFIX="$TREE"
	start_cluster
	printf '#!/bin/sh\n{ echo "$2"; cat; } >"%s/$3.$SLURM_JOB_MAIL_TYPE.new"\nmv "%s/$3.$SLURM_JOB_MAIL_TYPE"{.new,}\n' \
		"$LOGS" "$LOGS" | sed 1s/sh/bash/ >"$TREE/mail"
	chmod +x "$TREE/mail"
	printf 'array_tasks=2\r\nnode_wait=30\r\nmail_program=%s\r\n' "$TREE/mail" >"$LAB/slurmbox-hooks.conf"
	# A loaded machine needs longer than a user should have to wait.
	sed 's/seconds = [0-9.]*/seconds = 60/' "$TREE/share/slurmbox/hooks/cli_filter.lua" >"$LAB/cli_filter.lua"
	sed -i '/^MailProg=/d' "$SLURM_CONF"
	echo "Include $TREE/share/slurmbox/hooks/slurm.conf" >>"$SLURM_CONF"
	scontrol reconfigure
	wait_until eval 'scontrol show config | grep -q "^MailProg.*hooks/mail"'
	submit_jobs
}

teardown_file() {
	stop_cluster
	rm -rf "$TREE"
}

setup() {
	enter_scratch
	printf '#!/bin/sh\n#SBATCH -c 4 -t 30\n#SBATCH --hold\ntrue\n' >job.sh
	cp "$LAB/cli_filter.lua" saved.lua
}

teardown() { cp "$BATS_TEST_TMPDIR/saved.lua" "$LAB/cli_filter.lua"; }

# priced COST ARGUMENT...
priced() {
	run -0 --separate-stderr sbatch --parsable "${@:2}"
	[[ $output =~ ^[0-9]+$ ]]
	same "$(grep 'job cost' <<<"$stderr")" "sbatch: Estimated job cost: $1.0000 slurm-billing-units"
	scancel "$output"
}

@test "sbatch prints the price on stderr, however the script comes" {
	priced 12000 job.sh an argument
	priced 48000 -q premium --time 60 -J "it's \$(touch run) \"time\":" job.sh
	[[ ! -e run ]]
	priced 12000 <job.sh
	priced 12000 <(cat job.sh)
	priced 120000 -H -p gpu --gres=gpu:a100:2 -t 10 <<<$'#!/bin/sh\ntrue'
	priced 24000 -H -p basic --exclusive -t 20 <<<$'#!/bin/sh\ntrue'
	priced 1542 -H -p basic --mem=0 -t 1 <<<$'#!/bin/sh\ntrue'
	priced 500 -H -t 5 --wrap true
	printf '#!/bin/sh\n#SBATCH -H -t 10\n#SBATCH hetjob\n#SBATCH -p basic -t 10\ntrue\n' >parts.sh
	priced 1500 parts.sh
}

@test "a job that cannot run gets a warning, and is left to Slurm" {
	run -0 --separate-stderr sbatch -A course -t 14-0 job.sh
	contains "$stderr" 'warning: '
	contains "$stderr" "account 'course'"
	lacks "$stderr" error
	contains "$output" 'Submitted batch job'
	scancel "${output##* }"
}

@test "it keeps out of --test-only, --quiet and srun" {
	sed -i 's|job_estimate = "[^"]*"|job_estimate = "/none"|' "$LAB/cli_filter.lua"
	fake job_estimate "touch '$PWD/called'"
	sbatch --test-only job.sh
	sbatch --quiet -J spare job.sh
	SLURMBOX_HOOK=off sbatch -J spare job.sh
	srun true
	[[ ! -e called ]]
	sbatch -J spare job.sh
	[[ -e called ]]
	scancel -n spare
}

@test "it refuses a job only above the site's threshold" {
	sed -i 's/refuse_above = nil/refuse_above = 200/; s/unit = nil/unit = "billing-hours"/' "$LAB/cli_filter.lua"
	run -1 --separate-stderr sbatch -J costly -t 31 job.sh
	same "$output" ''
	contains "$stderr" 'this job costs more than 200 billing-hours'
	queue_is_empty -n costly
	run -0 --separate-stderr sbatch --parsable job.sh
	scancel "$output"
}

@test "it gives up on a Slurm that does not answer, and submits the job" {
	cp "$TREE/share/slurmbox/hooks/cli_filter.lua" "$LAB"
	fake scontrol 'exec sleep 600'
	run -0 --separate-stderr timeout 15 sbatch --parsable job.sh
	contains "$stderr" 'there is no price for this job'
	scancel "$output"
}

@test "the manual's way to keep a site's own filter works, and prices what that sets" {
	mv "$LAB/cli_filter.lua" "$LAB/slurmbox.lua"
	cat >"$LAB/cli_filter.lua" <<-'LUA'
		function slurm_cli_setup_defaults() return slurm.SUCCESS end
		function slurm_cli_post_submit() return slurm.SUCCESS end
		function slurm_cli_pre_submit(options) options["qos"] = "premium"; return slurm.SUCCESS end
	LUA
	sed -n "/^local own/,/^end/{s|/etc/slurm|$LAB|;p}" "$TESTS/../man/slurmbox-admin.7" >>"$LAB/cli_filter.lua"
	priced 24000 job.sh
}

@test "a log ends with one report, however the job ended" {
	wait_until queue_is_empty -t running,completing
	cd "$LOGS"
	for log in a\ good* bad.out slow.out; do
		wait_until has_report "$log"
		same "$(reports_in "$log")" 1
	done
	same "$(head -n 3 a\ good*)" "unfinished"$'\n\n'"Job ID: $(id_of good)"
	contains "$(<bad.out)" 'State: FAILED (exit code 7)'
	same "$(grep -c secret bad.out)" 1
	contains "$(<slow.out)" 'State: TIMEOUT'
	same "$(grep -c ^Total parts.out)" 1
	same "$(sacct -n -X -P -j "$(id_of good),$(id_of bad)" -o exitcode | xargs)" '0:0 7:0'
}

@test "it leaves alone a requeued job, data, a FIFO and a log that is gone, and drains no node" {
	wait_until queue_is_empty -t running,completing
	same "$(reports_in "$LOGS/again.out")" 0
	same "$(<"$LOGS/data.out")" 42
	[[ ! -e $LOGS/gone.out ]]
	same "$(sinfo -h -t drain,down -o %N)" ''
}

@test "only the first tasks of an array get a report" {
	wait_until queue_is_empty -t running,completing
	has_report "$LOGS/slurm-$(id_of array)_1.out"
	(($(reports_in "$LOGS"/slurm-*_*.out) <= 3))
}

@test "the report is written as the job's user, never as root" {
	needs_root
	echo precious | tee "$LOGS/target" >"$LOGS/wanted"
	as_second_user sbatch -Q -D "$LOGS" -o own.out --wrap true
	as_second_user sbatch -Q -D "$LOGS" -o link.out --wrap 'ln -sf target link.out'
	wait_until queue_is_empty -u daemon
	wait_until has_report "$LOGS/own.out"
	cmp "$LOGS/target" "$LOGS/wanted"
	run -1 slurmbox hook log "$(sed -n 's/^Job ID: //p' "$LOGS/own.out")" 100
	contains "$output" "another user's"
}

@test "the epilog ends in time and with 0, though its work hangs or its settings are broken" {
	epilog() { SLURM_CONF=$PWD/slurm.conf SLURM_NODELIST=sc1 timeout 15 "$TREE/share/slurmbox/hooks/epilog"; }
	fake scontrol "echo \$\$ >'$PWD/pid'; exec sleep 600"
	printf 'node_wait=0.2\nPATH=%q\n' "$PATH" >slurmbox-hooks.conf
	run -0 epilog 3>&-
	wait_until test -s pid
	kill "$(<pid)"
	echo 'exit 1' >slurmbox-hooks.conf
	run -0 epilog
}

@test "the mail at a job's end has the report, and no line of the log" {
	cd "$LOGS"
	for mail in good@example.org.{Began,Ended} bad@example.org.Failed array@example.org.Ended; do
		wait_until test -e "$mail"
	done
	same "$(wc -l <good@example.org.Began)" 1
	contains "$(head -n 1 good@example.org.Ended)" "Slurm Job_id=$(id_of good) "
	contains "$(<good@example.org.Ended)" 'CPU Efficiency: '
	contains "$(<bad@example.org.Failed)" 'State: FAILED (exit code 7)'
	lacks "$(<bad@example.org.Failed)" secret
	contains "$(<array@example.org.Ended)" '6 tasks: 6 COMPLETED'
}
