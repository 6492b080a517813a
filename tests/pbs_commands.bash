# What the tests of the q-commands share.
# shellcheck shell=bash disable=SC2154

# attribute ID NAME: its value in qstat -f.
attribute() { qstat -f -1 "$1" | sed -n "s/^    $2 = //p"; }
state_is() { [[ $(attribute "$1" job_state) == "$2" ]]; }
is_forgotten() { ! squeue -h -t all -o %F | grep -qx "$1"; }

# xml_text XPATH: the answer for the last `run`.
xml_text() { xmllint --xpath "$1" - <<<"$output"; }

stop_daemon() {
	local pid
	pid=$(<"$LAB/run/$1.pid")
	kill "$pid"
	timeout 60 tail -s 0.1 --pid="$pid" -f /dev/null
	rm -f "$LAB/run/$1.pid"
}
