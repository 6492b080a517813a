#!/usr/bin/env bats
# Holds each command's --help against its page.
# shellcheck disable=SC2154
load helpers

# The page that names the command, or slurmbox(1) for a command that has no link.
page_of() {
	grep -lE "^\.Nm (slurmbox-)?$1( ,)?$" "$TESTS"/../man/*.1 | head -n 1 | grep . || echo "$TESTS/../man/slurmbox.1"
}

plain_text() { mandoc -T ascii -O width=1000 "$1" | sed 's/.\x08//g'; }

options_in_help() {
	slurmbox "$1" --help | sed -nE '/^Examples:/q; s/^ {2,6}(-[[:alnum:]](, --[[:alnum:]-]+)?|--[[:alnum:]-]+).*/\1/p' | tr -d ,
}

@test "every option in a command's help is in its page" {
	local missing=() checked=0
	for command in $(slurmbox --list); do
		text=$(plain_text "$(page_of "$command")")
		for option in $(options_in_help "$command"); do
			checked=$((checked + 1))
			[[ $text =~ [^[:alnum:]-]${option}[^[:alnum:]-] ]] || missing+=("$command $option;")
		done
	done
	same "${missing[*]}" ""
	((checked > 50))
}

@test "every long option that a page lists is in the help of one of its commands" {
	local missing=() checked=0
	for page in "$TESTS"/../man/*.1; do
		help=$(slurmbox --help)$'\n--help --version\n'
		for command in $(slurmbox --list); do
			[[ $page != */slurmbox.1 && $(page_of "$command") != "$page" ]] || help+=$(slurmbox "$command" --help)$'\n'
		done
		while read -r option; do
			checked=$((checked + 1))
			[[ $help =~ ${option}[^[:alnum:]-] ]] || missing+=("${page##*/} $option;")
		done < <(grep '^\.It Fl' "$page" | sed 's/\\-/-/g; s/Fl Fl /Fl -/g' | grep -oE 'Fl -[[:alnum:]-]+' | sed 's/Fl /-/')
	done
	same "${missing[*]}" ""
	((checked > 30))
}

@test "every page of a command has examples and exit statuses" {
	same "$(grep -Lx '\.Sh EXAMPLES' "$TESTS"/../man/*.1)" ""
	same "$(grep -Lx '\.Sh EXIT STATUS' "$TESTS"/../man/*.1)" ""
}

@test "every help fits a screen of 100 by 50 and ends with examples" {
	local faults=()
	for command in $(slurmbox --list); do
		run -0 slurmbox "$command" --help
		(($(wc -l <<<"$output") <= 50 && $(wc -L <<<"$output") <= 100)) || faults+=("$command is too large;")
		[[ $output == *$'\nExamples:\n  '* ]] || faults+=("$command has no example;")
	done
	same "${faults[*]}" ""
}

@test "the shells' completion scripts name every command that has a link" {
	for link in "$PREFIX_DIR"/bin/*; do
		grep -qE "^\s*complete -F.* ${link##*/}( |$)" "$TESTS/../share/completions/slurmbox.bash"
		grep -qE "^#compdef.* ${link##*/}( |$)" "$TESTS/../share/completions/_slurmbox"
	done
}

@test "the page of findings is that of the table, and every finding in it is used" {
	cd "$TESTS/.."
	share/packaging/findings-page applets/util/findings.def | diff - man/slurmbox-findings.7
	same "$(sed -n 's/^FINDING(\([A-Z_]*\),.*/FINDING_\1/p' applets/util/findings.def | sort)" \
		"$(grep -rhoE --include='*.c' '\bFINDING_[A-Z_]+\b' applets | sort -u)"
}
