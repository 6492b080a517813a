/*
 * Turns the directives and the command line into one list of items: finds the dialect by their
 * signs, and where something is given twice keeps what that PBS would have obeyed.
 */
#include <string.h>

#include "pbs/syntax/values.h"
#include "pbs/translate/steps.h"
#include "util/escape.h"

/* A directive outweighs any variables: scripts for both systems name the variables of both. */
#define DIRECTIVE_WEIGHT 10

static const char *const nqsv_signs[] = { "elapstim_req", "cpunum_job", "gpunum_job", "memsz_job",
	"cputim_job", "cpunum_prc", "--group", "--venode", "--cpunum-lhost" };

static void
look_for_nqsv(struct job *job, const struct head_line *directive)
{
	for (size_t i = 0; i < COUNT_OF(nqsv_signs) && !job->is_nqsv; i++) {
		job->is_nqsv = strstr(directive->text, nqsv_signs[i]) != NULL;
		if (job->is_nqsv)
			job_report(job, FINDING_NQSV, directive->number,
			    "%s belongs to NEC's NQSV, which is not PBS; write this job's --time, "
			    "--nodes, --cpus-per-task and --mem by hand",
			    nqsv_signs[i]);
	}
}

/* Torque passes over spare words, so scripts have comments of other styles there, or a full stop.
 */
static bool
is_remark(const char *spare)
{
	return *spare == ';' || text_after(spare, "//") != NULL || text_equal(spare, ".");
}

/* Words that are no option are kept apart, so that the options beside them still count. */
static void
read_directive(struct job *job, struct head_line *directive, struct pbs_arguments *arguments)
{
	const int line = directive->number;
	const size_t earlier = arguments->options.count;
	struct strings words = { 0 };
	const char *error = pbs_words_split(directive->text, &words, &directive->comment)
	    ? pbs_arguments_read(&words, line, arguments)
	    : "a quote is not closed";

	for (size_t i = 0; i < arguments->command.count; i++)
		strings_add(&arguments->operands, arguments->command.items[i]);
	if (error != NULL) {
		job_report(job, FINDING_BAD_DIRECTIVE, line, "%s, so %s is left out", error,
		    arguments->options.count > earlier ? "the rest of the line" : "the directive");
		job_keep(job, FINDING_BAD_DIRECTIVE, line, text_trim(directive->text));
	} else if (arguments->operands.count > 0) {
		const char *spare = strings_join(&arguments->operands, " ");

		if (is_remark(spare))
			job_report(job, FINDING_NOT_NEEDED, line, "'%s' asks for nothing", spare);
		else
			job_report(job, FINDING_SPARE_WORDS, line,
			    "'%s' belongs to no option and is left out; %s", spare,
			    utf8_width(spare) < strlen(spare)
				? "retype its dashes and spaces if it was pasted"
				: "correct or delete it");
		job_keep(
		    job, is_remark(spare) ? FINDING_NOT_NEEDED : FINDING_SPARE_WORDS, line, spare);
	}
	arguments->operands = arguments->command = (struct strings){ 0 };
}

/* Some tools join job-wide resources as if they were a chunk's: ncpus=2:mem=1gb. */
static struct strings
split_resources(const char *list)
{
	const struct strings parts = pbs_list_split(list);
	struct strings resources = { 0 };

	for (size_t i = 0; i < parts.count; i++) {
		const char *part = parts.items[i];
		const bool is_joined = text_list_has(
		    "ncpus,ngpus,procs,mem,vmem,pmem", text_copy_bytes(part, strcspn(part, "=")));
		const struct strings fields = text_split(is_joined ? part : NULL, ":");

		for (size_t j = 0; j < fields.count; j++)
			strings_add(&resources, fields.items[j]);
		if (!is_joined)
			strings_add(&resources, part);
	}
	return resources;
}

static void
add_named_items(struct job *job, const struct pbs_option *option)
{
	const struct strings parts =
	    option->letter == 'l' ? split_resources(option->value) : pbs_list_split(option->value);

	for (size_t i = 0; i < parts.count; i++) {
		const char *part = parts.items[i], *equals = strchrnul(part, '=');
		struct strbuf value = { 0 };

		strbuf_add(&value, *equals == '=' ? equals + 1 : "");
		/* An attribute's value may be a list itself: depend=afterok:1,afterany:2. */
		while (option->letter == 'W' && i + 1 < parts.count &&
		    strchr(parts.items[i + 1], '=') == NULL)
			strbuf_format(&value, ",%s", parts.items[++i]);
		*PUSH(&job->items) = (struct item){ .letter = option->letter,
			.name =
			    text_lower(text_trim(text_copy_bytes(part, (size_t)(equals - part)))),
			.value = text_trim(strbuf_finish(&value)),
			.line = option->line };
	}
}

static void
add_items(struct job *job, const struct pbs_arguments *arguments)
{
	FOR_EACH (const struct pbs_option, option, &arguments->options) {
		if (option->letter == 'l' || option->letter == 'W')
			add_named_items(job, option);
		else
			*PUSH(&job->items) = (struct item){ .letter = option->letter,
				.name = "",
				.value = option->value,
				.line = option->line };
	}
}

