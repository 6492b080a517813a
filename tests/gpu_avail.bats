#!/usr/bin/env bats
# gpu_avail on saved output, and with clients that fail.
# shellcheck disable=SC2154
load helpers

SAVED=$FIXTURES/gpu_avail
BUSY=$SAVED/nodes-26.05.txt
BUSY_LINES='1g.5gb: 5 GPUs free
4g.20gb: 2 GPUs free
a100: 1 GPUs free
v100: 0 GPUs free'

counts_are() { json_is '[.type, .total, .used, .unavailable, .stranded, .free]' "$1"; }

@test "it prints a line for each type and nothing else" {
	run -0 gpu_avail --from "$BUSY"
	same "$output" "$BUSY_LINES"
}

@test "it reads MIG names, untyped GPUs, and nodes that are drained or full" {
	run -0 --separate-stderr gpu_avail --json --from "$SAVED/nodes-mig.txt"
	counts_are $'["1g.5gb",14,3,0,0,11]\n["nvidia_h200_4g.71gb",2,0,0,0,2]'
	run -0 --separate-stderr gpu_avail --json --from "$SAVED/nodes-untyped.txt"
	counts_are '["gpu",8,5,0,0,3]'
	run -0 --separate-stderr gpu_avail --json --from "$SAVED/nodes-unusable.txt"
	counts_are '["v100",12,2,3,3,4]'
}

@test "a listing on several lines, with CRLF and a BOM, or given twice, counts the same" {
	sed -E 's/ (CPUAlloc|Gres|GresUsed|State|Partitions)=/\n   \1=/g; s/$/\n/' "$BUSY" >lines.txt
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' lines.txt; } >windows.txt
	cat "$BUSY" "$BUSY" >twice.txt
	for file in lines.txt windows.txt twice.txt; do
		run -0 gpu_avail --from - <"$file"
		same "$output" "$BUSY_LINES"
	done
}

@test "a listing without GresUsed is read from AllocTRES, or refused if that does not tell" {
	run -0 gpu_avail --json --from <(sed 's/ GresUsed=[^ ]*//' "$BUSY")
	same "$output" "$(gpu_avail --json --from "$BUSY")"
	run -2 gpu_avail --from <(sed -E 's/ GresUsed=[^ ]*//; s/,gres.gpu[^ ,]*//g' "$BUSY")
	contains "$output" "GresUsed is missing; add -d"
}

@test "a file that is empty, cut short, missing or no listing is refused" {
	: >empty.txt
	run -2 gpu_avail --from empty.txt
	contains "$output" "empty.txt: it lists no node"
	run -2 gpu_avail --from <(echo 'gpu up 3-00:00:00 2 idle ga[1-2]')
	contains "$output" "it lists no node"
	run -2 gpu_avail --from <(sed 's/ State=.*//' "$SAVED/nodes-mig.txt")
	contains "$output" "NodeName=n1: State, CPUAlloc or AllocMem is missing"
	run -2 gpu_avail --from <(sed 's/gpu:8(/gpu:99999999999(/' "$SAVED/nodes-untyped.txt")
	contains "$output" "more than the limit of 65535 GPUs"
	run -2 gpu_avail --from <(tr '\n' ' ' <"$BUSY")
	contains "$output" "several nodes run together"
	run -2 gpu_avail --from missing.txt
	contains "$output" "missing.txt: No such file"
}

@test "a cluster with no GPUs says so, and leaves JSON empty" {
	grep -v Gres=gpu "$BUSY" >cpus.txt
	run -0 gpu_avail --from cpus.txt
	same "$output" "this cluster has no GPUs"
	run -0 --separate-stderr gpu_avail --from cpus.txt --json
	same "$output" ""
	contains "$stderr" "this cluster has no GPUs"
	run -1 gpu_avail --from cpus.txt --need 1
}

@test "-p or the config chooses partitions, and a node in several counts once" {
	run -0 gpu_avail --from "$SAVED/nodes-untyped.txt" -p gpu,debug -p scavenge
	same "$output" "gpu: 3 GPUs free"
	printf '[site]\ngpu_partitions = basic\n' >site.ini
	run -0 gpu_avail --from "$BUSY" --config site.ini
	same "$output" "there are no GPUs in basic"
	run -0 gpu_avail --from "$BUSY" --config site.ini -p gpu
	same "$output" "$BUSY_LINES"
	run -2 gpu_avail --from "$BUSY" -p gpus
	contains "$output" "there is no partition 'gpus' (did you mean 'gpu'?)"
}

@test "haicore counts its normal queue only" {
	sed '1s/Partitions=gpu/Partitions=normal/; 2,$s/Partitions=gpu/Partitions=advanced/; s/v100/full/g; s/+DRAIN//' \
		"$SAVED/nodes-unusable.txt" >nodes.txt
	run -0 gpu_avail --site haicore --from nodes.txt
	same "$output" "full: 3 GPUs free"
}

