#include <bsd/stdlib.h>
#include <string.h>

#include "slurm/client/record.h"
#include "util/number.h"
#include "util/text.h"

bool
record_is(const struct record *record, const char *key)
{
	return record->count > 0 && text_equal(record->items[0].key, key);
}

const char *
record_text(const struct record *record, const char *key)
{
	const size_t length = strlen(key);

	FOR_EACH (const struct record_field, field, record) {
		const char *value = field->value;

		if (field->key_length == length && *field->key == *key &&
		    memcmp(field->key, key, length) == 0)
			return *value == '\0' || text_equal(value, "(null)") ||
				text_equal(value, "N/A")
			    ? NULL
			    : value;
	}
	return NULL;
}

int64_t
record_number(const struct record *record, const char *key, int64_t otherwise)
{
	const char *text = record_text(record, key);

	if (text_equal_nocase(text, "UNLIMITED") || text_equal_nocase(text, "INFINITE"))
		return UNLIMITED;
	number_parse(text, INT64_C(1) << 53, &otherwise);
	return otherwise;
}

/* Keys begin with a capital, which tells them from most words in a free text such as Reason. */
static size_t
key_length(const char *word)
{
	const char *end = word;

	if (*word < 'A' || *word > 'Z')
		return 0;
	while (((*end | 0x20) >= 'a' && (*end | 0x20) <= 'z') || (*end >= '/' && *end <= ':') ||
	    *end == '_')
		end++;
	return *end == '=' ? (size_t)(end - word) : 0;
}

static void
add_field(struct record_reader *reader, struct record_field field)
{
	struct record *record = &reader->record;

	if (record->count == reader->capacity) {
		reader->capacity = 2 * reader->capacity + 64;
		if ((record->items =
			    reallocarray(record->items, reader->capacity, sizeof(field))) == NULL)
			out_of_memory();
	}
	record->items[record->count++] = field;
}

/* A value runs up to the next key, so it may hold spaces. */
static void
hand_on(struct record_reader *reader)
{
	char *word = reader->pending.text, *value_end = NULL;

	if (reader->pending.length == 0)
		return;
	reader->record.count = 0;
	while (*word != '\0') {
		const size_t length = key_length(word);
		char *end = strchrnul(word + length, ' ');

		if (length > 0) {
			if (value_end != NULL)
				*value_end = '\0';
			word[length] = '\0';
			add_field(reader, (struct record_field){ word, word + length + 1, length });
		}
		value_end = end;
		for (word = end; *word == ' ';)
			word++;
	}
	if (value_end != NULL)
		*value_end = '\0';
	if (reader->record.count > 0)
		reader->handler(&reader->record, reader->context);
	reader->pending.length = 0;
}

void
record_reader_line(char *line, size_t length, void *context)
{
	struct record_reader *reader = context;
	const size_t indent = strspn(line, " \t");
	const struct strbuf *pending = &reader->pending;
	const size_t key = key_length(line + indent);

	/* An indented line goes on with the record, unless it begins as the record did: a paste. */
	if (indent == 0 ||
	    (key > 0 && pending->length > key &&
		strncmp(pending->text, line + indent, key + 1) == 0))
		hand_on(reader);
	strbuf_separate(&reader->pending, " ");
	strbuf_add_bytes(&reader->pending, line + indent, length - indent);
}

void
record_reader_continue(struct record_reader *reader, const char *line)
{
	if (reader->pending.length == 0)
		return;
	strbuf_add_char(&reader->pending, ' ');
	strbuf_add(&reader->pending, line);
}

void
record_reader_finish(struct record_reader *reader)
{
	hand_on(reader);
	strbuf_release(&reader->pending);
	free(reader->record.items);
	reader->record = (struct record){ 0 };
	reader->capacity = 0;
}
