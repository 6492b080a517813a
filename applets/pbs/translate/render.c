/* Writes the result. A directive's options take its place, so its comments stay beside it. */
#include <string.h>

#include "pbs/translate/steps.h"
#include "util/escape.h"

#define ONLY_FOR_BATCH "output,error,export,ignore-pbs,array,requeue,no-requeue,kill-on-invalid-dep"

struct page {
	const struct job *job;
	struct strbuf text;
	size_t counted; /* bytes whose lines have their source line */
	size_t written; /* entries of the header, once it is sorted */
};

/* Gives the lines added since the last call their source line. */
static void
attribute_lines(struct page *page, int source_line)
{
	for (; page->counted < page->text.length; page->counted++)
		if (page->text.text[page->counted] == '\n')
			*PUSH(&page->job->result->head_lines) = source_line;
}

static void
add_line(struct page *page, const char *prefix, const char *text, int source_line)
{
	strbuf_add(&page->text, prefix);
	strbuf_add(&page->text, text);
	strbuf_add_char(&page->text, '\n');
	attribute_lines(page, source_line);
}

static void
add_sbatch_value(struct strbuf *text, const char *value)
{
	if (*value != '\0' && strpbrk(value, " \t\r\f\v#'\"\\") == NULL) {
		strbuf_add(text, value);
		return;
	}
	strbuf_add_char(text, '"');
	for (; *value != '\0'; value++) {
		if (*value == '"' || *value == '\\')
			strbuf_add_char(text, '\\');
		strbuf_add_char(text, *value);
	}
	strbuf_add_char(text, '"');
}

static void
add_entry(struct page *page, const struct header_entry *entry, const char *comment)
{
	if (entry->name == NULL) {
		strbuf_add(&page->text, entry->value);
	} else {
		strbuf_add(&page->text, SBATCH_PREFIX " --");
		strbuf_add(&page->text, entry->name);
	}
	if (entry->name != NULL && entry->value != NULL) {
		strbuf_add_char(&page->text, '=');
		add_sbatch_value(&page->text, entry->value);
	}
	add_line(page, comment != NULL ? "  " : "", comment != NULL ? comment : "", entry->line);
}

static void
add_directive(struct page *page, const struct head_line *directive)
{
	const char *comment = directive->comment;

	for (; page->written < page->job->header.count; page->written++) {
		const struct header_entry *entry = &page->job->header.items[page->written];

		if (entry->component != 0 || entry->line != directive->number)
			break;
		add_entry(page, entry, comment);
		comment = NULL;
	}
	if (comment != NULL)
		add_line(page, "# ", comment + strspn(comment, "# "), directive->number);
}

static void
add_header(struct page *page)
{
	const struct job *job = page->job;
	size_t component = 0;

	FOR_EACH (const struct head_line, line, &job->script.head) {
		if (line->kind == HEAD_DIRECTIVE)
			add_directive(page, line);
		else if (line->kind != HEAD_COLON)
			add_line(page, line->kind == HEAD_SBATCH && !job->is_slurm ? "#" : "",
			    line->text, line->number);
	}
	for (; page->written < job->header.count; page->written++) {
		const struct header_entry *entry = &job->header.items[page->written];

		if (entry->component > component)
			add_line(page, SBATCH_PREFIX, " hetjob", entry->line);
		component = entry->component;
		add_entry(page, entry, NULL);
	}
}

/* By component and line, with options before comments. What no directive asked for comes last. */
static int
compare_entries(const void *one, const void *other)
{
	const struct header_entry *first = one, *second = other;
	const unsigned first_line = (unsigned)first->line - 1,
		       second_line = (unsigned)second->line - 1;

	if (first->component != second->component)
		return first->component < second->component ? -1 : 1;
	if (first->component > 0)
		return 0;
	if (first_line != second_line)
		return first_line < second_line ? -1 : 1;
	return (first->name == NULL) - (second->name == NULL);
}

static void
add_preamble(struct page *page)
{
	const struct job *job = page->job;
	struct strbuf code = { 0 };

	write_preamble(job, &code);
	if (code.length > 0) {
		strbuf_add(&page->text, "\n# Start the job as PBS did.\n");
		strbuf_add_bytes(&page->text, code.text, code.length);
		if (job->interpreter.family != SHELL_WRAPPED &&
		    strchr("\n", *job->script.body) == NULL)
			strbuf_add_char(&page->text, '\n');
	}
	strbuf_release(&code);
	attribute_lines(page, 0);
	/* To sbatch these are commands, which would end the header. */
	FOR_EACH (const struct head_line, line, &job->script.head)
		if (line->kind == HEAD_COLON)
			add_line(page, "", line->text, line->number);
}

void
list_options(struct job *job, const char *left_out)
{
	FOR_EACH (const struct header_entry, entry, &job->header)
		if (entry->name != NULL && !text_list_has(left_out, entry->name))
			strings_add(&job->result->allocation,
			    text_format("--%s%s%s", entry->name, entry->value ? "=" : "",
				entry->value ? entry->value : ""));
}

static void
render_interactive(struct job *job, struct page *page)
{
	const struct pbs_arguments *arguments = &job->source->submission->arguments;

	list_options(job, ONLY_FOR_BATCH);
	write_preamble(job, &page->text);
	if (arguments->command.count > 0)
		strbuf_add(&page->text, job->script.body);
	else if (pbs_arguments_find(arguments, 'x') != NULL && arguments->operands.count > 0)
		strbuf_format(&page->text, "\"${SHELL:-/bin/bash}\" -c %s\n",
		    escape_shell(strings_join(&arguments->operands, " ")));
	else
		strbuf_add(&page->text, "\"${SHELL:-/bin/bash}\"\n");
}

void
render_result(struct job *job)
{
	struct page page = { .job = job };
	struct pbs_translation *result = job->result;

	SORT(&job->header, compare_entries);
	if (result->is_interactive) {
		render_interactive(job, &page);
	} else {
		add_line(&page, "", job->interpreter.shebang, job->script.shebang != NULL);
		add_header(&page);
		add_preamble(&page);
		strbuf_add(&page.text, job->script.body);
	}
	result->body_line = job->script.body_line;
	result->script.length = page.text.length;
	result->script.bytes = strbuf_finish(&page.text);
}
