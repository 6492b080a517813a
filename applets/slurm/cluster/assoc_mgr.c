#include <math.h>
#include <string.h>

#include "slurm/cluster/assoc_mgr.h"
#include "util/number.h"

/* An item of a list such as cpu=N(12),billing=6000(40). The name is not terminated. */
struct usage_item {
	const char *name;
	size_t name_length;
	double limit, used;
};

static const char *
terminated(struct assoc_mgr_reader *reader, const char *bytes, size_t length)
{
	reader->scratch.length = 0;
	strbuf_add_bytes(&reader->scratch, bytes, length);
	return reader->scratch.text;
}

static const char *
tres_name(struct assoc_mgr_reader *reader, const char *bytes, size_t length)
{
	char *name = map_get(&reader->tres_names, terminated(reader, bytes, length));

	if (name == NULL) {
		name = text_copy_bytes(bytes, length);
		map_put(&reader->tres_names, name, name);
	}
	return name;
}

/* Without the id that may follow it, as in alice(1000). NULL if there is none. */
static const char *
name_in(struct assoc_mgr_reader *reader, const struct record *record, const char *key)
{
	const char *text = record_text(record, key);

	if (text == NULL)
		return NULL;
	const char *id = strrchr(text, '(');
	const char *name =
	    terminated(reader, text, id != NULL ? (size_t)(id - text) : strlen(text));
	const struct association *known = map_get(&reader->accounts->by_account, name);

	/* An account's name is repeated for each of its users, and one copy will do. */
	return known != NULL && text_equal(known->account, name) ? known->account : text_copy(name);
}

static void
refuse(struct assoc_mgr_reader *reader, const char *error)
{
	if (reader->error == NULL)
		reader->error = error;
}

/* Slurm's counts are unsigned and 64 bits wide, and there are millions to read. */
static bool
scan_count(const char **cursor, double *count)
{
	const char *start = *cursor;

	for (*count = 0; **cursor >= '0' && **cursor <= '9'; ++*cursor)
		*count = *count * 10 + (**cursor - '0');
	return *cursor > start && *cursor - start <= 20;
}

static bool
scan_item(const char **cursor, struct usage_item *item)
{
	const char *at = strchr(*cursor, '=');

	if (at == NULL || at == *cursor)
		return false;
	*item = (struct usage_item){ *cursor, (size_t)(at - *cursor), INFINITY, NAN };
	if (*++at == 'N')
		at++;
	else if (!scan_count(&at, &item->limit))
		return false;
	if (*at == '(' && (at++, !scan_count(&at, &item->used) || *at++ != ')'))
		return false;
	*cursor = at + (*at == ',');
	return *at == ',' || *at == ' ' || *at == '\0';
}

/* False at the end of the list, which may be NULL. */
static bool
next_item(struct assoc_mgr_reader *reader, const char **cursor, struct usage_item *item)
{
	const char *start = *cursor;

	if (start == NULL || *start == '\0' || *start == ' ')
		return false;
	if (scan_item(cursor, item))
		return true;
	refuse(reader, text_format("'%.40s' is not NAME=LIMIT(USED)", start));
	return false;
}

static struct tres
read_tres_limits(struct assoc_mgr_reader *reader, const struct record *record, const char *key)
{
	const char *cursor = record_text(record, key);
	struct tres limits = { 0 };

	for (struct usage_item item; next_item(reader, &cursor, &item);)
		if (isfinite(item.limit))
			*PUSH(&limits) =
			    (struct tres_item){ tres_name(reader, item.name, item.name_length),
				    item.limit };
	return limits;
}

static int64_t
read_count_limit(const struct record *record, const char *key)
{
	const char *cursor = record_text(record, key);
	int64_t limit = UNSET;

	if (cursor != NULL)
		number_scan(&cursor, UINT32_MAX, &limit);
	return limit;
}

static bool
is_named(const struct usage_item *item, const char *name)
{
	return strncmp(name, item->name, item->name_length) == 0 && name[item->name_length] == '\0';
}

static bool
is_worth_keeping(
    struct assoc_mgr_reader *reader, const struct usage_item *item, const struct association *above)
{
	if (reader->kept_tres != NULL) {
		const char *name = terminated(reader, item->name, item->name_length);

		if (text_equal_nocase(name, reader->kept_tres) ||
		    text_equal_nocase(text_after(name, "gres/"), reader->kept_tres))
			return true;
	}
	if (isfinite(item->limit) || is_named(item, "billing") || is_named(item, "cpu"))
		return true;
	FOR_EACH (const struct fund, fund, &above->funds)
		if (is_named(item, fund->tres))
			return true;
	return false;
}

/* With nothing `above`, all are kept. Both lists have Slurm's resources in the same order. */
static struct funds
read_funds(
    struct assoc_mgr_reader *reader, const struct record *record, const struct association *above)
{
	const char *totals = record_text(record, "GrpTRESMins");
	const char *holds = record_text(record, "GrpTRESRunMins");
	struct usage_item total, hold;
	struct funds funds = { 0 };

