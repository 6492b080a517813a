#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "qstat/full.h"
#include "util/escape.h"

#define LINE_WIDTH 78
#define TAB_WIDTH 8

static const struct {
	const char *label, *json_key, *xml_element, *xml_name;
} subjects[] = {
	[FULL_JOBS] = { "Job Id", "Jobs", "Job", "Job_Id" },
	[FULL_QUEUES] = { "Queue", "Queue", "Queue", "name" },
	[FULL_SERVERS] = { "Server", "Server", "Server", "name" },
};

static const char *
flat_name(const struct pbs_attribute *attribute)
{
	if (attribute->resource == NULL || attribute->type == ATTRIBUTE_VARIABLE)
		return attribute->name;
	return text_format("%s.%s", attribute->name, attribute->resource);
}

static const char *
flat_value(const struct pbs_attribute *attribute)
{
	if (attribute->type == ATTRIBUTE_VARIABLE)
		return escape_terminal(text_format("%s=%s", attribute->resource, attribute->text));
	return escape_terminal(attribute->text);
}

/* A long value goes on after a tab, which readers take out again. */
static void
print_folded(const char *value, size_t column)
{
	for (size_t length; *value != '\0'; value += length, column++) {
		if (column > LINE_WIDTH) {
			fputs("\n\t", stdout);
			column = TAB_WIDTH;
		}
		length = utf8_length(value);
		fwrite(value, 1, length, stdout);
	}
}

static void
print_text(const struct pbs_attributes *attributes, bool fold)
{
	FOR_EACH (const struct pbs_attribute, attribute, attributes) {
		const int column = printf("\n    %s = ", flat_name(attribute)) - 1;

		if (fold)
			print_folded(flat_value(attribute), (size_t)column);
		else
			fputs(flat_value(attribute), stdout);
	}
	fputs("\n\n", stdout);
}

static void
print_delimited(const struct pbs_attributes *attributes, const char *delimiter)
{
	FOR_EACH (const struct pbs_attribute, attribute, attributes) {
		printf("%s%s=", delimiter, flat_name(attribute));
		for (const char *at = flat_value(attribute); *at != '\0'; at++) {
			if (text_after(at, delimiter) != NULL)
				putchar('\\');
			putchar(*at);
		}
	}
	putchar('\n');
}

static void
print_element(const char *name, const char *text)
{
	printf("<%s>", name);
	for (; *text != '\0'; text++) {
		if (strchr("<>&", *text) != NULL) {
			fputs(*text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;", stdout);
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

/* The attribute whose resources are being listed, in a format that nests them; else NULL. */
static const char *
group_of(const struct pbs_attribute *attribute, enum full_format format)
{
	if (attribute->resource == NULL ||
	    (attribute->type == ATTRIBUTE_VARIABLE && format == FULL_XML))
		return NULL;
	return attribute->name;
}

static void
print_xml(const struct pbs_attributes *attributes)
{
	const char *open = NULL;

	FOR_EACH (const struct pbs_attribute, attribute, attributes) {
		const char *group = group_of(attribute, FULL_XML);

		if (open != NULL && !text_equal(open, group))
			printf("</%s>", open);
		if (group != NULL && !text_equal(open, group))
			printf("<%s>", group);
		open = group;
		print_element(group != NULL ? attribute->resource : attribute->name,
		    attribute->type == ATTRIBUTE_TIMESTAMP
			? text_format("%" PRId64, attribute->number)
			: flat_value(attribute));
	}
	if (open != NULL)
		printf("</%s>", open);
}

static void
add_json(struct json *json, const struct pbs_attributes *attributes)
{
	const char *open = NULL;

	FOR_EACH (const struct pbs_attribute, attribute, attributes) {
		const char *group = group_of(attribute, FULL_JSON);
		const char *key = group != NULL ? attribute->resource : attribute->name;

		if (open != NULL && !text_equal(open, group))
			json_close_object(json);
		if (group != NULL && !text_equal(open, group))
			json_open_object(json, group);
		open = group;
		/* As a real, since json_integer takes an exit status of -1 for unknown. */
		if (attribute->type == ATTRIBUTE_NUMBER)
			json_real(json, key, (double)attribute->number);
		else
			json_string(json, key, attribute->text);
	}
	if (open != NULL)
		json_close_object(json);
}

static void
open_document(struct full_printer *printer)
{
	if (printer->format == FULL_XML)
		fputs("<?xml version=\"1.0\"?>\n<Data>", stdout);
	if (printer->format != FULL_JSON)
		return;
	json_open_object(&printer->json, NULL);
	json_integer(&printer->json, "timestamp", time(NULL));
	json_string(&printer->json, "pbs_version", "slurmbox " SLURMBOX_VERSION);
	json_string(&printer->json, "pbs_server", printer->server);
}

void
full_print(struct full_printer *printer, const char *name, const struct pbs_attributes *attributes)
{
	struct json *json = &printer->json;

	if (printer->count == 0)
		open_document(printer);
	if (printer->format == FULL_XML) {
		printf("<%s>", subjects[printer->subject].xml_element);
		print_element(subjects[printer->subject].xml_name, escape_terminal(name));
		print_xml(attributes);
		printf("</%s>", subjects[printer->subject].xml_element);
	} else if (printer->format == FULL_JSON) {
		if (printer->count == 0)
			json_open_object(json, subjects[printer->subject].json_key);
		json_open_object(json, name);
		add_json(json, attributes);
		json_close_object(json);
		fputs(json->buffer.text, stdout);
		strbuf_truncate(&json->buffer, 0);
	} else {
		printf("%s: %s", subjects[printer->subject].label, escape_terminal(name));
		if (printer->format == FULL_DSV)
			print_delimited(attributes, printer->delimiter);
		else
			print_text(attributes, printer->format == FULL_TEXT);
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
	if (printer->count > 0)
		json_close_object(&printer->json);
	json_close_object(&printer->json);
	json_print(&printer->json);
}
