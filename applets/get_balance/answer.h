/* --value and --need: one number for each account, for scripts. */
#ifndef GET_BALANCE_ANSWER_H
#define GET_BALANCE_ANSWER_H

#include "common.h"
#include "get_balance/selection.h"

struct balance_question {
	bool prints_value;
	double need;        /* in the unit that is shown; -INFINITY if nothing is needed */
	bool every_account; /* else the named ones, or the one that a job would use by default */
};

/* Returns the exit status. Exits if it is not clear which balance is meant, or it is hidden. */
int answer_question(
    const struct session *, const struct selection *, const struct balance_question *);
void print_value(double amount);

#endif
