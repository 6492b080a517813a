#include "util/scheduler.h"
#include "util/text.h"

static const struct other_scheduler schedulers[] = { { "Grid Engine", "#$", 0 },
	{ "LSF", "#BSUB", 0 } };

/* An option must follow, since a comment may begin with "#$" too: #$HOME/bin/old. */
static bool
is_directive(const char *line, const char *prefix)
{
	const char *rest = text_after(line, prefix);

	return rest != NULL && rest[strspn(rest, " \t")] == '-';
}

bool
other_scheduler_find(const char *script, struct other_scheduler *found)
{
	const char *after_bom = text_after(script, UTF8_BOM);
	const char *line = after_bom != NULL ? after_bom : script;
	const char *line_ends = strchr(line, '\n') != NULL ? "\n" : "\r";

	*found = (struct other_scheduler){ 0 };
	/* Both read on past the first command. A here-document may hold another job's script. */
	for (int number = 1; *line != '\0'; number++) {
		line += strspn(line, " \t");
		const size_t length = strcspn(line, line_ends);

		if (is_directive(line, "#PBS") || is_directive(line, "#SBATCH"))
			return false;
		if (*line != '#' && memmem(line, length, "<<", 2) != NULL)
			break;
		for (size_t i = 0; i < COUNT_OF(schedulers) && found->line == 0; i++) {
			if (is_directive(line, schedulers[i].prefix)) {
				*found = schedulers[i];
				found->line = number;
			}
		}
		line += length + (line[length] != '\0');
	}
	return found->line > 0;
}

const char *
other_scheduler_text(const struct other_scheduler *scheduler)
{
	return text_format(
	    "this is a script for %s (%s on line %d), which slurmbox does not translate",
	    scheduler->name, scheduler->prefix, scheduler->line);
}
