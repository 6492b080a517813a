#include <inttypes.h>

#include "slurm/jobs/priority.h"
#include "util/number.h"

/* Keeps empty cells. False if the line has fewer. */
static bool
split_cells(const char *line, const char **cells, size_t count)
{
	char *rest = text_copy(line);

	for (size_t i = 0; i < count; i++) {
		if (rest == NULL)
			return false;
		cells[i] = text_trim(strsep(&rest, "|"));
	}
	return true;
}

struct process *
priority_factors_call(const struct slurm *slurm)
{
	struct process *call =
	    slurm_call(slurm, "sprio", "-h", "-o", "%i|%A|%F|%J|%P|%Q|%B|%S|%T|%N", NULL);

	strings_add(&call->environment, "SPRIO_*");
	return call;
}

/* Few of the lines are ever needed, so they are searched and not indexed. */
static const char *
line_of_job(const char *output, const char *number)
{
	const char *start = text_format("\n%s|", number);
	const char *line = text_after(output, start + 1) != NULL ? output : strstr(output, start);

	if (line == NULL)
		return NULL;
	line += *line == '\n';
	return text_copy_bytes(line, strcspn(line, "\n"));
}

const char *
priority_factors_of(const struct process *call, uint32_t number)
{
	static const char *const names[] = { "job", "age", "fair share", "job size", "partition",
		"QOS", "association", "site", "resources", "less its nice value" };
	const char *line =
	    call->status == 0 ? line_of_job(call->output, text_format("%" PRIu32, number)) : NULL;
	const char *cells[COUNT_OF(names)];
	struct strings parts = { 0 };

	if (line == NULL || !split_cells(line, cells, COUNT_OF(cells)))
		return NULL;
	for (size_t i = 1; i < COUNT_OF(cells); i++)
		if (*cells[i] != '\0' && !text_equal(cells[i], "0"))
			strings_add(&parts, text_format("%s %s", names[i], cells[i]));
	return parts.count > 0 ? strings_join(&parts, ", ") : NULL;
}

struct process *
fair_share_call(const struct slurm *slurm, const char *user)
{
	struct process *call = slurm_call(slurm, "sshare", "-n", "-P", "-U", "-m", "-o",
	    "Account,Partition,FairShare", text_format("--users=%s", user), NULL);

	strings_add(&call->environment, "SSHARE_*");
	return call;
}

struct fair_shares
fair_shares_of(const struct process *call)
{
	const struct strings lines = text_split(call->status == 0 ? call->output : NULL, "\n");
	struct fair_shares shares = { 0 };

	for (size_t i = 0; i < lines.count; i++) {
		const char *cells[3];
		double factor = NAN;

		if (!split_cells(lines.items[i], cells, COUNT_OF(cells)))
			continue;
		real_parse(cells[2], &factor);
		*PUSH(&shares) =
		    (struct fair_share){ cells[0], *cells[1] != '\0' ? cells[1] : NULL, factor };
	}
	return shares;
}
