/* Prints the attributes of jobs, queues or servers in one of PBS's formats. */
#ifndef QSTAT_FULL_H
#define QSTAT_FULL_H

#include "pbs/jobs/status.h"
#include "util/json.h"

enum full_format { FULL_TEXT, FULL_ONE_LINE, FULL_XML, FULL_JSON, FULL_DSV };
enum full_subject { FULL_JOBS, FULL_QUEUES, FULL_SERVERS };

struct full_printer {
	enum full_format format;
	enum full_subject subject;
	const char *delimiter; /* for FULL_DSV */
	const char *server;    /* for FULL_JSON */
	size_t count;
	struct json json;
};

void full_print(struct full_printer *, const char *name, const struct pbs_attributes *);
/* Closes the document, which is an empty one if nothing was printed. */
void full_end(struct full_printer *);

#endif
