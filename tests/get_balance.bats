#!/usr/bin/env bats
# get_balance on saved output. budget.bats has the real cluster.
# shellcheck disable=SC2154
load helpers
load budget

saved() { get_balance --from "$EXAMPLES/assoc_mgr.txt" "$@"; }

@test "saved output shows every account, with the limit that binds it" {
	run -0 --separate-stderr saved --json
	json_is 'select(.account == "astro") | [.limit, .used, .reserved, .available, .bound_by, .qos]' \
		'[60000000,47300000,2880000,6230000,"physics",null]'
	json_is 'select(.account == "pilot") | [.limit, .used, .available, .limited]' '[null,730000,null,false]'
	json_is 'select(.qos) | [.account, .available, .bound_type]' '[null,22000000,"qos"]'
}

@test "an overdraft is negative, and no limit is unlimited" {
	run -0 saved course pilot -n -P -o account,tres,limit,available
	same "$output" $'course|cpu|120000|63600\ncourse|gres/gpu|3000|-150\npilot|billing|unlimited|unlimited'
}

@test "a resource that the unit cannot express keeps its own" {
	run -0 saved physics,course -n -P -o available,unit --units billing-hours
	same "$output" $'103833.33|billing-hours\n63600|cpu-minutes\n-150|gpu-minutes'
}

@test "a unit of the config chooses the resource for --value" {
	printf '[unit cpu-hours]\nbilling_units = 60\npool = cpu\n' >units.ini
	run -0 saved course --value --config units.ini --units cpu-hours
	same "$output" 1060
	run -2 saved course --value
	contains "$output" 'has limits on cpu and gres/gpu; choose one with --tres'
	run -0 saved course --value --tres gpu
	same "$output" -150
}

@test "--need holds at the balance and fails above it" {
	run -0 saved astro --need 6230000
	run -1 --separate-stderr saved astro --need 6230001
	contains "$stderr" "account 'astro' has 6230000 slurm-billing-units available"
	run -0 saved pilot --need 1e15
	run -0 saved astro --units billing-hours --need "$(saved astro --units billing-hours --value)"
	run -2 saved astro --need lots
}

@test "--value is for the user's default account" {
	run -0 saved -u alice --value
	same "$output" 6230000
	run -2 saved --value
	contains "$output" 'no default account'
}

@test "--by-user lists those below the account too, the largest spender first" {
	run -0 saved physics --by-user -n -P -o account,user,used
	same "$output" $'astro|alice|41200000\nastro|bob|6100000\nphysics|carol|52750000\nphysics|alice|9400000'
}

@test "a user's own limit binds that user, and is mentioned for the account" {
	sed '/UserName=bob/s/billing=N(6100000)/billing=6100050(6100000)/' "$EXAMPLES/assoc_mgr.txt" >saved
	run -0 --separate-stderr get_balance --from saved -u bob astro --json
	json_is '[.limit, .used, .available, .bound_by, .bound_type]' '[6100050,6100000,50,"bob","user"]'
	run -0 --separate-stderr get_balance --from saved astro
	contains "$stderr" 'some users have limits of their own'
}

@test "an unknown account lists the user's own" {
	run -2 saved -u alice astor
	contains "$output" "no account 'astor' (did you mean 'astro'?); user alice has astro, course, physics"
	run -2 saved -u zed
	contains "$output" 'user zed has no account'
}

@test "a member's view under PrivateData is not taken for no limit" {
	grep UserName=alice "$EXAMPLES/assoc_mgr.txt" >saved
	run -0 get_balance --from saved
	contains "$output" 'PrivateData'
	lacks "$output" unlimited
	run -3 get_balance --from saved astro --need 1
}

@test "output without -o, with CRLF, with a BOM or indented reads the same" {
	wanted=$(saved --json)
	same "$(sed -E 's/ (Grp|Max|Parent)/\n    \1/g' "$EXAMPLES/assoc_mgr.txt" | get_balance --json --from -)" "$wanted"
	same "$(sed -e 's/$/\r/' -e '1,2d' -e '3s/^/\xef\xbb\xbf/' "$EXAMPLES/assoc_mgr.txt" | get_balance --json --from -)" "$wanted"
	same "$(sed 's/^/    /' "$EXAMPLES/assoc_mgr.txt" | get_balance --json --from -)" "$wanted"
}

@test "input that is cut short, empty or something else is refused" {
	sed '4{s/,pages.*//;q}' "$EXAMPLES/assoc_mgr.txt" >short
	run -2 get_balance --from short
	contains "$output" 'cut short'
	run -2 get_balance --from /dev/null
	contains "$output" "not the output of 'scontrol show assoc_mgr'"
	run -2 get_balance --from missing
	run -2 get_balance --from "$EXAMPLES/sacct.txt"
	contains "$output" 'output of sacct'
}

