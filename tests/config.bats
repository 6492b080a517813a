#!/usr/bin/env bats
# Reading and checking configs, slurmbox config and slurmbox rates, with no cluster.
# shellcheck disable=SC2154
load helpers

EVERY_KEY=$FIXTURES/config/format-1.0.ini
MANUAL=$TESTS/../man/slurmbox.ini.5
SMALL_SITE='[nodes n]\ncount = 4\ncpus = 8\nmemory = 8G\ngres = gpu:a100:1\n[partition batch]\nnodes = n\n'

setup() {
	enter_scratch
	fake scontrol 'echo "no controller" >&2; exit 1'
}

# rejects TEXT MESSAGE
rejects() {
	printf '%b\n' "$1" >bad.ini
	run -2 --separate-stderr slurmbox config --check bad.ini
	same "$output" ""
	contains "$stderr" "error: bad.ini$2"
}

# doubts TEXT MESSAGE: the text is laid over a small site.
doubts() {
	printf '%b' "$SMALL_SITE" >site.ini
	printf '%b\n' "$1" >odd.ini
	run -0 --separate-stderr slurmbox config --check --site site.ini odd.ini
	contains "$stderr" "odd.ini: warning: $2"
}

keys_of_table() { sed -nE 's/^\t\{ "([a-z_]+)", [A-Z]+\(.*/\1/p' "$TESTS/../applets/config/keys.c" | sort -u; }
keys_of_file() { sed -nE 's/^([a-z_]+) =.*/\1/p' "$1" | sort -u; }

@test "the manual lists every key, and no other" {
	listed=$(sed -n '/^\.Sh KEYS/,/^\.Sh FILES/s/^\.It //p' "$MANUAL" |
		sed -E 's/No = (Ar [a-z]+ , Cm)/,/g; s/ No = .*//; s/Cm //' | tr -s ', ' '\n' | sort -u)
	same "$listed" "$(keys_of_table)"
	(($(wc -l <<<"$listed") > 60))
}

@test "every example in the manual is a valid config" {
	awk '/^\.Ed/ { file = "" } file { print >file } /^\.Bd -literal/ { file = "example" ++n ".ini" }' "$MANUAL"
	[[ -f example7.ini ]]
	for example in example*.ini; do
		run -0 slurmbox config --check "$example"
		lacks "$output" warning
	done
}

@test "a config in the first released format opens whole" {
	run -0 --separate-stderr slurmbox config --site "$EVERY_KEY" --dump
	same "$stderr" ""
	same "$output" "$(<"$FIXTURES/config/format-1.0.dump.ini")"
	same "$(comm -23 <(keys_of_file "$EVERY_KEY") <(keys_of_file "$FIXTURES/config/format-1.0.dump.ini"))" change_weights
	# A GPU at 16, plus 2 for 100G of disk, for an hour, times 1.5 and 2.
	run -0 --separate-stderr job_estimate --site "$EVERY_KEY" --gres=gpu:1 --tmp=100G -c 2 -t 60 -q long
	same "$output" "Estimated job cost: 54.0000 gpu-hours"
}

