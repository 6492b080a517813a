/* Past spending from sacct, and how long each balance will last. */
#ifndef GET_BALANCE_HISTORY_H
#define GET_BALANCE_HISTORY_H

#include "common.h"
#include "core/billing/balance.h"
#include "core/billing/spending.h"

/* Exits if sacct does not answer. */
void history_print(const struct session *, const struct balances *, enum period);

#endif
