#!/usr/bin/env bats
# The config over real Slurm: overrides, checks, the price list, and a dump that prices as Slurm does.
# shellcheck disable=SC2154
load helpers

setup_file() {
	LAB_EDIT='s/^AccountingStorageTRES=.*/&,license\/matlab/; s/^PartitionName=basic.*/&,License\/matlab=7.5/' \
		LAB_EXTRA=$'Licenses=matlab:4\nPartitionName=Basic Nodes=bc1 Hidden=YES MaxNodes=1 TRESBillingWeights=CPU=0.3,Mem=0.7G' \
		start_cluster
	{
		scontrol update partitionname=Basic allowqos=premium
		sacctmgr -i modify qos premium set MaxWall=1-0 MaxTRESPerJob=cpu=64 MaxJobsPerUser=2
		sacctmgr -i modify qos scavenger set MaxTRESPerUser=gres/gpu=2
		sacctmgr -i modify account physics set GrpTRES=mem=600G
		sacctmgr -i modify account astro set MaxWall=10:00:00 MaxTRESPerJob=node=2
	} >/dev/null
	wait_until bash -c 'scontrol show assoc_mgr accounts=astro flags=assoc | grep -q MaxWallPJ=600'
}

teardown_file() { stop_cluster; }

# answers OPTION...: what job_estimate says of each request on stdin, but for balances, which a dump lacks.
answers() {
	local request
	while read -ra request; do
		job_estimate --json --no-advice "$@" "${request[@]}" 2>/dev/null || true
	done | jq -c '[.partition, .account, .qos, .minutes, .nodes, .cpus, .mem_mb, .gpus, .billing, .billing_min, .billing_max,
		.cost, .unit, .tasks_at_once, [.findings[] | select(.level == "error" and (.id | startswith("funds-") | not)) | .id]]'
}

cost_of() { job_estimate --json "$@" | jq -c .cost; }

@test "a dump prices and refuses as the live cluster does" {
	slurmbox config --dump >dump.ini
	run -0 --separate-stderr slurmbox config --check dump.ini
	{ "$TESTS/cluster/random-requests" 7 70 && "$TESTS/cluster/random-requests" 8 20 rare; } |
		paste -d ' ' - <(yes $'\n-q premium\n-A astro\n-q scavenger\n-A open -q premium\n-A astro -q premium -a 1-9' | head -n 90) >requests
	printf '%s\n' '-p Basic -q premium -c 9' '-p Basic' '-p basic -L matlab:3' '-L matlab:5' '-L stata' '-w sc4 --exclusive' \
		'-a 1-2000' '-p gpu -x ga[1-2] --gres=gpu:1' '-N 2 --mem=350G' '-n 2 : -p basic -n 3' >>requests
	answers <requests >live
	SLURM_CONF=/dev/null answers --site dump.ini <requests >offline
	diff live offline
	same "$(wc -l <live)" 100
	(($(grep -c '\[\]\]$' live) > 25 && $(grep -c accounting-limit live) > 5))
}

@test "a dump has the config laid over it" {
	printf '[site]\nunit = SU\n[unit SU]\nbilling_units = 600\n[qos premium]\nfactor = 3\n' >site.ini
	slurmbox config --dump --config site.ini >dump.ini
	run -0 --separate-stderr job_estimate --site dump.ini -q premium -t 60
	same "$output" "Estimated job cost: 30.0000 SU"
}

@test "a config overrides one thing and keeps the rest" {
	printf '[partition gpu]\nchange_weights = gres/gpu:v100=1500\n[partition himem]\nmin_time = 15\n[qos premium]\nfactor = 3\n' >site.ini
	export SLURMBOX_CONF=site.ini
	same "$(cost_of -p gpu --gres=gpu:v100:1 -t 10)" 15000
	same "$(cost_of -p gpu --gres=gpu:a100:1 -t 10)" 60000
	same "$(cost_of -p himem -t 1)" 3000
	same "$(cost_of -t 1)" 100
	same "$(cost_of -t 1 -q premium)" 300
	run -1 job_estimate -q premium -t 2-0
	run -0 --separate-stderr slurmbox config -P
	contains "$output" 'partition himem|min_time|site.ini|00:15:00'
	contains "$output" 'partition himem|weights|slurm|cpu=200, mem=10G'
	contains "$output" 'partition gpu|weights|site.ini|cpu=100, mem=12.5G, gres/gpu:a100=6000, gres/gpu:v100=1500,'
}

@test "nodes are put in a pool by their feature or their names" {
	printf '[nodes icelake]\npool = new\n[nodes x]\nhosts = ga[1-2]\npool = new\n' >site.ini
	for request in '-C icelake' '-p gpu --gres=gpu:a100:1' '-C cascadelake'; do
		# shellcheck disable=SC2086
		job_estimate --config site.ini --json -t 1 $request | jq -r '.charges[].pool' >>pools
	done
	same "$(xargs <pools)" "new new billing"
}

@test "--check warns of names that the cluster lacks" {
	printf '[partition gpus]\nfactor = 2\n[qos premum]\nfactor = 2\n[partition gpu]\nchange_weights = gres/gpu:h100=1\n[nodes x]\nhosts = ga1\npool = p\n' >site.ini
	run -0 --separate-stderr slurmbox config --check site.ini
	contains "$stderr" "[partition gpus] matches nothing on this cluster (did you mean 'gpu'?)"
	contains "$stderr" "[qos premum] matches nothing on this cluster (did you mean 'premium'?)"
	contains "$stderr" "'gres/gpu:h100' is no resource of any node"
	contains "$stderr" "[nodes x] lists only some of ga[1-2]"
}

@test "rates gives Slurm's weights and factors" {
	run -0 --separate-stderr slurmbox rates --units billing-hours -P -o partition,item,name,price_per_hour,factor
	for row in 'standard|cpu||100|' 'standard|mem_gib||12.5|' 'gpu|gpu|1g.5gb|850|' 'whole|node||60|' 'smt|cpu||1|' \
		'basic|license/matlab||7.5|' '|qos|premium||2' '|qos|scavenger||0'; do
		contains "$output" "$row"
	done
	lacks "$output" Basic
}

@test "with the database down there is no dump, and rates says what it lacks" {
	fake sacctmgr 'echo "Problem talking to the database" >&2; exit 1'
	run -3 --separate-stderr slurmbox config --dump
	same "$output" ""
	run -0 --separate-stderr slurmbox rates --json
	json_is 'select(.name == "premium") | .factor' null
	contains "$stderr" "the factors of QOS are not known"
}
