#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "get_balance/selection.h"

static void
add_member(struct selection *selection, const struct association *member)
{
	struct associations *members = map_get(&selection->members, member->account);

	if (members == NULL)
		map_put(
		    &selection->members, member->account, members = allocate(1, sizeof(*members)));
	*PUSH(members) = member;
}

/* Where an account's own record is missing, anybody's association stands in for it. */
static void
find_members(struct selection *selection, bool of_user)
{
	const struct accounts *accounts = &selection->view->cluster->accounts;

	for (size_t i = 0; i < accounts->associations.count; i++) {
		const struct association *member = accounts->associations.items[i];

		if (member->user != NULL &&
		    (of_user ? text_equal_nocase(member->user, accounts->user)
			     : association_parent(accounts, member) == NULL))
			add_member(selection, member);
	}
}

static void
select_all(struct selection *selection)
{
	const struct accounts *accounts = &selection->view->cluster->accounts;

	for (size_t i = 0; i < accounts->associations.count; i++) {
		const struct association *association = accounts->associations.items[i];
		const struct associations *members =
		    map_get(&selection->members, association->account);

		if (members != NULL ? members->items[0] == association : association->user == NULL)
			strings_add(&selection->accounts, association->account);
	}
}

static const char *
unknown_account(struct selection *selection, const char *name)
{
	const struct cluster *cluster = selection->view->cluster;
	const char *user = cluster->accounts.user;

	selection->accounts = accounts_of_user(&cluster->accounts);
	if (user == NULL)
		select_all(selection);
	strings_sort(&selection->accounts);
	const struct strings *known = &selection->accounts;
	const char *list = known->count > 0 ? strings_join(known, ", ") : "none";

	return text_format("there is no account '%s'%s%s; %s has %s", name,
	    cluster->accounts.usage_private ? " that PrivateData lets you see" : "",
	    text_suggestion(name, known), user != NULL ? text_format("user %s", user) : "the input",
	    list);
}

static const char *
select_named(struct selection *selection, const struct strings *names)
{
	const struct accounts *accounts = &selection->view->cluster->accounts;

	for (size_t i = 0; i < names->count; i++) {
		const char *name = text_lower(names->items[i]);
		const struct association *own = accounts_find_account(accounts, name);

		if (own == NULL && map_get(&selection->members, name) == NULL)
			return unknown_account(selection, names->items[i]);
		strings_add_unique(&selection->accounts, own != NULL ? own->account : name);
	}
	return NULL;
}

const char *
selection_make(struct selection *selection, const struct balance_view *view,
    const struct strings *names, bool all)
{
	const struct accounts *accounts = &view->cluster->accounts;
	const bool of_user = !all && accounts->user != NULL;

	*selection = (struct selection){ .view = view, .is_named = names->count > 0 };
	find_members(selection, of_user);
	if (names->count > 0)
		return select_named(selection, names);
	if (of_user)
		selection->accounts = accounts_of_user(accounts);
	else
		select_all(selection);
	strings_sort(&selection->accounts);
	if (selection->accounts.count == 0 && of_user)
		return text_format("user %s has no account%s", accounts->user,
		    accounts->usage_private ? " that PrivateData lets you see" : "");
	if (selection->accounts.count == 0 && accounts->qos.count == 0)
		return "the input holds no account";
	return NULL;
}

struct balances
selection_rows(const struct selection *selection, const char *account)
{
	const struct balance_view *view = selection->view;
	const struct accounts *accounts = &view->cluster->accounts;
	const struct associations *members = map_get(&selection->members, account);
	const struct association *only = NULL;
	struct balances rows = { 0 };

	if (members == NULL)
		only = accounts_find_account(accounts, account);
	else if (view->partition != NULL)
		only = accounts_find_association(accounts, account, view->partition->name);
	if (only != NULL)
		balances_add(&rows, view, only);
	/* The association that holds in every partition comes first. */
	for (int pass = 0; only == NULL && members != NULL && pass < 2; pass++)
		for (size_t i = 0; i < members->count; i++)
			if ((members->items[i]->partition != NULL) == pass)
				balances_add(&rows, view, members->items[i]);
	return rows;
}

struct balances
selection_main_rows(
    const struct selection *selection, const struct units *units, const char *account)
{
	const struct balances rows = selection_rows(selection, account);
	const struct unit *unit =
	    units_find(units, units->chosen != NULL ? units->chosen : units->site_default);
	const char *wanted = unit != NULL && unit->pool != NULL ? unit->pool : DEFAULT_POOL;
	struct balances usual = { 0 }, of_unit = { 0 }, of_wall = { 0 };

	FOR_EACH (const struct balance, row, &rows) {
		if (!text_equal_nocase(row->qos, rows.items[0].qos))
			continue;
		struct balances *kind = text_equal(row->tres, WALL_POOL) ? &of_wall : &usual;

		*PUSH(kind) = *row;
		if (text_equal_nocase(row->tres, wanted))
			*PUSH(&of_unit) = *row;
	}
	if (of_unit.count > 0)
		return of_unit;
	return usual.count > 0 ? usual : of_wall;
}

static struct map
chosen_accounts(const struct selection *selection)
{
	static bool is_chosen = true;
	struct map chosen = { 0 };

	for (size_t i = 0; i < selection->accounts.count; i++)
		map_put(&chosen, selection->accounts.items[i], &is_chosen);
	return chosen;
}

bool
selection_omits_user_limits(const struct selection *selection)
{
	const struct accounts *accounts = &selection->view->cluster->accounts;

	for (size_t i = 0; i < accounts->associations.count; i++) {
		const struct association *member = accounts->associations.items[i];

		if (member->user != NULL && funds_are_limited(&member->funds) &&
		    map_get(&selection->members, member->account) == NULL &&
		    strings_have(&selection->accounts, member->account))
			return true;
	}
	return false;
}

static double
billing_used(const struct association *association)
{
	const struct fund *fund = funds_find(&association->funds, DEFAULT_POOL);

	return fund != NULL && !isnan(fund->used) ? fund->used : 0;
}

static int
compare_spenders(const void *first, const void *second)
{
	const struct association *one = *(const struct association *const *)first;
	const struct association *other = *(const struct association *const *)second;
	const int by_account = strcmp(one->account, other->account);

	if (by_account != 0)
		return by_account;
	if (billing_used(one) != billing_used(other))
		return billing_used(one) > billing_used(other) ? -1 : 1;
	return strcmp(one->user, other->user);
}

static bool
is_below(const struct accounts *accounts, const struct association *first, const struct map *chosen)
{
	FOR_EACH_ABOVE (at, accounts, first)
		if (map_get(chosen, at.association->account) != NULL)
			return true;
	return false;
}

struct associations
selection_spenders(const struct selection *selection)
{
	const struct accounts *accounts = &selection->view->cluster->accounts;
	struct associations spenders = { 0 };
	const struct map chosen = chosen_accounts(selection);

	for (size_t i = 0; i < accounts->associations.count; i++) {
		const struct association *association = accounts->associations.items[i];

		if (association->user != NULL && is_below(accounts, association, &chosen))
			*PUSH(&spenders) = association;
	}
	SORT(&spenders, compare_spenders);
	return spenders;
}