@test "--need asks for that many on one node" {
	for need in 1g.5gb:5 A100:1 gpu:a100:1 7 gpu:7; do
		run -0 gpu_avail --from "$BUSY" --need "$need"
	done
	for need in 1g.5gb:6 v100:1 8; do
		run -1 gpu_avail --from "$BUSY" --need "$need"
	done
	run -1 gpu_avail --from "$BUSY" --need a10:1
	contains "$output" "there is no GPU of type 'a10' (did you mean 'a100'?)"
	sed 's/+DRAIN//' "$SAVED/nodes-unusable.txt" >seven-on-two-nodes.txt
	run -1 gpu_avail --from seven-on-two-nodes.txt --need v100:5
	contains "$output" "no node has 5 v100 free; the most on one is 4"
}

@test "bad usage exits 2" {
	for need in 0 -1 a100 a100:x a:b:1 '' 99999999999; do
		run -2 gpu_avail --from "$BUSY" --need "$need"
		contains "$output" "--need takes a count"
	done
	run -2 gpu_avail --from "$BUSY" gpu
	run -2 gpu_avail --from "$BUSY" --by-user
	run -2 gpu_avail --nodes --by-user
}

@test "--nodes says why GPUs are not free" {
	run -0 gpu_avail --from "$BUSY" --nodes -P -n -o node,type,free,reason
	contains "$output" "ga1|a100|1|-"
	contains "$output" "ga2|a100|0|drain: fan fault, see ticket=12"
	contains "$output" "gv1|v100|0|no CPU left"
}

@test "from a listing, prices come from the config, and what is not known is null" {
	run -0 --separate-stderr gpu_avail --from "$SAVED/nodes-unusable.txt" -l --json
	json_is '[.most_on_node, .price_per_hour, .waiting, .next_free_s, .flags]' \
		'[4,null,null,null,"--partition=gpu --gres=gpu:v100:1"]'
	printf '[partition gpu]\nweights = gres/gpu:v100=3\n' >site.ini
	run -0 --separate-stderr gpu_avail --from "$SAVED/nodes-unusable.txt" -l --json --config site.ini --units billing-hours
	json_is '[.price_per_hour, .unit]' '[3,"billing-hours"]'
}

@test "bars and colour are for a terminal, and a type cannot send it commands" {
	run -0 gpu_avail --from "$BUSY" -l
	lacks "$output" █
	run -0 gpu_avail --from "$BUSY" -l --color=always
	contains "$output" $'\e[32m████████████'
	run -0 gpu_avail --from <(sed 's/v100/v\x1bc/g' "$BUSY")
	contains "$output" 'v\x1bc: 0 GPUs free'
}

@test "a controller that is down or silent is an error, never 0 free" {
	fake scontrol 'echo "slurm_load_node error: Unable to contact slurm controller" >&2; exit 1'
	run -3 --separate-stderr gpu_avail
	same "$output" ""
	contains "$stderr" "Unable to contact slurm controller"
	fake scontrol 'exec sleep 60'
	printf '[site]\ntimeout = 1\n' >site.ini
	run -3 --separate-stderr gpu_avail --config site.ini
	same "$output" ""
}

@test "GPUs are not stranded on a node whose memory Slurm does not allocate" {
	run -0 gpu_avail --from - <<<'NodeName=n CPUAlloc=2 CPUTot=24 Gres=gpu:p100:4 GresUsed=gpu:p100:1 RealMemory=1 AllocMem=0 State=MIXED'
	same "$output" 'p100: 3 GPUs free'
}

@test "--need fails where the GPUs are free, but their default CPUs or memory are not" {
	echo 'NodeName=n CPUAlloc=24 CPUTot=32 Gres=gpu:a30:4 GresUsed=gpu:a30:1 RealMemory=9000 AllocMem=1000 State=MIXED Partitions=gpu' >nodes
	run -0 gpu_avail --need a30:3 --from nodes
	run -0 gpu_avail --need 3 --from <(sed 's/ Partitions=gpu//' nodes)
	printf '[partition gpu]\ndefault_cpus_per_gpu = 6\n' >cpus.ini
	run -0 gpu_avail --need a30:1 --config cpus.ini --from nodes
	run -1 gpu_avail --need a30:2 --config cpus.ini --from nodes
	contains "$output" 'room for only 8 of the 12 CPUs'
	printf '[partition gpu]\ndefault_mem_per_gpu = 3000M\n' >memory.ini
	run -1 gpu_avail --need 3 --config memory.ini --from nodes
	contains "$output" 'only 8000M of memory free, and it needs 9000M'
}

@test "another command's output is refused by name" {
	run -2 gpu_avail --from "$EXAMPLES/sacct.txt"
	contains "$output" 'output of sacct'
	contains "$output" 'scontrol -d show node'
}
