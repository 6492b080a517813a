/*
 * An option that the script has keeps its place and its spelling, and gets the new value. One that
 * conflicts with a new option gives that its place, or is removed. The rest follow the last
 * directive.
 */
#include "seff_lite/asked.h"
#include "seff_lite/rewrite.h"
#include "slurm/sbatch/script.h"
#include "util/number.h"

#define BLANKS " \t"

/* An option as it stands in the script, in one word or two. */
struct standing {
	const struct sbatch_option *option; /* NULL if sbatch has no such */
	const struct word *first, *last;
	size_t name;             /* where its name begins in the first word */
	const char *replacement; /* NULL to keep it, and "" to remove it */
};

struct standings {
	VECTOR(struct standing);
};

static struct standings
standings_of(const struct words *words)
{
	struct standings all = { 0 };
	struct strings texts = { 0 };

	FOR_EACH (const struct word, word, words)
		strings_add(&texts, word->text);
	for (size_t at = 0, length; at < texts.count; at += length) {
		struct standing *standing = PUSH(&all);

		length = sbatch_option_length(SUBMITTER_SBATCH, texts.items + at, texts.count - at);
		length = length > 0 ? length : 1;
		standing->option =
		    option_in_word(SUBMITTER_SBATCH, texts.items[at], &standing->name);
		standing->first = &words->items[at];
		standing->last = &words->items[at + length - 1];
	}
	return all;
}

static bool
is_memory(enum field field)
{
	return field == FIELD_MEM || field == FIELD_MEM_PER_CPU || field == FIELD_MEM_PER_GPU;
}

bool
option_displaces(enum field new, enum field old)
{
	if (new == FIELD_CPUS_PER_TASK)
		return old == FIELD_CPUS_PER_GPU || old == FIELD_MIN_CPUS;
	return is_memory(new) && is_memory(old) && new != old;
}

static bool
sets(const struct standing *standing, enum field field)
{
	return standing->option != NULL && standing->option->form != FORM_IGNORED &&
	    standing->option->field == field;
}

/* In -Hn4, the flags before the option stay. */
static const char *
after_flags(const struct standing *standing, const char *text)
{
	const char *word = standing->first->text;

	if (word[1] == '-' || standing->name == 1)
		return text;
	return text_format("%.*s%s%s", (int)standing->name, word, *text != '\0' ? " " : "", text);
}

static const char *
with_value(const struct standing *standing, const char *value)
{
	const char *word = standing->first->text;

	if (standing->first != standing->last)
		return text_format("%s %s", word, value);
	return text_format(
	    "%.*s%s", (int)(word[1] == '-' ? strcspn(word, "=") : standing->name) + 1, word, value);
}

static bool
is_same_request(const struct component *before, const struct component *wanted, enum field field)
{
	return number_or(before, field, UNSET) == number_or(wanted, field, UNSET) &&
	    (field != FIELD_NODES ||
		number_or(before, FIELD_MAX_NODES, UNSET) ==
		    number_or(wanted, FIELD_MAX_NODES, UNSET));
}

/* Returns whether the option has found a place among the standing ones. */
static bool
work_in(struct standings *all, const char *option, const struct component *before,
    const struct component *wanted)
{
	size_t name;
	const enum field field = option_in_word(SUBMITTER_SBATCH, option, &name)->field;
	bool is_placed = false;

	FOR_EACH (struct standing, standing, all) {
		is_placed |= sets(standing, field);
		if (sets(standing, field) && !is_same_request(before, wanted, field))
			standing->replacement = with_value(standing, strchr(option, '=') + 1);
	}
	FOR_EACH (struct standing, standing, all) {
		if (standing->option != NULL && sets(standing, standing->option->field) &&
		    option_displaces(field, standing->option->field)) {
			standing->replacement = after_flags(standing, is_placed ? "" : option);
			is_placed = true;
		}
	}
	return is_placed;
}

/* These would bring back the tasks that a new --ntasks does away with. */
static void
drop_task_counts(
    struct standings *all, const struct component *before, const struct component *wanted)
{
	const int64_t tasks = number_or(wanted, FIELD_TASKS, UNSET);

	if (tasks == UNSET || is_given(wanted, FIELD_TASKS_PER_NODE))
		return;
	FOR_EACH (struct standing, standing, all)
		if ((sets(standing, FIELD_TASKS_PER_NODE) &&
			number_or(before, FIELD_TASKS_PER_NODE, 0) > tasks) ||
		    (tasks == 1 &&
			(sets(standing, FIELD_TASKS_PER_SOCKET) ||
			    sets(standing, FIELD_TASKS_PER_GPU))))
			standing->replacement = after_flags(standing, "");
}

static bool
is_removed(const struct standing *standing)
{
	return standing->replacement != NULL && *standing->replacement == '\0';
}

/* Takes the options of one line. A line that loses them all goes too, but not its comment. */
static void
add_edits(struct edits *edits, const struct contents *script, const struct line_starts *starts,
    const struct standing *first, const struct standing *last)
{
	const size_t line = starts->items[first->first->place.line - 1];
	size_t rest = starts->items[last->last->place.line - 1] + last->last->end;
	bool keeps_any = false;

	for (const struct standing *standing = first; standing <= last; standing++)
		keeps_any |= !is_removed(standing);
	if (!keeps_any) {
		rest += strspn(script->bytes + rest, BLANKS);
		*PUSH(edits) = (struct edit){ line,
			script->bytes[rest] == '#' ? rest : starts->items[last->last->place.line],
			"" };
		return;
	}
	for (const struct standing *standing = first; standing <= last; standing++) {
		struct edit edit = { line + standing->first->start,
			starts->items[standing->last->place.line - 1] + standing->last->end,
			standing->replacement };

		while (
		    is_removed(standing) && strchr(BLANKS, script->bytes[edit.start - 1]) != NULL)
			edit.start--;
		if (edit.text != NULL)
			*PUSH(edits) = edit;
	}
}

struct edits
sbatch_edits(
    const struct contents *script, const struct component *before, const struct strings *options)
{
	const struct directives directives =
	    sbatch_scan_script(NULL, script, &(struct findings){ 0 });
	const struct line_starts starts = line_starts_of(script);
	struct standings all = standings_of(directives.items);
	const int last_line = all.count > 0 ? all.items[all.count - 1].last->place.line : 1;
	struct request wanted;
	struct edits edits = { 0 };

	sbatch_read(&(struct submission){ .options = *options }, &wanted, &(struct findings){ 0 });
	for (size_t i = 0; i < options->count; i++)
		if (!work_in(&all, options->items[i], before, wanted.items))
			edits_add_line(&edits, script, &starts, last_line,
			    text_format("#SBATCH %s", options->items[i]));
	drop_task_counts(&all, before, wanted.items);
	for (size_t first = 0, last = 0; first < all.count; first = ++last) {
		while (last + 1 < all.count &&
		    all.items[last + 1].first->place.line == all.items[first].first->place.line)
			last++;
		add_edits(&edits, script, &starts, &all.items[first], &all.items[last]);
	}
	return edits;
}
