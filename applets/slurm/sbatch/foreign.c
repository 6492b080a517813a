/* sbatch's own reading of #PBS and #BSUB lines, faults included, since it is what sets the bill. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "slurm/sbatch/script.h"
#include "util/number.h"

struct renaming {
	const char *from, *to;
};

struct translation {
	struct words options;
	struct place place;
};

static void
add_option(struct translation *translation, const char *name, const char *value)
{
	*PUSH(&translation->options) = (struct word){ .text = text_format("--%s=%s", name, value),
		.place = translation->place };
}

static void
add_count(struct translation *translation, const char *name, int64_t count)
{
	add_option(translation, name, text_format("%" PRId64, count));
}

static void
add_renamed(struct translation *translation, const struct renaming *renamings, const char *name,
    const char *value)
{
	for (; renamings->from != NULL; renamings++)
		if (text_equal(renamings->from, name))
			add_option(translation, renamings->to, value);
}

static int64_t
leading_count(const char *text)
{
	int64_t count = 0;

	number_scan(&text, INT32_MAX, &count);
	return count;
}

/* A property is taken for a host's name. */
static void
read_nodes(struct translation *translation, const char *value)
{
	const struct strings parts = text_split(value, ":+");
	struct strings hosts = { 0 };
	int64_t nodes = 0, per_node = 0;

	for (size_t i = 0; i < parts.count; i++) {
		const char *part = parts.items[i], *rest;

		if ((rest = text_after(part, "gpus=")) != NULL)
			add_option(translation, "gpus-per-node", rest);
		else if ((rest = text_after(part, "ppn=")) != NULL)
			per_node += leading_count(rest);
		else if (isdigit((unsigned char)*part))
			nodes += leading_count(part);
		else
			strings_add(&hosts, part);
	}
	if (nodes > 0)
		add_count(translation, "nodes", nodes);
	if (per_node > 0)
		add_count(translation, "ntasks", saturating_multiply(per_node, most_of(1, nodes)));
	if (hosts.count > 0)
		add_option(translation, "nodelist", strings_join(&hosts, ","));
}

static void
read_resources(struct translation *translation, const char *list)
{
	static const struct renaming to_comma[] = { { "walltime", "time" }, { "cput", "time" },
		{ "pcput", "time" }, { "mem", "mem" }, { "file", "tmp" }, { 0 } };
	static const struct renaming to_colon[] = { { "select", "nodes" }, { "ncpus", "mincpus" },
		{ "mpiprocs", "ntasks-per-node" }, { 0 } };
	int64_t chunks = 0, cpus = 0, processes = 0;

	while (*(list += strspn(list, ",:")) != '\0') {
		const char *name = text_copy_bytes(list, strcspn(list, "=,:")),
			   *value = list + strlen(name);

		value += *value == '=';
		value = text_copy_bytes(value,
		    strcspn(value,
			text_list_has("select,ncpus,mpiprocs,ngpus,ompthreads", name) ? ",:"
										      : ","));
		list += strlen(name) + (list[strlen(name)] == '=' ? 1 + strlen(value) : 0);
		add_renamed(translation, to_comma, name, value);
		add_renamed(translation, to_colon, name, value);
		if (text_equal(name, "nodes"))
			read_nodes(translation, value);
		else if (text_equal(name, "naccelerators"))
			add_option(translation, "gres", text_format("gpu:%s", value));
		else if (text_equal_nocase(name, "select"))
			chunks = leading_count(value);
		else if (text_equal_nocase(name, "ncpus"))
			cpus = leading_count(value);
		else if (text_equal_nocase(name, "mpiprocs"))
			processes = leading_count(value);
	}
	if (chunks > 0 && processes > 0 && cpus > processes)
		add_count(translation, "cpus-per-task", cpus / processes);
}

struct words
sbatch_foreign_options(const struct directives *directives)
{
	static const struct renaming pbs[] = { { "-q", "partition" }, { "-A", "account" },
		{ "-t", "array" }, { "-J", "array" }, { 0 } };
	static const struct renaming bsub[] = { { "-q", "partition" }, { "-n", "ntasks" },
		{ "-W", "time" }, { "-M", "mem-per-cpu" }, { 0 } };
	const bool is_bsub = directives->bsub.count > 0;
	const struct words *words = is_bsub ? &directives->bsub : &directives->pbs;
	struct translation translation = { 0 };

	for (size_t i = 0; i < words->count; i++) {
		const char *word = words->items[i].text;

		if (word[0] != '-' || word[1] == '\0')
			continue;
		const char *letter = text_copy_bytes(word, 2);
		const char *value =
		    word[2] == '\0' && i + 1 < words->count ? words->items[i + 1].text : word + 2;

		translation.place = words->items[i].place;
		if (is_bsub && text_equal(letter, "-x"))
			add_option(&translation, "exclusive", "exclusive");
		else if (is_bsub && text_equal(letter, "-n") && strchr(value, ',') != NULL)
			add_renamed(&translation, bsub, letter, strchr(value, ',') + 1);
		else if (!is_bsub && text_equal(letter, "-l"))
			read_resources(&translation, value);
		else
			add_renamed(&translation, is_bsub ? bsub : pbs, letter, value);
	}
	return translation.options;
}
