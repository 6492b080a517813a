#include <math.h>
#include <stdio.h>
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
	struct limits limits = no_limits;

	limits.max_minutes = read_count_limit(record, "MaxWallPJ");
	limits.group_minutes = read_count_limit(record, "GrpWall");
	limits.group_running_jobs = read_count_limit(record, "GrpJobs");
	limits.group_submitted_jobs = read_count_limit(record, "GrpSubmitJobs");
	limits.per_job = read_tres_limits(reader, record, "MaxTRESPJ");
	limits.per_node = read_tres_limits(reader, record, "MaxTRESPN");
	limits.minutes_per_job = read_tres_limits(reader, record, "MaxTRESMinsPJ");
	limits.group = read_tres_limits(reader, record, "GrpTRES");
	limits.group_running_minutes = read_tres_limits(reader, record, "GrpTRESRunMins");
	return limits;
}

/* The text in brackets, as in N(3) or alice(1000); or NULL. It is not terminated. */
static const char *
in_brackets(const char *text)
{
	text = text != NULL ? text + strcspn(text, "( ") : "";
	return *text == '(' ? text + 1 : NULL;
}

static double
number_in_brackets(const char *text)
{
	const char *cursor = in_brackets(text);
	double number = 0;

	if (cursor != NULL)
		real_scan(&cursor, &number);
	return fmin(number, 0x1p53);
}

static struct tres
read_tres_use(struct assoc_mgr_reader *reader, const char *cursor)
{
	struct tres use = { 0 };

	for (struct usage_item item; next_item(reader, &cursor, &item);)
		if (item.used > 0)
			*PUSH(&use) =
			    (struct tres_item){ tres_name(reader, item.name, item.name_length),
				    item.used };
	return use;
}

/* The values of the fields that tell a use. Any may be NULL. */
struct use_fields {
	const char *submitted, *running, *wall, *tres, *running_minutes;
};

static struct use *
read_use(struct assoc_mgr_reader *reader, struct use_fields fields)
{
	const double submitted = number_in_brackets(fields.submitted);
	const double wall = number_in_brackets(fields.wall);

	if (submitted == 0 && wall == 0)
		return NULL;
	struct use *use = allocate(1, sizeof(*use));

	*use = (struct use){ .running_jobs = llround(number_in_brackets(fields.running)),
		.submitted_jobs = llround(submitted),
		.wall_minutes = wall };
	if (submitted > 0) {
		use->tres = read_tres_use(reader, fields.tres);
		use->running_minutes = read_tres_use(reader, fields.running_minutes);
	}
	return use;
}

static const struct use *
read_group_use(struct assoc_mgr_reader *reader, const struct record *record)
{
	return read_use(reader,
	    (struct use_fields){ record_text(record, "GrpSubmitJobs"),
		record_text(record, "GrpJobs"), record_text(record, "GrpWall"),
		record_text(record, "GrpTRES"), record_text(record, "GrpTRESRunMins") });
}

static const char *
member_field(const char *fields, const char *key, const char *suffix)
{
	char name[32];
	const int length = snprintf(name, sizeof(name), "%s%s=", key, suffix);
	const char *found = strstr(fields, name);

	return found != NULL ? found + length : NULL;
}

/*
 * With -o, a QOS's line ends in each account's and user's use: physics={MaxJobsPA=4(1) ...}. A user
 * is named as alice(1000) or, before 23.02, as 1000. The braces are blanked, since they would hide
 * the first key in them.
 */
