/* How long a balance will last, and how its spending compares with an even pace. */
#ifndef GET_BALANCE_FORECAST_H
#define GET_BALANCE_FORECAST_H

#include "common.h"
#include "core/billing/balance.h"
#include "core/billing/spending.h"

/* Rates are amounts a day. */
struct forecast {
	const struct balance *row;
	time_t now;
	double rate;
	time_t runs_out;      /* 0 for never */
	struct stretch cycle; /* from the last reset of usage to the next; 0 if there is none */
	/* It would use up, in just one cycle, all that the row had to spend. Or NAN. */
	double even_rate;
};

struct forecasts {
	VECTOR(struct forecast);
};

struct forecast forecast_of(
    const struct accounts *, const struct balance *, double rate, time_t now);
/* A sentence for each, and on a terminal its pace. `of_all` says that the rates are everybody's. */
void forecasts_print(const struct session *, const struct forecasts *, bool of_all);

#endif
