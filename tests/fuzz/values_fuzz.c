/* The small value types. Times, sizes, hosts and ids must read back as they were written. */
#include <string.h>

#include "core/values/array.h"
#include "core/values/constraint.h"
#include "core/values/duration.h"
#include "core/values/hostlist.h"
#include "core/values/ranges.h"
#include "core/values/size.h"
#include "fuzz.h"
#include "pbs/syntax/job_id.h"
#include "util/escape.h"
#include "util/number.h"
#include "util/prose.h"
#include "util/terminal.h"

static void
try_numbers(const char *text)
{
	int64_t value, again;
	double real, real_again;

	if (duration_parse_seconds(text, &value))
		REQUIRE(duration_parse_seconds(duration_format_seconds(value), &again) &&
		    again == value);
	if (duration_parse_limit(text, &value))
		REQUIRE(value > 0);
	if (size_parse_mb(text, &value))
		REQUIRE(size_parse_mb(size_format_mb(value), &again) && again == value);
	if (size_parse_count(text, &value))
		REQUIRE(value >= 0);
	if (real_parse(text, &real))
		REQUIRE(real >= 0 && *real_format(real) != '\0');
	if (fraction_scan(&text, &real)) {
		text = fraction_format(real);
		REQUIRE(fraction_scan(&text, &real_again) && real_again == real);
	}
}

static void
try_lists(const char *text)
{
	struct tres tres = { 0 }, weights = { 0 };
	struct gres_list gres = { 0 };

	if (tres_parse(text, &tres) == NULL)
		REQUIRE(tres.count == 0 || *tres_format(&tres) != '\0');
	weights_parse_slurm(text, &weights);
	struct ranges ranges;

	if (ranges_parse(text, &ranges) &&
	    ranges_round_up(&ranges, 0) > ranges_round_down(&ranges, INT32_MAX))
		__builtin_trap();
	if (weights_parse(text, &weights) == NULL)
		REQUIRE(weights.count == 0 || *weights_format(&weights) != '\0');
	if (gres_parse(text, &gres) == NULL)
		REQUIRE(gres_count(&gres, "gpu", NULL) >= 0 && gres_format(&gres) != NULL);
}

static void
try_selections(const char *text)
{
	const struct strings features = text_split("a,b", ",");
	struct constraint constraint;
	struct array array;

	if (constraint_parse(text, &constraint) == NULL)
		term_matches(&constraint.every_node, &features, true);
	if (array_parse(text, &array) == NULL)
		REQUIRE(array.tasks >= 1 && array.tasks <= array.highest + 1);
}

static void
try_hosts(const char *text)
{
	struct strings names = { 0 }, again = { 0 };

	if (hostlist_expand(text, &names) != NULL)
		return;
	REQUIRE(names.count <= HOSTLIST_LIMIT);
	REQUIRE(hostlist_expand(hostlist_compress(&names), &again) == NULL);
	REQUIRE(text_equal(strings_join(&names, ","), strings_join(&again, ",")));
}

static void
try_job_id(const char *text)
{
	struct pbs_job_id id, again;

	if (!pbs_job_id_parse(text, &id))
		return;
	REQUIRE(pbs_job_id_parse(pbs_job_id_format(&id, "server"), &again));
	REQUIRE(
	    again.number == id.number && again.is_array == id.is_array && again.index == id.index);
}

static void
require_printable(const char *text)
{
	for (; *text != '\0'; text += utf8_length(text))
		REQUIRE(utf8_length(text) > 0 && (unsigned char)*text >= ' ');
}

static const char *
without_blanks(const char *text)
{
	const struct strings words = text_split(text, " ");

	return strings_join(&words, "");
}

/* Wrapping loses only blanks, a shortened name fits, and no field of CSV begins a formula. */
static void
try_display(const char *raw, size_t width)
{
	const char *text = escape_terminal(raw), *name = terminal_shorten(text, width);
	const struct strings lines = prose_wrap(text, width, width);
	struct strbuf buffer = { 0 };

	REQUIRE(text_equal(without_blanks(strings_join(&lines, " ")), without_blanks(text)));
	REQUIRE(terminal_columns(name, strlen(name)) <= width);
	require_printable(name);
	strbuf_add_csv(&buffer, raw);
	const char *field = strbuf_finish(&buffer);

	require_printable(field);
	REQUIRE(strspn(field + (*field == '"'), "=+-@") == 0);
}

void
fuzz_input(const struct contents *input)
{
	struct strbuf json = { 0 };

	try_numbers(input->bytes);
	try_lists(input->bytes);
	try_selections(input->bytes);
	try_hosts(input->bytes);
	try_job_id(input->bytes);
	try_display(input->bytes, 1 + input->length % 40);
	strbuf_add_json(&json, input->bytes);
	require_printable(strbuf_finish(&json));
	require_printable(escape_terminal(input->bytes));
}