@test "bars are for a terminal, and names cannot control it" {
	run -0 saved
	lacks "$output" '█'
	sed 's/pilot/pi\x1b[2Jlot/' "$EXAMPLES/assoc_mgr.txt" >saved
	run -0 get_balance --from saved --color=always
	contains "$output" '█░'
	contains "$output" 'pi\x1b[2Jlot'
}

@test "options that contradict each other are refused" {
	run -2 saved --history
	run -2 saved --all astro
	run -2 saved --value --json
	run -2 saved ''
	run -2 get_balance --history=year
	run -2 saved --tres biling
	contains "$output" "did you mean 'billing'"
}

@test "a cluster without a database has no budgets, and sacctmgr is not asked" {
	fake scontrol 'case "$*" in *config) echo "ClusterName = bare" ;; *partition) echo PartitionName=all MaxTime=60 ;; *assoc_mgr*) exit 1 ;; esac'
	fake sacctmgr 'touch asked'
	run -0 --separate-stderr get_balance --value
	same "$output" unlimited
	contains "$stderr" 'no accounting database'
	[[ ! -e asked ]]
}

@test "without Slurm it says so" {
	run -3 env PATH=/nonexistent "$PREFIX_DIR/bin/get_balance"
	contains "$output" 'there is no Slurm here'
}

@test "lines that end in CR alone are named as the cause" {
	run -2 get_balance --from - < <(tr '\n' '\r' <"$EXAMPLES/assoc_mgr.txt")
	contains "$output" "its lines end in CR alone; convert it with: tr '\\r' '\\n'"
}

@test "a terminal gets a table for each unit, within its width" {
	sed 's/physics/theoretical-and-applied-physics/g' "$EXAMPLES/assoc_mgr.txt" >saved
	for width in 80 120; do
		for view in '' --by-user; do
			run -0 on_screen "$width" get_balance --from saved $view
			same "$(grep '^In ' <<<"$output" | xargs)" 'In slurm-billing-units: In cpu-minutes: In gpu-minutes:'
			contains "$output" ' 6,230,000 '
			(($(wc -L <<<"$output") <= width))
		done
	done
}

@test "--tres shows the use of a resource that has no limit" {
	sed '/Account=pilot UserName= /s|gres/gpu=N(0)|gres/gpu=N(77)|' "$EXAMPLES/assoc_mgr.txt" >saved
	run -0 --separate-stderr get_balance --from saved pilot --tres gpu --json
	json_is '[.tres, .used, .limited]' '["gres/gpu",77,false]'
	same "$stderr" ''
}

@test "--value tells of partitions that have other limits" {
	sed '/Account=astro UserName=alice/{p;s/Partition= /Partition=gpu /;s/billing=N(41200000)/billing=700(200)/;s/billing=N(2880000)/billing=N(0)/}' \
		"$EXAMPLES/assoc_mgr.txt" >saved
	run -0 --separate-stderr get_balance --from saved -u alice astro --value
	same "$output" 6230000
	contains "$stderr" 'has 500 slurm-billing-units in gpu (choose one with --partition)'
}

@test "a period that cannot be meant is refused before Slurm is asked" {
	run -2 get_balance --statement -S someday
	contains "$output" "-S takes a time such as"
	run -2 get_balance --statement -S 2020-02-01 -E 2020-01-01
	contains "$output" 'must be after'
	run -2 get_balance --statement -S now+2days
	contains "$output" 'in the future'
	run -2 get_balance --statement --group-by year
	run -2 get_balance -S 2020-01-01
	contains "$output" 'need --statement'
	run -2 get_balance --statement --queued
	run -2 saved --statement
	run -2 saved --queued
}

@test "a price holds for one pool, and one currency can have a price for each" {
	cat >site.ini <<-INI
		[site]
		unit = SU
		[unit SU]
		billing_units = 60
		[unit GPUh]
		billing_units = 60
		pool = gpu
		[unit EUR]
		price = 0.02
		per = SU
		[nodes all]
		count = 1
		cpus = 4
		memory = 8G
		[partition cpu]
		nodes = all
		[partition gpu]
		nodes = all
		pool = gpu
	INI
	cost() { job_estimate --site site.ini -t 60 --units EUR --json -p "$1" | jq -c '[.cost, .unit]'; }
	same "$(cost cpu)" '[0.02,"EUR"]'
	same "$(cost gpu)" '[1,"gpuh"]'
	printf '[unit gpu-money]\nname = EUR\nprice = 1.5\nper = GPUh\n' >>site.ini
	same "$(cost cpu)" '[0.02,"EUR"]'
	same "$(cost gpu)" '[1.5,"EUR"]'
}
