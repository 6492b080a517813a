/* Cuts a stream of bytes into lines, without their LF or CRLF, and without a leading BOM. */
#ifndef UTIL_LINES_H
#define UTIL_LINES_H

#include <stdbool.h>

#include "util/strbuf.h"

#define LINE_LIMIT_MIB 16

/* The line is terminated and may be changed; it is gone after the call. */
typedef void line_handler(char *line, size_t length, void *context);

struct line_splitter {
	line_handler *handler;
	void *context;
	struct strbuf partial;
	bool started;
};

/* Returns an error text for too long a line, a NUL, or lines ended by CR. The bytes are changed. */
const char *lines_feed(struct line_splitter *, char *bytes, size_t length);
/* Hands on a last line that has no newline, and releases the splitter. */
void lines_finish(struct line_splitter *);
/* Both steps, for a text that is all there. */
const char *lines_of_text(const char *text, size_t length, line_handler *, void *context);

#endif
