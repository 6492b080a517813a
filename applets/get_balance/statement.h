/* --statement: what some accounts spent in a period, and on what. */
#ifndef GET_BALANCE_STATEMENT_H
#define GET_BALANCE_STATEMENT_H

#include "common.h"
#include "get_balance/selection.h"

#define STATEMENT_GROUPS "user|account|partition|month|job"

enum statement_group { BY_USER, BY_ACCOUNT, BY_PARTITION, BY_MONTH, BY_JOB };

struct statement_request {
	enum statement_group group;
	int64_t since, until; /* UNSET for the last reset of usage before the end, and for now */
	const char *user;     /* only that one's jobs, or NULL */
};

/* False unless the word is one of STATEMENT_GROUPS. */
bool statement_group_parse(const char *, enum statement_group *);
/* Exits if sacct does not answer, or the period is empty. */
void statement_print(
    const struct session *, const struct selection *, const struct statement_request *);

#endif
