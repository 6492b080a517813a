#include <stdio.h>

#include "core/billing/backlog.h"

/* Associations and QOS stay where they are once a cluster is read, so an address names one. */
struct key {
	char text[32];
};

static struct key
key_of(const void *holder)
{
	struct key key;

	snprintf(key.text, sizeof(key.text), "%p", holder);
	return key;
}

static void
add_to(struct backlog *backlog, const void *holder, const struct backlog_share *more)
{
	const struct key key = key_of(holder);
	struct backlog_share *share = map_get(&backlog->shares, key.text);

	if (share == NULL)
		map_put(&backlog->shares, text_copy(key.text), share = allocate(1, sizeof(*share)));
	tres_add_all(&share->minutes, &more->minutes, 1);
	share->jobs += more->jobs;
	share->unpriced += more->unpriced;
}

void
backlog_add(struct backlog *backlog, const struct accounts *accounts,
    const struct job_account *charged_to, const struct backlog_share *more)
{
	if (charged_to->qos != NULL)
		add_to(backlog, charged_to->qos, more);
	if (charged_to->partition_qos != NULL && charged_to->partition_qos != charged_to->qos)
		add_to(backlog, charged_to->partition_qos, more);
	FOR_EACH_ABOVE (at, accounts, charged_to->association)
		add_to(backlog, at.association, more);
}

struct backlog_share
backlog_of(const struct backlog *backlog, const struct budget *holder)
{
	const struct key key =
	    holder->qos != NULL ? key_of(holder->qos) : key_of(holder->association);
	const struct backlog_share *share = map_get(&backlog->shares, key.text);

	return share != NULL ? *share : (struct backlog_share){ 0 };
}
