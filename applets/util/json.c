#include <math.h>
#include <stdio.h>

#include "util/escape.h"
#include "util/json.h"
#include "util/number.h"
#include "util/progress.h"

static void
begin_value(struct json *json, const char *key)
{
	if (json->needs_comma)
		strbuf_add_char(&json->buffer, ',');
	json->needs_comma = true;
	if (key != NULL) {
		strbuf_add_json(&json->buffer, key);
		strbuf_add_char(&json->buffer, ':');
	}
}

static void
open_with(struct json *json, const char *key, char bracket)
{
	begin_value(json, key);
	strbuf_add_char(&json->buffer, bracket);
	json->needs_comma = false;
}

static void
close_with(struct json *json, char bracket)
{
	strbuf_add_char(&json->buffer, bracket);
	json->needs_comma = true;
}

void
json_open_object(struct json *json, const char *key)
{
	open_with(json, key, '{');
}

void
json_close_object(struct json *json)
{
	close_with(json, '}');
}

void
json_open_array(struct json *json, const char *key)
{
	open_with(json, key, '[');
}

void
json_close_array(struct json *json)
{
	close_with(json, ']');
}

void
json_string(struct json *json, const char *key, const char *value)
{
	begin_value(json, key);
	if (value == NULL)
		strbuf_add(&json->buffer, "null");
	else
		strbuf_add_json(&json->buffer, value);
}

void
json_real(struct json *json, const char *key, double value)
{
	begin_value(json, key);
	if (isfinite(value))
		strbuf_add_exact(&json->buffer, value);
	else
		strbuf_add(&json->buffer, "null");
}

void
json_integer(struct json *json, const char *key, int64_t value)
{
	json_real(json, key, real_or_nan(value));
}

void
json_boolean(struct json *json, const char *key, bool value)
{
	begin_value(json, key);
	strbuf_add(&json->buffer, value ? "true" : "false");
}

void
json_print(struct json *json)
{
	strbuf_add_char(&json->buffer, '\n');
	progress_hide();
	fwrite(json->buffer.text, 1, json->buffer.length, stdout);
	strbuf_release(&json->buffer);
	json->needs_comma = false;
}
