#include <math.h>

#include "core/estimate/job_account.h"
#include "core/values/hostlist.h"

static const char *
choices(const char *lead, const char *word, const struct strings *names)
{
	return names->count == 0 ? ""
				 : text_format("%s; %s %s", text_suggestion(word, names), lead,
				       strings_join(names, ", "));
}

static void
resolve_account(const struct cluster *cluster, struct job_part *part, struct findings *findings)
{
	const struct accounts *accounts = &cluster->accounts;
	const struct setting *cause = BLAME(part->component, FIELD_ACCOUNT);

	part->account = cause->text != NULL ? cause->text : accounts->default_account;
	if (cause->text == NULL && part->account != NULL)
		assume(&part->assumptions, "account", part->account, "your default");
	part->association =
	    accounts_find_association(accounts, part->account, part->partition->name);
	if (part->association != NULL) {
		part->account = part->association->account;
		return;
	}
	if (!accounts->enforce_associations || accounts->usage_error != NULL)
		return;
	const struct strings own = accounts_of_user(accounts);

	if (part->account == NULL)
		refuse(findings, FINDING_NO_SUCH_ACCOUNT, cause,
		    "you have no %saccount on this cluster%s", own.count > 0 ? "default " : "",
		    choices("name one of", "", &own));
	else if (strings_have(&own, part->account))
		refuse(findings, FINDING_NO_SUCH_ACCOUNT, cause,
		    "you may not use account %s in partition %s", part->account,
		    part->partition->name);
	else
		refuse(findings, FINDING_NO_SUCH_ACCOUNT, cause, "you have no account '%s'%s",
		    part->account, choices("yours are", part->account, &own));
}

static void
check_qos(const struct cluster *cluster, const struct job_part *part, struct findings *findings)
{
	const struct accounts *accounts = &cluster->accounts;
	const struct setting *cause = BLAME(part->component, FIELD_QOS, FIELD_ACCOUNT);
	struct strings allowed =
	    part->association != NULL ? part->association->qos : (struct strings){ 0 };
	const bool restricted = allowed.count > 0 && cluster_enforces_qos(cluster);

	if (part->qos_name == NULL)
		return;
	if (part->qos == NULL && accounts->qos.count > 0 && accounts->usage_error == NULL) {
		if (!restricted)
			allowed = accounts_qos_names(accounts);
		refuse(findings, FINDING_NO_SUCH_QOS, cause, "there is no QOS '%s'%s",
		    part->qos_name, choices("you may use", part->qos_name, &allowed));
	} else if (restricted && !strings_have(&allowed, part->qos_name)) {
		refuse(findings, FINDING_QOS_NOT_ALLOWED, cause,
		    "account %s may not use QOS %s, only %s", part->account, part->qos_name,
		    strings_join(&allowed, ", "));
	} else if (part->qos == NULL && !cluster_is_complete(cluster)) {
		findings_add(findings, FINDING_QOS_UNKNOWN, cause->place,
		    "the site file has no QOS '%s', so the price has no factor for it",
		    part->qos_name);
	} else if (qos_has_flag(part->qos, "RequiresReservation") &&
	    !is_given(part->component, FIELD_RESERVATION)) {
		refuse(findings, FINDING_QOS_NOT_ALLOWED, cause, "QOS %s needs --reservation",
		    part->qos_name);
	}
}

/* A price without the factor is still worth having, if it says so. */
static void
assume_factor(const struct cluster *cluster, struct job_part *part, struct findings *findings)
{
	if (cluster->accounts.database_error == NULL ||
	    (part->qos != NULL && !isnan(part->qos->rule.factor)))
		return;
	findings_add(findings, FINDING_QOS_UNKNOWN, NOWHERE,
	    "the QOS's usage factor could not be read, so the price takes it as 1 (%s)",
	    cluster->accounts.database_error);
	if (part->qos == NULL)
		return;
	struct qos *assumed = allocate(1, sizeof(*assumed));

	*assumed = *part->qos;
	assumed->rule.factor = 1;
	part->qos = assumed;
}

/* Of a list of QOS, the job may run under any; the most expensive is priced. */
static const char *
costliest_qos(const struct accounts *accounts, const char *list)
{
	const struct strings names = text_split(list, ",");
	const struct qos *costliest = NULL;

	for (size_t i = 0; i < names.count; i++) {
		const struct qos *qos = accounts_find_qos(accounts, names.items[i]);

		if (qos == NULL)
			return names.items[i];
		if (costliest == NULL || qos->rule.factor > costliest->rule.factor)
			costliest = qos;
	}
	return costliest != NULL ? costliest->name : NULL;
}

/* The controller goes by the name of our address, which may be another; so this is not certain. */
static bool
lists_this_host(const struct cluster *cluster, const char *list)
{
	struct strings hosts = { 0 };

	return list == NULL || cluster->submit_host == NULL ||
	    hostlist_expand(list, &hosts) != NULL || strings_have(&hosts, cluster->submit_host);
}

static void
check_partition(const struct cluster *cluster, const struct job_part *part, bool is_queued,
    struct findings *findings)
{
	const struct setting *cause = BLAME(part->component, FIELD_PARTITION);
	struct partition partition = *part->partition;

	/* A draining partition still starts the jobs that it has. */
	if (is_queued && text_equal_nocase(partition.state, "DRAIN"))
		partition.state = NULL;
	const char *refusal = partition_refusal(cluster, &partition, part->account, part->qos_name);

	if (refusal != NULL)
		refuse(findings, FINDING_PARTITION_CLOSED, cause, "%s", refusal);
	else if (partition.needs_reservation && !is_given(part->component, FIELD_RESERVATION))
		refuse(findings, FINDING_PARTITION_CLOSED, cause,
		    "partition %s needs --reservation", partition.name);
	else if (!is_queued && !lists_this_host(cluster, partition.submit_hosts))
		findings_add(findings, FINDING_PARTITION_CLOSED, cause->place,
		    "partition %s takes jobs only from %s (AllocNodes), and this is %s",
		    partition.name, partition.submit_hosts, cluster->submit_host)
		    ->level = LEVEL_WARNING;
}

void
resolve_job_account(
    const struct cluster *cluster, struct job_part *part, bool is_queued, struct findings *findings)
{
	const struct accounts *accounts = &cluster->accounts;
	const struct partition *partition = part->partition;

	resolve_account(cluster, part, findings);
	part->qos_name = costliest_qos(accounts, text_of(part->component, FIELD_QOS));
	if (part->qos_name == NULL &&
	    (part->qos_name = association_default_qos(accounts, part->association)) != NULL)
		assume(&part->assumptions, "QOS", part->qos_name, "the account's default");
	part->qos = accounts_find_qos(accounts, part->qos_name);
	part->partition_qos = accounts_find_qos(accounts, partition->qos);
	check_qos(cluster, part, findings);
	assume_factor(cluster, part, findings);
	check_partition(cluster, part, is_queued, findings);
	const char *refusal = part->filter.reservation == NULL
	    ? NULL
	    : reservation_refusal(cluster, part->filter.reservation, part->account, part->qos_name,
		  partition->name);

	if (refusal != NULL)
		refuse(findings, FINDING_NO_SUCH_RESERVATION,
		    BLAME(part->component, FIELD_RESERVATION), "%s", refusal);
}
