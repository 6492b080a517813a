/*
 * Scripts read these formats with grep as well as with parsers, so each has PBS's own line breaks
 * and indents. Each subject is written as it comes, and nothing is kept.
 */
#include <stdio.h>
#include <time.h>

#include "pbs/layout/full.h"
#include "util/escape.h"

#define TAB_WIDTH 8

static const struct subject {
	const char *text_label, *dsv_label, *indent, *json_key, *xml_element, *xml_name;
} subjects[] = {
	[FULL_JOBS] = { "Job Id: ", "Job Id: ", "    ", "Jobs", "Job", "Job_Id" },
	[FULL_QUEUES] = { "Queue: ", "Queue: ", "    ", "Queue", "Queue", "name" },
	[FULL_SERVERS] = { "Server: ", "Server: ", "    ", "Server", "Server", "name" },
	[FULL_NODES] = { "", "Name=", "     ", "nodes", "Node", "name" },
};

static const char *
flat_name(const struct pbs_attribute *attribute)
{
	if (attribute->resource == NULL)
		return attribute->name;
	return text_format("%s.%s", attribute->name, attribute->resource);
}

/*
 * An item of a list that does not fit starts a new line, and one that is too long for a line is cut
 * anywhere. Commas take no room in PBS's count. Readers take each newline and tab out again.
 */
const char *
full_fold(const char *value, size_t column, enum pbs_dialect dialect)
{
	const size_t limit = dialect == PBS_TORQUE ? 77 : 78;
	struct strbuf text = { 0 };

	for (const char *at = value; *at != '\0';) {
		const char *end = strchrnul(at, ',');

		if (at > value && column + (size_t)(end - at) >= limit) {
			strbuf_add(&text, "\n\t");
			column = TAB_WIDTH + 1;
		}
		for (size_t length; at < end; at += length, column++) {
			if (column > limit) {
				strbuf_add(&text, "\n\t");
				column = TAB_WIDTH;
			}
			length = utf8_length(at);
			strbuf_add_bytes(&text, at, length);
		}
		if (*at == ',')
			strbuf_add_char(&text, *at++);
	}
	return strbuf_finish(&text);
}

static void
print_text(const struct full_printer *printer, const struct pbs_attributes *attributes)
{
	const char *indent = subjects[printer->subject].indent;

	FOR_EACH (const struct pbs_attribute, attribute, attributes) {
		const int column = printf("\n%s%s = ", indent, flat_name(attribute)) - 1;
		const char *value = escape_terminal(attribute->text);

		if (printer->format == FULL_TEXT)
			value = full_fold(value, (size_t)column, printer->dialect);
		fputs(value, stdout);
	}
	fputs("\n\n", stdout);
}

static void
print_delimited(const struct pbs_attributes *attributes, const char *delimiter)
{
	FOR_EACH (const struct pbs_attribute, attribute, attributes) {
		printf("%s%s=", delimiter, flat_name(attribute));
		for (const char *at = escape_terminal(attribute->text); *at != '\0'; at++) {
			if (text_after(at, delimiter) != NULL)
				putchar('\\');
			putchar(*at);
		}
	}
	putchar('\n');
}

static void
print_element(const char *name, const char *raw)
{
	printf("<%s>", name);
	for (const char *text = escape_terminal(raw); *text != '\0'; text++) {
		if (*text == '<') {
			fputs("&lt;", stdout);
		} else if (*text == '>') {
			fputs("&gt;", stdout);
		} else if (*text == '&') {
			fputs("&amp;", stdout);
		} else if (text_after(text, "\xef\xbf\xbe") != NULL ||
		    text_after(text, "\xef\xbf\xbf") != NULL) {
			/* U+FFFE and U+FFFF are valid UTF-8, but no characters of XML. */
			fputs("&#xfffd;", stdout);
			text += 2;
		} else {
			putchar(*text);
		}
	}
	printf("</%s>", name);
}

/* The attribute under which XML and JSON gather its resources; else NULL. */
static const char *
group_of(const struct pbs_attribute *attribute)
{
	return attribute->resource != NULL ? attribute->name : NULL;
}

static void
print_xml(const struct pbs_attributes *attributes)
{
	const char *open = NULL;

	FOR_EACH (const struct pbs_attribute, attribute, attributes) {
		const char *group = group_of(attribute);

		if (open != NULL && !text_equal(open, group))
			printf("</%s>", open);
		if (group != NULL && !text_equal(open, group))
			printf("<%s>", group);
		open = group;
		print_element(group != NULL ? attribute->resource : attribute->name,
		    attribute->type == ATTRIBUTE_TIMESTAMP ? pbs_format_number(attribute->number)
							   : attribute->text);
	}
	if (open != NULL)
		printf("</%s>", open);
}

