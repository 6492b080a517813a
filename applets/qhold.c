#include "commands.h"
#include "util/finding.h"

static int
run(int argc, char **argv)
{
	(void)argc;
	fail(STATUS_BAD_INPUT, "%s is not written yet", argv[0]);
}

const struct command qhold_command = {
	.name = "qhold", .summary = "Not written yet.", .main = run
};