@test "a dump of a dump is the same" {
	for site in roar incline haicore rudra "$EVERY_KEY" "$FIXTURES"/tariffs/*.ini; do
		slurmbox config --site "$site" --dump >dump.ini
		run -0 slurmbox config --site ./dump.ini --dump
		same "$output" "$(<dump.ini)"
		same "$(slurmbox rates --site ./dump.ini --json)" "$(slurmbox rates --site "$site" --json)"
	done
}

@test "a list too long for one line is dumped over several, and read back" {
	{
		printf '[partition p]\nnodes = n\n[nodes n]\ncpus = 1\nmemory = 1G\nhosts = n1\n'
		for part in {2..9}; do echo "hosts.$part = n[$(seq -s , "${part}001" 2 "${part}299")]"; done
	} >long.ini
	slurmbox config --site long.ini --dump >dump.ini
	(($(wc -L <dump.ini) < 1022))
	run -0 --separate-stderr job_estimate --site dump.ini -N 1201 -t 1 --json
	json_is .cost 1201
	run -1 job_estimate --site dump.ini -N 1202 -t 1
}

@test "a bad value is refused with its file, section and key" {
	rejects '[qos low]\nfactor = 0,05' ": [qos low] factor: '0,05' is not a number of 0 or more; write decimals with a point"
	rejects '[qos low]\nfactor = -1' ": [qos low] factor: '-1' is not"
	rejects '[qos low]\nfactor = 1/0' ": [qos low] factor:"
	rejects '[qos low]\nfactor = nan' ": [qos low] factor:"
	rejects '[qos low]\nfactor = 1e400' ": [qos low] factor:"
	rejects '[qos low]\nfactor =' ": [qos low] factor:"
	rejects '[partition a]\nweights = cpu=0,05' ": [partition a] weights: '05' is not NAME=WEIGHT; write decimals with a point"
	rejects '[partition a]\nweights = cpu=-1' ": [partition a] weights: the weight in 'cpu=-1'"
	rejects '[partition a]\nweights = gpu=1' ": [partition a] weights: 'gpu' is no resource"
	rejects '[partition a]\nextras = disk' ": [partition a] extras: 'disk' is no resource"
	rejects '[partition a]\ncombine = most' ": [partition a] combine: 'most' is not one of sum, max"
	rejects '[partition a]\nmax_time = 2 days' ": [partition a] max_time: '2 days' is not a time"
	rejects '[partition a]\nnode_share = 8' ": [partition a] node_share:"
	rejects '[partition a]\nmax_time_by_nodes = 16=2-0, 8=4-0' ": [partition a] max_time_by_nodes: the node counts"
	rejects '[partition a]\nmin_charge = 5 credits' ": [partition a] min_charge: there is no unit 'credits'"
	rejects '[qos a]\nmax_per_job = cpus=4' ": [qos a] max_per_job: 'cpus' is no resource"
	rejects '[site]\ntimeout = 0' ": [site] timeout:"
	rejects '[site]\nunit = credits' ": [site] unit: there is no unit 'credits'"
	rejects '[unit a]\nbilling_units = 0' ": [unit a] billing_units:"
	rejects '[nodes a]\nhosts = n[1-' ": [nodes a] hosts:"
}

@test "a bad key, section or line is refused" {
	rejects '[partition a]\nwieghts = cpu=1' ": [partition a] wieghts: there is no such key (did you mean 'weights'?)"
	rejects '[partition a]\nmax_time = 1\nmax_time.2 = 2' ": [partition a] max_time: only a list"
	rejects '[partition a]\nweights.2 = cpu=1' ": [partition a] weights.2: there is no such key"
	rejects '[queue a]' ": there is no section [queue a]"
	rejects '[partition]' ": there is no section [partition]"
	rejects '[partition:a]\nfactor = 1' ": there is no section"
	rejects 'unit = a' ": 'unit' stands before any [section]"
	rejects '[site]\n[qos b] ; 1 SU = 1 hour\nfactor = 2' ": [site]"
	rejects '[site]\nunit: a' ":2: 'unit: a' is neither"
	rejects "[site]\nname = $(printf %01100d 0)" ":2: the line is longer than 1022 bytes"
	rejects '[unit a]\nprice = 1' ": [unit a]: give either"
	rejects '[unit a]\nprice = 1\nper = a' ": [unit a] per: no unit 'a' is defined before"
	rejects '[partition a]\nnodes = n' ": [partition a] nodes: there is no [nodes n]"
	rejects '[partition a]\nnodes = n\n[nodes n]\ncpus = 1' ": [nodes n]: give cpus, memory"
	run -2 slurmbox config --check missing.ini
	run -2 slurmbox config --check .
}

@test "every command refuses a bad config" {
	printf '[qos low]\nfactor = 0,05\n' >bad.ini
	for command in job_estimate get_balance gpu_avail rates config; do
		SLURMBOX_CONF=bad.ini run -2 slurmbox "$command"
		contains "$output" "bad.ini: [qos low] factor:"
	done
}

@test "what is valid but unlikely to be meant is a warning" {
	doubts '[partition bach]\nfactor = 2' "[partition bach] matches nothing on this cluster (did you mean 'batch'?)"
	doubts '[site]\nweights = gres/gpu:a10=5' "[site] weights: 'gres/gpu:a10' is no resource of any node (did you mean 'gres/gpu:a100'?)"
	doubts '[site]\nweights = cpu=0.05' "[site] weights: one cpu would be free"
	doubts '[site]\ngpu_partitions = gpu' "[site] gpu_partitions: 'gpu' is no partition"
	doubts '[site]\ndefault_qos = lo\n[qos low]' "[site] default_qos: 'lo' is no QOS"
}

@test "CRLF, a BOM, capitals, blanks and comments change nothing" {
	printf '%bweights = cpu=3\nexclusive = yes\n' "$SMALL_SITE" >clean.ini
	printf '\xef\xbb\xbf; mine\r\n[ Nodes  N ]\r\n\tCOUNT=4 # four\r\nCpus = 8\r\nmemory = 8GB\r\ngres="gpu:a100:1"\r\n\r\n[PARTITION Batch]\r\nnodes = N\r\nWeights = CPU = 3\r\nexclusive = True' >typed.ini
	run -0 slurmbox config --site typed.ini --dump
	same "$output" "$(slurmbox config --site clean.ini --dump)"
}

@test "a comment that ends in a backslash does not swallow the next key" {
	printf '%b# C:\\\nweights = cpu=3 ; or \\\nfactor = 2\nname = "Ba#tch"\n' "$SMALL_SITE" >site.ini
	run -0 slurmbox rates --site site.ini -P -n -o partition,item,price_per_hour
	same "${lines[0]}" 'Ba#tch|cpu|360'
}

@test "a partition with a colon in its name takes a rule" {
	printf '%b[partition a:b]\nnodes = n\n[pbs resources]\nx:y = --gres=z\n[partition a:b]\nweights = cpu=+2, mem=1K\n' "$SMALL_SITE" >site.ini
	run -0 slurmbox rates --site site.ini -p a:b -P -n -o item,price_per_hour
	same "$output" $'cpu|120\nmem_gib|61440\ngpu|0'
	contains "$(slurmbox config --site site.ini --dump)" 'x:y = --gres=z'
}

@test "a minimum is among the terms, and not in the price of an hour" {
	printf '%bmin_charge = 5000\nmin_time = 3:00:00\n' "$SMALL_SITE" >site.ini
	run -0 slurmbox rates --site site.ini -P -n -o item,price_per_hour,terms
	same "${lines[0]}" 'cpu|60|at least 03:00:00 is charged; at least 5000 slurm-billing-units a job'
}

@test "the user's config is read unless another is named, and each value shows its source" {
	mkdir -p home/slurmbox
	printf '[site]\nmin_time = 15\n' >home/slurmbox/config.ini
	printf '[site]\ntimeout = 5\n' >named.ini
	export XDG_CONFIG_HOME=$PWD/home SLURMBOX_CONF=
	run -0 --separate-stderr slurmbox config -P
	contains "$output" "site|min_time|$PWD/home/slurmbox/config.ini|00:15:00"
	contains "$output" "site|timeout|default|20"
	contains "$stderr" "Slurm's own settings are left out (scontrol: no controller)"
	SLURMBOX_CONF=named.ini run -0 --separate-stderr slurmbox config --json
	json_is 'select(.key == "timeout" or .key == "min_time") | [.value, .source]' '["5","named.ini"]'
}

@test "a config that is laid over a site changes one thing" {
	printf '[partition standard]\nchange_weights = gres/gpu:a100=1000\n' >mine.ini
	run -0 --separate-stderr slurmbox rates --site roar --config mine.ini -p standard --units billing-hours --json
	json_is 'select(.item == "cpu" or .name == "a100" or .name == "p100") | .price_per_hour' $'124\n1000\n2401'
}

@test "a unit keeps its capitals" {
	printf '%b[site]\nunit = SU\n[unit SU]\nbilling_units = 60\n[unit EUR]\nprice = 0.02\nper = su\n' "$SMALL_SITE" >site.ini
	run -0 job_estimate --site site.ini -t 60 --units su
	same "$output" "Estimated job cost: 1.0000 SU"
	run -0 job_estimate --site site.ini -t 60 --units EUR
	same "$output" "Estimated job cost: 0.0200 EUR"
}

@test "rates lists prices, pools, terms and QOS" {
	run -0 slurmbox rates --site incline -p hetero -P -n -o item,price_per_hour,unit,terms
	same "$output" $'node|1|CPUH|whole nodes\nnode|1|GPU-CPUH|whole nodes\nnode|1|HM-CPUH|whole nodes'
	run -0 slurmbox rates --site "$FIXTURES/tariffs/nersc.ini" -P -o partition,item,name,price_per_hour,factor,terms
	contains "$output" 'regular|node||1||whole nodes; times 0.5 from 128 nodes'
	contains "$output" 'shared|gpu|a100|0.25||the largest share of a node counts'
	contains "$output" '|qos|preempt||0.5|at least 02:00:00 is charged'
	run -0 slurmbox rates --site "$FIXTURES/tariffs/roihu.ini" -p small -P -n -o item,price_per_hour
	same "$output" $'cpu|0.75\nmem_gib|0.375\ntmp_gib|0.02'
	run -2 slurmbox rates --site roar -p standrad
	contains "$output" "did you mean 'standard'?"
}

@test "without Slurm or a site there are no rates and no dump" {
	run -3 --separate-stderr slurmbox config --dump
	same "$output" ""
	run -3 slurmbox rates
	contains "$output" "--site"
	run -2 slurmbox rates --site raor
	contains "$output" "did you mean 'roar'?"
}
