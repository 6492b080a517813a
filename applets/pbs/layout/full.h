/* Prints the attributes of jobs, queues, servers or nodes in one of PBS's formats. */
#ifndef PBS_LAYOUT_FULL_H
#define PBS_LAYOUT_FULL_H

#include "pbs/layout/attribute.h"
#include "pbs/syntax/dialect.h"

enum full_format { FULL_TEXT, FULL_ONE_LINE, FULL_XML, FULL_JSON, FULL_DSV };
enum full_subject { FULL_JOBS, FULL_QUEUES, FULL_SERVERS, FULL_NODES };

struct full_printer {
	enum full_format format;
	enum full_subject subject;
	enum pbs_dialect dialect;
	const char *delimiter; /* for FULL_DSV; NULL for | */
	const char *server;    /* for FULL_JSON */

	size_t count;
	int depth;
	bool needs_comma;
};

void full_print(struct full_printer *, const char *name, const struct pbs_attributes *);
/* Closes the document, which is an empty one if nothing was printed. */
void full_end(struct full_printer *);
/* A value that starts in that column, with the line breaks of FULL_TEXT. */
const char *full_fold(const char *value, size_t column, enum pbs_dialect);

#endif
