#include <inttypes.h>

#include "core/usage/log_name.h"
#include "util/number.h"
#include "util/text.h"

#define SYMBOLS "%AabJjNnrSstux"
/* Slurm pads no number to more digits than this. */
#define WIDEST_PADDING 10
/* What %a gives outside an array: Slurm's "no value". */
#define NO_TASK INT64_C(4294967294)

static const char *
padded(int64_t number, int64_t width)
{
	return number == UNSET
	    ? NULL
	    : text_format("%0*" PRId64, (int)least_of(width, WIDEST_PADDING), number);
}

/* The values are those of the batch step, which is task 0 on node 0. */
static const char *
value_of(char symbol, int64_t width, const struct log_facts *facts)
{
	const int64_t task = facts->array != UNSET ? facts->task : NO_TASK;

	switch (symbol) {
	case '%':
		return "%";
	case 'A':
		return padded(facts->array != UNSET ? facts->array : facts->number, width);
	case 'a':
		return padded(task, width);
	case 'b':
		return padded(task % 10, width);
	case 'J':
	case 'j':
		return padded(facts->number, width);
	case 'N':
		return facts->first_node;
	case 'n':
	case 't':
		return padded(0, width);
	case 'u':
		return facts->user;
	case 'x':
		return facts->name;
	default:
		return NULL;
	}
}

static void
add_literal(struct strbuf *name, const char *text, size_t length, bool as_glob)
{
	for (size_t i = 0; i < length; i++) {
		if (as_glob && strchr("*?[\\", text[i]) != NULL)
			strbuf_add_char(name, '\\');
		strbuf_add_char(name, text[i]);
	}
}

const char *
log_name_expand(const char *pattern, const struct log_facts *facts, bool as_glob)
{
	/* One backslash anywhere turns every symbol off. */
	const bool is_literal = strchr(pattern, '\\') != NULL;
	struct strbuf name = { 0 };

	if (*pattern != '/' && facts->directory != NULL) {
		add_literal(&name, facts->directory, strlen(facts->directory), as_glob);
		strbuf_add(&name, text_ends_with(facts->directory, "/") ? "" : "/");
	}
	for (const char *at = pattern; *at != '\0'; at++) {
		const char *symbol = at + 1;
		int64_t width = 0;

		if (*at == '%')
			number_scan(&symbol, INT32_MAX, &width);
		if (is_literal || *at != '%' || *symbol == '\0' ||
		    strchr(SYMBOLS, *symbol) == NULL) {
			add_literal(&name, at, *at != '\\', as_glob);
			continue;
		}
		const char *value = value_of(*symbol, width, facts);

		if (value != NULL)
			add_literal(&name, value, strlen(value), as_glob);
		else if (as_glob)
			strbuf_add_char(&name, '*');
		else
			strbuf_add_bytes(&name, at, (size_t)(symbol + 1 - at));
		at = symbol;
	}
	return strbuf_finish(&name);
}