static struct member_uses
read_member_uses(struct assoc_mgr_reader *reader, char *line)
{
	struct member_uses uses = { 0 };

	for (char *open, *close;
	     (open = strstr(line, "={")) != NULL && (close = strchr(open, '}')) != NULL;
	     line = close) {
		const char *blank = memrchr(line, ' ', (size_t)(open - line));
		const char *name = blank != NULL ? blank + 1 : line;

		*close = '\0';
		const bool is_user = strstr(open, "PU=") != NULL;
		const char *suffix = is_user ? "PU" : "PA";
		struct use *use = read_use(reader,
		    (struct use_fields){ member_field(open, "MaxSubmitJobs", suffix),
			member_field(open, "MaxJobs", suffix), NULL,
			member_field(open, "MaxTRES", suffix),
			member_field(open, "MaxTRESRunMins", suffix) });

		open[1] = *close = ' ';
		if (is_user && in_brackets(name) != NULL)
			name = in_brackets(name);
		if (use != NULL)
			map_put(is_user ? &uses.by_uid : &uses.by_account,
			    text_copy_bytes(name, strcspn(name, ")=")), use);
	}
	return uses;
}

/* The users of an account come together, and mostly have the same. */
static const struct limits *
keep_limits(struct assoc_mgr_reader *reader, const struct limits *limits)
{
	if (reader->last_limits == NULL ||
	    memcmp(reader->last_limits, limits, sizeof(*limits)) != 0)
		reader->last_limits = memcpy(allocate(1, sizeof(*limits)), limits, sizeof(*limits));
	return reader->last_limits;
}

static void
add_association(struct assoc_mgr_reader *reader, const struct record *record)
{
	static const struct association top;
	struct accounts *accounts = reader->accounts;
	const char *account = name_in(reader, record, "Account");
	struct association *association = accounts_add_association(accounts, account,
	    name_in(reader, record, "UserName"), name_in(reader, record, "Partition"));
	struct limits limits = read_limits(reader, record);

	association->is_default = text_equal_nocase(record_text(record, "DefAssoc"), "Yes");
	association->use = read_group_use(reader, record);
	/* An account's MaxJobs is only what its users inherit. */
	if (association->user != NULL) {
		const char *uid = in_brackets(record_text(record, "UserName"));

		association->uid = uid != NULL ? text_copy_bytes(uid, strcspn(uid, ")")) : NULL;
		limits.max_running_jobs = read_count_limit(record, "MaxJobs");
		limits.max_submitted_jobs = read_count_limit(record, "MaxSubmitJobs");
	} else {
		association->parent = name_in(reader, record, "ParentAccount");
	}
	association->limits = keep_limits(reader, &limits);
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

	qos->id = llround(number_in_brackets(record_text(record, "QOS")));
	qos->funds = read_funds(reader, record, NULL);
	qos->limits = read_limits(reader, record);
	qos->limits.least_per_job = read_tres_limits(reader, record, "MinTRESPJ");
	/* These appear only once a job has used the QOS; sacctmgr has them before that. */
	qos->limits.per_user = read_tres_limits(reader, record, "MaxTRESPU");
	qos->limits.per_account = read_tres_limits(reader, record, "MaxTRESPA");
	qos->member_limits_known =
	    record_text(record, "MaxTRESPU") != NULL && record_text(record, "MaxTRESPA") != NULL;
	qos->limits.max_running_jobs = read_count_limit(record, "MaxJobsPU");
	qos->limits.max_submitted_jobs = read_count_limit(record, "MaxSubmitJobsPU");
	qos->limits.account_running_jobs = read_count_limit(record, "MaxJobsPA");
	qos->limits.account_submitted_jobs = read_count_limit(record, "MaxSubmitJobsPA");
	qos->use = read_group_use(reader, record);
	qos->use_by_uid = reader->member_uses.by_uid;
	qos->use_by_account = reader->member_uses.by_account;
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
	const struct member_uses uses =
	    is_qos ? read_member_uses(reader, text) : (struct member_uses){ 0 };

	reader->recognised |= text_after(text, "Current Association Manager") != NULL;
	reader->records.handler = take_record;
	reader->records.context = reader;
	if (is_qos || text_after(text, "ClusterName=") != NULL)
		record_reader_line(text, length - (size_t)(text - line), &reader->records);
	else if (strchr(text, '=') != NULL)
		record_reader_continue(&reader->records, text);
	/* Only now, since a new record hands on the one before it. */
	if (is_qos)
		reader->member_uses = uses;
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
