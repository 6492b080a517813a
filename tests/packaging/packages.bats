#!/usr/bin/env bats
# Makes each package from the source tarball and tries it: outside the checkout, and never as root.
# shellcheck disable=SC2154,SC2016
load ../helpers

as_user() {
	local drop=()
	((EUID != 0)) || drop=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
	"${drop[@]}" env -i PATH=/usr/bin:/bin HOME="$WORK" "$@"
}

setup_file() {
	export WORK SOURCES
	WORK=$(mktemp -d)
	env -u MAKEFLAGS make -s -C "$TESTS/.." dist BUILD="$WORK"
	((EUID != 0)) || chown -R nobody "$WORK"
	as_user tar -C "$WORK" -xf "$WORK"/slurmbox-*.tar.gz
	SOURCES=$(echo "$WORK"/slurmbox-*/)
	as_user make -s -j "$(nproc)" -C "$SOURCES" all static deb
	as_user mkdir "$WORK/un packed"
	as_user tar -C "$WORK/un packed" --strip-components=1 -xf "$SOURCES"/build/slurmbox-*-linux-*.tar.gz
}

teardown_file() { rm -rf "$WORK"; }
setup() { cd "$WORK" || return; }

prices_the_example() {
	run -0 --separate-stderr as_user "$1/bin/job_estimate" --site roar "$1/share/slurmbox/examples/roar/comsol.slurm"
	same "$output" "Estimated job cost: 0.0021 credits"
}

# Of a package's list of paths, those that Slurm's seff or a Torque wrapper would have too.
clashes() { grep -E '/usr/(bin|share/man/man1|share/bash-completion/completions)/(q[a-z]+|pbsnodes|seff)(\.1|\.1\.gz)?( |$)' || true; }

@test "the source tarball builds and runs the demo" {
	run -0 as_user make -s -C "$SOURCES" demo
	contains "$output" "Estimated job cost: 0.0021 credits"
}

@test "the static tarball works where it is unpacked, with no library" {
	prices_the_example "$WORK/un packed"
	run -0 readelf --wide --dynamic --program-headers "un packed/bin/slurmbox"
	lacks "$output" NEEDED
	lacks "$output" INTERP
	contains "$output" GNU_RELRO
}

@test "the modules add the commands, and qsub only on request, also through a link" {
	as_user cp -a "un packed" tree
	as_user mkdir -p modules/slurmbox
	as_user ln -s "$WORK"/tree/share/slurmbox/modulefiles/slurmbox/* modules/slurmbox
	run -0 --separate-stderr as_user MANPATH=/usr/share/man bash -ec '
		shopt -s nullglob
		for init in /usr/share/[Mm]odules/init/bash; do . "$init"; done
		module use "$HOME/modules" && module load slurmbox
		type -P job_estimate
		[[ $(type -P qsub) != "$HOME"/* ]]
		module use "$HOME/tree/share/slurmbox/modulefiles" && module load slurmbox-pbs
		type -P qsub
		echo "$MANPATH"'
	same "${lines[0]}" "$WORK/tree/bin/job_estimate"
	same "${lines[1]}" "$WORK/tree/libexec/slurmbox/pbs/qsub"
	contains "${lines[2]}" "$WORK/tree/libexec/slurmbox/man:$WORK/tree/share/man:/usr/share/man"
}

@test "the deb works, names its libraries and clashes with nothing of Slurm's" {
	deb=$(echo "$SOURCES"/build/*.deb)
	as_user dpkg-deb --extract "$deb" deb
	prices_the_example "$WORK/deb/usr"
	[[ $(dpkg-deb --field "$deb" Depends) == libbsd0*libc6*libiniparser* ]]
	same "$(dpkg-deb --contents "$deb" | clashes)" ""
	same "$(find deb -xtype l)" ""
}

@test "the rpm works, names its libraries and clashes with nothing of Slurm's" {
	run -0 as_user make -s -C "$SOURCES" rpm
	rpm=${lines[-1]}
	as_user mkdir rpm
	rpm2archive - <"$rpm" | as_user tar -C rpm -xz
	prices_the_example "$WORK/rpm/usr"
	contains "$(as_user rpm -qp --requires "$rpm")" libiniparser.so
	same "$(as_user rpm -qlp "$rpm" | clashes)" ""
	same "$(find rpm -xtype l)" ""
}
