#!/usr/bin/env bats
# make install, uninstall, deps and demo. The packages are tried in packaging/.
# shellcheck disable=SC2154,SC2016
load helpers

# Runs make in the checkout, on the binary under test.
make_there() { env -u MAKEFLAGS make -s -C "$TESTS/.." -o all BUILD="$PREFIX_DIR" "$@"; }
listing() { find "$1" ! -type d -printf '%P\n' | sort | paste -sd ' '; }

@test "install puts the commands in bin, and the q-commands in a folder of their own" {
	make_there install DESTDIR="$PWD/a stage" PREFIX=/opt/box
	cd "a stage/opt/box"
	same "$(listing bin)" "get_balance gpu_avail job-estimate job_estimate job_why pbs2slurm seff-lite slurmbox"
	same "$(listing libexec/slurmbox/pbs)" "pbsnodes qalter qdel qhold qmove qrls qselect qsig qstat qsub"
	same "$(find . -xtype l -o -lname '/*')" ""
}

@test "the hooks name the prefix, and not the stage" {
	make_there install DESTDIR="$PWD/stage" PREFIX='/opt/r&d'
	cd 'stage/opt/r&d/share/slurmbox/hooks'
	same "$(grep ^Epilog slurm.conf)" 'Epilog=/opt/r&d/share/slurmbox/hooks/epilog'
	contains "$(<cli_filter.lua)" '"/opt/r&d/bin/job_estimate"'
	[[ -x epilog && -x mail ]]
}

@test "an installed tree finds its site files wherever it is moved" {
	make_there install PREFIX="$PWD/first"
	mv first second
	run -0 --separate-stderr second/bin/job_estimate --site roar second/share/slurmbox/examples/roar/comsol.slurm
	same "$output" "Estimated job cost: 0.0021 credits"
}

@test "every user can read what was installed under a strict umask" {
	umask 077
	make_there install PREFIX="$PWD/tree"
	same "$(find tree ! -type l ! -perm -o=r -o -type d ! -perm -o=x)" ""
}

@test "each command has a page, and no page takes the name of Slurm's or Torque's" {
	make_there install PREFIX="$PWD/tree"
	for command in tree/bin/*; do [[ -f tree/share/man/man1/${command##*/}.1 ]]; done
	for command in tree/libexec/slurmbox/pbs/*; do [[ -f tree/libexec/slurmbox/man/man1/${command##*/}.1 ]]; done
	same "$(find tree/bin tree/share/man tree/share/bash-completion -name 'q*' -o -name seff -o -name seff.1)" ""
}

@test "uninstall removes all that was installed, and nothing else" {
	mkdir -p tree/bin tree/share/slurmbox/sites
	touch tree/bin/{seff,qsub} tree/share/slurmbox/sites/ours.ini
	make_there install PREFIX="$PWD/tree"
	make_there uninstall PREFIX="$PWD/tree"
	same "$(listing tree)" "bin/qsub bin/seff share/slurmbox/sites/ours.ini"
	[[ ! -e tree/libexec/slurmbox ]]
}

@test "the binary is position-independent, with read-only relocations and a guarded stack" {
	run -0 readelf --wide --dynamic --program-headers --dyn-syms "$PREFIX_DIR/bin/slurmbox"
	[[ $output =~ Flags:[^$'\n']*NOW[^$'\n']*PIE ]]
	[[ $output =~ GNU_STACK[^$'\n']*\ RW\  ]]
	contains "$output" GNU_RELRO
	contains "$output" __stack_chk_fail
}

@test "the demo needs no Slurm" {
	for client in scontrol sacct sacctmgr sbatch squeue sstat; do fake "$client" "touch '$PWD/called'; exit 1"; done
	run -0 make_there demo
	contains "$output" "Estimated job cost: 0.0021 credits"
	contains "$output" "Estimated job cost: 6000.0000 slurm-billing-units"
	contains "$output" "scontrol update job 4711 NumTasks=4 NumCPUs=4"
	contains "$output" "#SBATCH --mem=14"
	[[ ! -e called ]]
}

# A PATH that has what the build needs and a package manager that only takes notes.
bare_path_with() {
	mkdir bare
	for program in bash env make cc; do ln -s "$(command -v "$program")" bare; done
	for program in "$1" systemctl; do printf '#!/bin/sh\necho "%s $*" >>"%s"\n' "$program" "$PWD/calls" >"bare/$program"; done
	printf '#!/bin/sh\nexec "$@"\n' >bare/sudo
	chmod +x "bare/$1" bare/sudo bare/systemctl
}

@test "deps calls no package manager when nothing is missing" {
	bare_path_with apt-get
	run -0 env PATH="$PWD/bare" "$TESTS/../share/packaging/install-deps" deps demo
	[[ ! -e calls ]]
}

@test "deps asks apt for only what its goals lack" {
	bare_path_with apt-get
	run -0 env PATH="$PWD/bare" "$TESTS/../share/packaging/install-deps" deps lint
	same "$(tail -n 1 calls)" "apt-get -qq install --no-install-recommends mandoc clang-format clang-tidy shellcheck"
}

@test "deps knows dnf's names" {
	bare_path_with dnf
	run -0 env PATH="$PWD/bare" "$TESTS/../share/packaging/install-deps" deps rpm
	same "$(<calls)" "dnf install -y rpm-build"
}
