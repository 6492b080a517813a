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

struct map
priority_factors_read(const struct slurm *slurm, const struct strings *numbers)
{
	static const char *const names[] = { "job", "age", "fair share", "job size", "partition",
		"QOS", "association", "site", "resources", "less its nice value" };
	struct process *call =
	    slurm_call(slurm, "sprio", "-h", "-o", "%i|%A|%F|%J|%P|%Q|%B|%S|%T|%N",
		text_format("--jobs=%s", strings_join(numbers, ",")), NULL);
	struct map factors = { 0 };

	strings_add(&call->environment, "SPRIO_*");
	const struct strings lines =
	    text_split(slurm_run(slurm, call) == NULL ? call->output : NULL, "\n");

	for (size_t i = 0; i < lines.count; i++) {
		const char *cells[COUNT_OF(names)];
		struct strings parts = { 0 };

		if (!split_cells(lines.items[i], cells, COUNT_OF(cells)))
			continue;
		for (size_t j = 1; j < COUNT_OF(cells); j++)
			if (*cells[j] != '\0' && !text_equal(cells[j], "0"))
				strings_add(&parts, text_format("%s %s", names[j], cells[j]));
		if (parts.count > 0 && map_get(&factors, cells[0]) == NULL)
			map_put(&factors, cells[0], strings_join(&parts, ", "));
	}
	return factors;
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
