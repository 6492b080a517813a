#include "commands.h"
#include "util/finding.h"

static int
run(int argc, char **argv)
{
	(void)argc;
	fail(STATUS_BAD_INPUT, "%s is not written yet", argv[0]);
}

const struct command pbs2slurm_command = {
	.name = "pbs2slurm", .summary = "Not written yet.", .main = run
};