	if (totals == NULL || holds == NULL)
		refuse(reader, "a record lacks GrpTRESMins or GrpTRESRunMins; is it cut short?");
	while (next_item(reader, &totals, &total)) {
		if (!next_item(reader, &holds, &hold) || hold.name_length != total.name_length ||
		    memcmp(hold.name, total.name, hold.name_length) != 0 ||
		    isnan(total.used + hold.used)) {
			refuse(reader,
			    "GrpTRESMins and GrpTRESRunMins do not match; is a line cut short?");
			break;
		}
		if (above == NULL || is_worth_keeping(reader, &total, above))
			*PUSH(&funds) =
			    (struct fund){ tres_name(reader, total.name, total.name_length),
				    total.limit, total.used, hold.used };
	}
	return funds;
}

static struct limits
read_limits(struct assoc_mgr_reader *reader, const struct record *record)
{
	const int64_t wall = read_count_limit(record, "MaxWallPJ"),
		      group_wall = read_count_limit(record, "GrpWall");

	return (struct limits){
		.max_minutes =
		    wall == UNSET || (group_wall != UNSET && group_wall < wall) ? group_wall : wall,
		.max_running_jobs = read_count_limit(record, "GrpJobs"),
		.max_submitted_jobs = read_count_limit(record, "GrpSubmitJobs"),
		.per_job = read_tres_limits(reader, record, "MaxTRESPJ"),
		.per_node = read_tres_limits(reader, record, "MaxTRESPN"),
		.minutes_per_job = read_tres_limits(reader, record, "MaxTRESMinsPJ"),
		.group = read_tres_limits(reader, record, "GrpTRES"),
		.group_running_minutes = read_tres_limits(reader, record, "GrpTRESRunMins"),
	};
}

static void
read_job_counts(
    struct limits *limits, const struct record *record, const char *running, const char *submitted)
{
	limits_tighten_counts(
	    limits, read_count_limit(record, running), read_count_limit(record, submitted));
}

static void
add_association(struct assoc_mgr_reader *reader, const struct record *record)
{
	static const struct association top;
	struct accounts *accounts = reader->accounts;
	const char *account = name_in(reader, record, "Account");
	struct association *association = accounts_add_association(accounts, account,
	    name_in(reader, record, "UserName"), name_in(reader, record, "Partition"));

	association->is_default = text_equal_nocase(record_text(record, "DefAssoc"), "Yes");
	association->limits = read_limits(reader, record);
	/* An account's MaxJobs is only what its users inherit. */
	if (association->user != NULL)
		read_job_counts(&association->limits, record, "MaxJobs", "MaxSubmitJobs");
	else
		association->parent = name_in(reader, record, "ParentAccount");
	const bool is_top = association->user == NULL && association->parent == NULL;

	association->funds =
	    read_funds(reader, record, is_top ? &top : association_parent(accounts, association));
	if (association->is_default && association->user != NULL &&
	    text_equal_nocase(association->user, accounts->user))
		accounts->default_account = account;
}

static void
add_qos(struct assoc_mgr_reader *reader, const struct record *record)
{
	const char *name = name_in(reader, record, "QOS");

	if (name == NULL) {
		refuse(reader, "a QOS has no name");
		return;
	}
	struct qos *qos = accounts_add_qos(reader->accounts, name);

	qos->funds = read_funds(reader, record, NULL);
	qos->limits = read_limits(reader, record);
	qos->limits.least_per_job = read_tres_limits(reader, record, "MinTRESPJ");
	/* These appear only once a job has used the QOS; sacctmgr has them before that. */
	qos->limits.per_user = read_tres_limits(reader, record, "MaxTRESPU");
	qos->limits.per_account = read_tres_limits(reader, record, "MaxTRESPA");
	qos->member_limits_known =
	    record_text(record, "MaxTRESPU") != NULL && record_text(record, "MaxTRESPA") != NULL;
	read_job_counts(&qos->limits, record, "MaxJobsPU", "MaxSubmitJobsPU");
	read_job_counts(&qos->limits, record, "MaxJobsPA", "MaxSubmitJobsPA");
}

static void
take_record(const struct record *record, void *context)
{
	struct assoc_mgr_reader *reader = context;
	const bool is_association =
	    record_is(record, "ClusterName") && record_text(record, "Account") != NULL;

	if (reader->error != NULL)
		return;
	if (is_association)
		add_association(reader, record);
	else if (record_is(record, "QOS"))
		add_qos(reader, record);
	reader->recognised |= is_association || record_is(record, "QOS");
}

/* A record begins at its first key, so it does not matter how a paste has been indented. */
void
assoc_mgr_line(char *line, size_t length, void *context)
{
	struct assoc_mgr_reader *reader = context;
	char *text = line + strspn(line, " \t");
	const bool is_qos = text_after(text, "QOS=") != NULL;

	/* With -o, a QOS has each user's limits in braces, which would hide the first key. */
	for (char *brace = text; is_qos && (brace = strpbrk(brace, "{}")) != NULL;)
		*brace = ' ';
	reader->recognised |= text_after(text, "Current Association Manager") != NULL;
	reader->records.handler = take_record;
	reader->records.context = reader;
	if (is_qos || text_after(text, "ClusterName=") != NULL)
		record_reader_line(text, length - (size_t)(text - line), &reader->records);
	else if (strchr(text, '=') != NULL)
		record_reader_continue(&reader->records, text);
}

const char *
assoc_mgr_finish(struct assoc_mgr_reader *reader)
{
	record_reader_finish(&reader->records);
	strbuf_release(&reader->scratch);
	if (!reader->recognised)
		refuse(reader, "it is not the output of 'scontrol show assoc_mgr'");
	return reader->error;
}