static const char *
quoted(const char *text)
{
	struct strbuf json = { 0 };

	strbuf_add_json(&json, text);
	return strbuf_finish(&json);
}

static void
start_line(const struct full_printer *printer)
{
	putchar('\n');
	for (int i = 0; i < printer->depth; i++)
		putchar('\t');
}

static void
print_member(struct full_printer *printer, const char *key, const char *json)
{
	if (printer->needs_comma)
		putchar(',');
	start_line(printer);
	printf("%s:\t%s", quoted(key), json);
	printer->needs_comma = true;
}

static void
open_object(struct full_printer *printer, const char *key)
{
	print_member(printer, key, "{");
	printer->depth++;
	printer->needs_comma = false;
}

static void
close_object(struct full_printer *printer)
{
	printer->depth--;
	start_line(printer);
	putchar('}');
	printer->needs_comma = true;
}

static void
print_value(struct full_printer *printer, const char *key, const struct pbs_attribute *attribute)
{
	const struct strings *items = &attribute->items;

	if (attribute->type == ATTRIBUTE_VARIABLES) {
		open_object(printer, key);
		for (size_t i = 0; i < items->count; i++) {
			const size_t length = strcspn(items->items[i], "=");

			print_member(printer, text_copy_bytes(items->items[i], length),
			    quoted(items->items[i] + length + 1));
		}
		close_object(printer);
	} else if (attribute->type == ATTRIBUTE_LIST) {
		print_member(printer, key, "[");
		for (size_t i = 0; i < items->count; i++)
			printf("%s%s", i > 0 ? ", " : "", quoted(items->items[i]));
		putchar(']');
	} else {
		print_member(printer, key,
		    attribute->type == ATTRIBUTE_NUMBER ? attribute->text
							: quoted(attribute->text));
	}
}

static void
print_json(struct full_printer *printer, const struct pbs_attributes *attributes)
{
	const char *open = NULL;

	FOR_EACH (const struct pbs_attribute, attribute, attributes) {
		const char *group = group_of(attribute);

		if (open != NULL && !text_equal(open, group))
			close_object(printer);
		if (group != NULL && !text_equal(open, group))
			open_object(printer, group);
		open = group;
		print_value(
		    printer, group != NULL ? attribute->resource : attribute->name, attribute);
	}
	if (open != NULL)
		close_object(printer);
}

static void
open_document(struct full_printer *printer)
{
	if (printer->format == FULL_XML)
		printf(
		    "%s<Data>", printer->subject == FULL_NODES ? "" : "<?xml version=\"1.0\"?>\n");
	if (printer->format != FULL_JSON)
		return;
	putchar('{');
	printer->depth = 1;
	print_member(printer, "timestamp", pbs_format_number(time(NULL)));
	print_member(printer, "pbs_version", quoted("slurmbox " SLURMBOX_VERSION));
	print_member(
	    printer, "pbs_server", printer->server != NULL ? quoted(printer->server) : "null");
}

void
full_print(struct full_printer *printer, const char *name, const struct pbs_attributes *attributes)
{
	const struct subject *subject = &subjects[printer->subject];

	if (printer->count == 0)
		open_document(printer);
	if (printer->format == FULL_XML) {
		printf("<%s>", subject->xml_element);
		print_element(subject->xml_name, name);
		print_xml(attributes);
		printf("</%s>", subject->xml_element);
	} else if (printer->format == FULL_JSON) {
		if (printer->count == 0)
			open_object(printer, subject->json_key);
		open_object(printer, name);
		print_json(printer, attributes);
		close_object(printer);
	} else if (printer->format == FULL_DSV) {
		printf("%s%s", subject->dsv_label, escape_terminal(name));
		print_delimited(attributes, printer->delimiter != NULL ? printer->delimiter : "|");
	} else {
		printf("%s%s", subject->text_label, escape_terminal(name));
		print_text(printer, attributes);
	}
	printer->count++;
}

void
full_end(struct full_printer *printer)
{
	if (printer->count == 0)
		open_document(printer);
	if (printer->format == FULL_XML)
		puts("</Data>");
	if (printer->format != FULL_JSON)
		return;
	while (printer->depth > 0)
		close_object(printer);
	putchar('\n');
}