static int
count_variables(const struct job *job, const char *const *names)
{
	int count = 0;

	for (; *names != NULL; names++) {
		const struct mention *mention = pbs_body_mention(&job->body, *names);

		count += mention != NULL && mention->is_read_first;
	}
	return count;
}

static enum pbs_dialect
sign_of(const struct job *job, const struct item *item)
{
	const bool has_nodes = job_find(job, 'l', "nodes") != NULL;

	if (strchr("tdwFLn", item->letter) != NULL || text_equal(item->name, "procs") ||
	    (text_equal(item->name, "nodes") && strstr(item->value, ":gpus=") != NULL) ||
	    (text_equal(item->name, "depend") && strstr(item->value, "array:") != NULL))
		return PBS_TORQUE;
	/* Workflow tools write -P for Torque too. */
	if (strchr("JR", item->letter) != NULL || (item->letter == 'P' && !has_nodes) ||
	    text_list_has("select,place,block,sandbox", item->name))
		return PBS_PRO;
	if (text_list_has("wd,jobfs,storage", item->name) ||
	    (text_equal(item->name, "ngpus") && !has_nodes))
		return PBS_NCI;
	return PBS_UNSTATED;
}

static enum pbs_dialect
read_signs(const struct job *job)
{
	static const char *const torque[] = { "PBS_ARRAYID", "PBS_NP", "PBS_NUM_NODES",
		"PBS_NUM_PPN", "PBS_VNODENUM", NULL };
	static const char *const pro[] = { "PBS_ARRAY_INDEX", "NCPUS", NULL };
	static const char *const nci[] = { "PBS_NCPUS", "PBS_NGPUS", "PBS_JOBFS", NULL };
	int weights[] = { [PBS_TORQUE] = count_variables(job, torque),
		[PBS_PRO] = count_variables(job, pro),
		[PBS_NCI] = count_variables(job, nci) };

	if (job_find(job, 'l', "select") != NULL)
		return PBS_PRO;
	FOR_EACH (const struct item, item, &job->items)
		weights[sign_of(job, item)] += DIRECTIVE_WEIGHT;
	const int pro_family = weights[PBS_PRO] + weights[PBS_NCI];

	if (weights[PBS_TORQUE] >= pro_family)
		return weights[PBS_TORQUE] > pro_family ? PBS_TORQUE : PBS_UNSTATED;
	return weights[PBS_NCI] > 0 ? PBS_NCI : PBS_PRO;
}

static bool
adds_up(const struct job *job, const struct item *earlier, const struct item *later)
{
	if (later->letter == 'v')
		return job->dialect == PBS_TORQUE && earlier->line > 0;
	return later->letter == 'L' || (later->letter == 'W' && text_equal(later->name, "x"));
}

/*
 * PBS Pro waits for every dependency of the script, or for every one of the command line. Torque
 * takes the last, but a job that may be either's must not start early.
 */
static bool
joins(const struct job *job, const struct item *earlier, const struct item *later)
{
	return text_equal(later->name, "depend") && (earlier->line > 0) == (later->line > 0) &&
	    !(job->dialect == PBS_TORQUE && job->is_dialect_known);
}

/* Leaves in the earlier item's place the one that PBS obeys. */
static void
settle_repeat(struct job *job, struct item *earlier, const struct item *later)
{
	const bool first_wins = later->letter == 'l' && job->dialect != PBS_TORQUE &&
	    (earlier->line > 0) == (later->line > 0) && later->line > 0;
	const struct item winner = first_wins ? *earlier : *later;
	const struct item *loser = first_wins ? later : earlier;

	if (winner.line > 0 && !text_equal(winner.value, loser->value))
		job_drop(job, FINDING_REPEATED, loser, "%s obeys the %s one, %s",
		    job->dialect == PBS_TORQUE ? "Torque" : "PBS Pro",
		    first_wins ? "first" : "last", item_text(&winner));
	*earlier = winner;
}

static void
settle_repeats(struct job *job)
{
	const size_t count = job->items.count;

	job->items.count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct item item = job->items.items[i];
		struct item *earlier = job_find(job, item.letter, item.name);

		if (earlier == NULL || adds_up(job, earlier, &item) || joins(job, earlier, &item))
			job->items.items[job->items.count++] = item;
		else
			settle_repeat(job, earlier, &item);
	}
}

void
gather_items(struct job *job)
{
	const struct pbs_source *source = job->source;
	struct pbs_arguments directives = { 0 };

	FOR_EACH (struct head_line, line, &job->script.head) {
		if (line->kind == HEAD_DIRECTIVE) {
			look_for_nqsv(job, line);
			read_directive(job, line, &directives);
		}
	}
	add_items(job, &directives);
	if (source->submission != NULL)
		add_items(job, &source->submission->arguments);
	const enum pbs_dialect signs = read_signs(job);

	job->dialect = pbs_dialect_choose(source->dialect, signs, source->config);
	job->is_dialect_known = source->dialect != PBS_UNSTATED || signs != PBS_UNSTATED ||
	    source->config->settings.pbs_dialect != NULL;
	job_report(
	    job, FINDING_DIALECT, 0, "read in the dialect '%s'", pbs_dialect_name(job->dialect));
	settle_repeats(job);
}
