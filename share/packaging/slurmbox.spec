# `make rpm` defines release_version.
Name:           slurmbox
Version:        %{release_version}
Release:        1%{?dist}
Summary:        Costs, balances, free GPUs, waste and PBS scripts on a Slurm cluster
License:        Unspecified
Source0:        %{name}-%{version}.tar.gz
BuildRequires:  gcc make libbsd-devel iniparser-devel

%description
Tells a user what a job will cost, whether the account can pay, which GPUs can
be had and what a finished job wasted, and translates PBS scripts.

Its qsub, qstat and their kin are in %{_prefix}/libexec/slurmbox/pbs, outside
PATH, so it can be installed beside Slurm's own Torque wrappers.

%global settings PREFIX=%{_prefix} SYSCONFDIR=%{_sysconfdir}

%prep
%setup -q

%build
%{?set_build_flags}
%make_build %{settings}

%install
%{?set_build_flags}
%make_install %{settings}

%files
%doc README.md
%{_bindir}/*
%{_prefix}/libexec/slurmbox
%{_datadir}/slurmbox
%{_datadir}/bash-completion/completions/*
%{_datadir}/zsh/site-functions/_slurmbox
%{_mandir}/man*/*
