#include <stdlib.h>

#include "check.h"
#include "table/layout.h"
#include "util/escape.h"
#include "util/number.h"
#include "util/prose.h"

static const char *
wrapped(const char *text, size_t width)
{
	const struct strings lines = prose_wrap(text, width, width);

	return strings_join(&lines, "/");
}

static const char *
grouped(const char *number)
{
	struct strbuf text = { 0 };

	strbuf_add(&text, number);
	strbuf_group_digits(&text, 0);
	return strbuf_finish(&text);
}

static const char *
csv(const char *field)
{
	struct strbuf text = { 0 };

	strbuf_add_csv(&text, field);
	return strbuf_finish(&text);
}

TEST(prose_breaks_at_blanks)
{
	CHECK_TEXT(wrapped("one two three four", 7), "one two/three/four");
	CHECK_TEXT(wrapped("  one two", 5), "  one/two");
	CHECK_TEXT(wrapped("", 5), "");
	CHECK_TEXT(wrapped("\033[31merror\033[0m: no more", 9), "\033[31merror\033[0m: no/more");
	CHECK_TEXT(wrapped("日本語 日本語", 12), "日本語/日本語");
}

TEST(what_is_pasted_stays_whole)
{
	CHECK_TEXT(wrapped("try --mem=4G -p gpu to start", 5), "try/--mem=4G -p gpu/to/start");
	CHECK_TEXT(wrapped("run scontrol update JobId=7 TimeLimit=5 now", 5),
	    "run/scontrol update JobId=7 TimeLimit=5/now");
	CHECK_TEXT(wrapped("see 'seff-lite --help' first", 5), "see/'seff-lite --help'/first");
	CHECK_TEXT(wrapped("add --comment='a b c' here", 5), "add/--comment='a b c'/here");
	CHECK_TEXT(wrapped("do `module load gcc`, then", 5), "do/`module load gcc`,/then");
	CHECK_TEXT(wrapped("--mem=1G, --time=5", 5), "--mem=1G,/--time=5");
	CHECK_TEXT(wrapped("sbatch takes no more", 6), "sbatch/takes/no/more");
	CHECK_TEXT(wrapped("a ` b -", 1), "a/`/b/-");
}

TEST(a_name_loses_its_middle)
{
	setenv("LC_ALL", "C.UTF-8", 1);
	CHECK_TEXT(terminal_shorten("simulation_run_042", 18), "simulation_run_042");
	CHECK_TEXT(terminal_shorten("simulation_run_042", 9), "simul…042");
	CHECK_TEXT(terminal_shorten("日本語日本語日本語", 9), "日本…語");
	setenv("LC_ALL", "C", 1);
	CHECK_TEXT(terminal_shorten("simulation_run_042", 9), "simul~042");
}

TEST(only_plain_numbers_are_grouped)
{
	CHECK_TEXT(grouped("1997479820"), "1,997,479,820");
	CHECK_TEXT(grouped("-123456.7891"), "-123,456.7891");
	CHECK_TEXT(grouped("<=1000"), "<=1,000");
	CHECK_TEXT(grouped("999"), "999");
	CHECK_TEXT(grouped("4000M"), "4000M");
	CHECK_TEXT(grouped("1000-00:00:00"), "1000-00:00:00");
}

TEST(a_spreadsheet_gets_no_formula)
{
	CHECK_TEXT(csv("=1+1"), "'=1+1");
	CHECK_TEXT(csv(" @SUM(A1)"), "' @SUM(A1)");
	CHECK_TEXT(csv("-2,\"x\""), "\"'-2,\"\"x\"\"\"");
	CHECK_TEXT(csv("a;=1"), "\"a;=1\"");
	CHECK_TEXT(csv("\t=1\r\n"), "\\x09=1\\x0d\\x0a");
	CHECK_TEXT(csv("é 1+1"), "é 1+1");
}

TEST(text_cannot_turn_the_line_round)
{
	char override[] = { 'a', (char)0xe2, (char)0x80, (char)0xae, 'b', 0 };
	struct strbuf json = { 0 };

	CHECK_TEXT(escape_terminal(override), "a\\xe2\\x80\\xaeb");
	CHECK_TEXT(escape_terminal("שלום"), "שלום");
	strbuf_add_json(&json, override);
	CHECK_TEXT(strbuf_finish(&json), "\"a\\u202eb\"");
}

/* Each column's width, or where it went: b for below its row, d for dropped, f for the footnote. */
static const char *
fitted(size_t screen)
{
	static const struct column columns[] = { { .key = "job_id" }, { .key = "name" },
		{ .key = "cpus", .type = COLUMN_NUMBER, .need = NEED_LOW },
		{ .key = "time", .type = COLUMN_NUMBER }, { .key = "cost", .type = COLUMN_NUMBER },
		{ .key = "unit" }, { .key = "flags" } };
	static const char *const cells[] = { "4711", "a_name_of_20_letters", "128", "01:00:00",
		"1,000", "credits", "--partition=gpu --gpus=1" };
	struct table_layout layout = { .rows = 1, .screen = screen, .has_header = true };
	struct strings places = { 0 };

	for (size_t i = 0; i < COUNT_OF(columns); i++) {
		*PUSH(&layout) = (struct table_field){ .column = &columns[i] };
		table_field_measure(&layout.items[i], cells[i]);
	}
	table_layout_fit(&layout);
	FOR_EACH (const struct table_field, field, &layout)
		strings_add(&places,
		    field->place == PLACE_IN_ROW ? text_format("%zu", field->width)
						 : text_format("%c", " bdf"[field->place]));
	return strings_join(&places, " ");
}

TEST(a_table_gives_way_in_order)
{
	CHECK_TEXT(fitted(74), "4 20 3 8 5 f 24");
	CHECK_TEXT(fitted(70), "4 16 3 8 5 f 24");
	CHECK_TEXT(fitted(63), "4 14 d 8 5 f 24");
	CHECK_TEXT(fitted(62), "4 20 3 8 5 f b");
	CHECK_TEXT(fitted(27), "4 14 d d 5 f b");
}
