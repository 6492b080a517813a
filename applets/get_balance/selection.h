/* Which accounts to show, and through whose associations. */
#ifndef GET_BALANCE_SELECTION_H
#define GET_BALANCE_SELECTION_H

#include "core/billing/balance.h"

struct selection {
	const struct balance_view *view;
	struct strings accounts; /* as Slurm spells them */
	bool is_named;
	struct map members; /* by account, the associations that it is seen through */
};

/*
 * The named accounts; with none, the user's, or with `all` every one. Without a user, or with
 * `all`, each is seen through its own association. Returns an error text for an unknown name,
 * or if there is no account to show.
 */
const char *selection_make(
    struct selection *, const struct balance_view *, const struct strings *names, bool all);
struct balances selection_rows(const struct selection *, const char *account);
/*
 * Those for a job that names no QOS: one for each partition that has an association of its own.
 * Of several resources they are of the one that the unit speaks of, if the account is limited in
 * it. They are of wall time only where nothing else is limited.
 */
struct balances selection_main_rows(
    const struct selection *, const struct units *, const char *account);
/* Whether an account is shown as a whole although one of its users has a limit too. */
bool selection_omits_user_limits(const struct selection *);

struct associations {
	VECTOR(const struct association *);
};

/* Every user's association in the selected accounts or below them, the largest spender first. */
struct associations selection_spenders(const struct selection *);

#endif
