/* Prints the attributes of jobs, queues or servers in one of PBS's formats. */
#ifndef QSTAT_FULL_H
#define QSTAT_FULL_H

#include "pbs/status.h"
#include "util/json.h"

enum full_format { FULL_TEXT, FULL_ONE_LINE, FULL_XML, FULL_JSON, FULL_DSV };
enum full_subject { FULL_JOBS, FULL_QUEUES, FULL_SERVERS };

struct full_printer {
	enum full_format format;
	enum full_subject subject;
	const char *delimiter; /* for FULL_DSV */
	size_t count;
	struct json json;
};

/* Only JSON names the server, which may be NULL. */
void full_begin(struct full_printer *, const char *server);
void full_print(struct full_printer *, const char *name, const struct pbs_attributes *);
void full_end(struct full_printer *);

#endif
