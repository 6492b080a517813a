/* Writes JSON on one line. The key is NULL inside an array and for the outermost value. */
#ifndef UTIL_JSON_H
#define UTIL_JSON_H

#include <stdbool.h>
#include <stdint.h>

#include "util/strbuf.h"

struct json {
	struct strbuf buffer;
	bool needs_comma;
};

void json_open_object(struct json *, const char *key);
void json_close_object(struct json *);
void json_open_array(struct json *, const char *key);
void json_close_array(struct json *);
/* NULL is null. */
void json_string(struct json *, const char *key, const char *value);
/* NAN and INFINITY are null. */
void json_real(struct json *, const char *key, double value);
/* UNSET and UNLIMITED are null. */
void json_integer(struct json *, const char *key, int64_t value);
void json_boolean(struct json *, const char *key, bool value);
/* Writes the line to stdout and leaves the writer as new. */
void json_print(struct json *);

#endif
