#include <math.h>
#include <string.h>

#include "core/cluster/quirks.h"
#include "core/values/duration.h"
#include "slurm/cluster/sacctmgr.h"
#include "util/number.h"

struct sheet {
	struct accounts *accounts;
	struct strings header;
	const char **cells; /* of the present row */
	char *unread;
	struct map known; /* the controller's QOS or associations */
	const char *error;
};

static const char *
open_sheet(struct sheet *sheet, const char *output, const char *needed_column)
{
	sheet->unread = text_copy(output);
	sheet->header = text_split(strsep(&sheet->unread, "\n"), "|");
	sheet->cells = allocate(sheet->header.count, sizeof(*sheet->cells));
	if (!strings_have(&sheet->header, needed_column))
		return text_format("its answer has no column %s", needed_column);
	return NULL;
}

static bool
next_row(struct sheet *sheet)
{
	char *line;

	do
		line = strsep(&sheet->unread, "\n");
	while (line != NULL && *line == '\0');
	if (line == NULL || sheet->error != NULL)
		return false;
	for (size_t i = 0; i < sheet->header.count; i++) {
		if ((sheet->cells[i] = strsep(&line, "|")) == NULL) {
			sheet->error = "a row of its answer is cut short";
			return false;
		}
	}
	return true;
}

/* NULL if it is empty, or there is no such column. */
static const char *
cell(const struct sheet *sheet, const char *column)
{
	for (size_t i = 0; i < sheet->header.count; i++)
		if (text_equal_nocase(sheet->header.items[i], column))
			return sheet->cells[i][0] != '\0' ? sheet->cells[i] : NULL;
	return NULL;
}

static struct tres
tres_cell(struct sheet *sheet, const char *column)
{
	struct tres tres = { 0 };
	const char *error = tres_parse(cell(sheet, column), &tres);

	if (error != NULL)
		sheet->error = text_format("in %s, %s", column, error);
	return tres;
}

static int64_t
count_cell(const struct sheet *sheet, const char *column)
{
	int64_t count = UNSET;

	number_parse(cell(sheet, column), UINT32_MAX, &count);
	return count;
}

static int64_t
minutes_cell(const struct sheet *sheet, const char *column)
{
	int64_t seconds;

	if (cell(sheet, column) == NULL || !duration_parse_seconds(cell(sheet, column), &seconds))
		return UNSET;
	return seconds == UNLIMITED ? UNSET : divide_up(seconds, 60);
}

static void
read_limits(struct sheet *sheet, struct limits *limits, struct funds *funds)
{
	const struct tres totals = tres_cell(sheet, "GrpTRESMins");

	FOR_EACH (const struct tres_item, total, &totals)
		*PUSH(funds) = (struct fund){ total->name, total->count, NAN, NAN };
	limits->max_minutes = minutes_cell(sheet, "MaxWall");
	limits->group_minutes = minutes_cell(sheet, "GrpWall");
	limits->group_running_jobs = count_cell(sheet, "GrpJobs");
	limits->group_submitted_jobs = count_cell(sheet, "GrpSubmit");
	limits->per_job = tres_cell(sheet, "MaxTRES");
	limits->per_node = tres_cell(sheet, "MaxTRESPerNode");
	limits->minutes_per_job = tres_cell(sheet, "MaxTRESMins");
	limits->least_per_job = tres_cell(sheet, "MinTRES");
	limits->group = tres_cell(sheet, "GrpTRES");
	limits->group_running_minutes = tres_cell(sheet, "GrpTRESRunMins");
}

const char *
sacctmgr_qos_format(int version)
{
	return text_format(
	    "format=Name,Flags,UsageFactor,GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpJobs,"
	    "GrpSubmit,GrpWall,MaxTRES,MaxTRESPerNode,MaxTRESMins,MaxWall,MaxTRESPerUser,"
	    "MaxJobsPerUser,MaxSubmitJobsPerUser,MaxTRESPerAccount,MaxJobsPerAccount,"
	    "MaxSubmitJobsPerAccount,MinTRES%s%s",
	    has_quirk(version, QUIRK_QOS_HAS_LIMIT_FACTOR) ? ",LimitFactor" : "",
	    has_quirk(version, QUIRK_QOS_HAS_MEMBER_MINUTES)
		? ",MaxTRESRunMinsPerUser,MaxTRESRunMinsPerAccount"
		: "");
}

static void
read_qos(struct sheet *sheet, struct qos *qos, bool with_limits)
{
	if (!real_parse(cell(sheet, "UsageFactor"), &qos->usage_factor))
		qos->usage_factor = NAN;
	qos->rule.factor = qos->usage_factor;
	real_parse(cell(sheet, "LimitFactor"), &qos->limit_factor);
	qos->flags = text_split(cell(sheet, "Flags"), ",");
	/* Its limits are percentages, which only the controller can work out. */
	if (qos_has_flag(qos, "Relative"))
		return;
	if (with_limits)
		read_limits(sheet, &qos->limits, &qos->funds);
	qos->limits.user_running_minutes = tres_cell(sheet, "MaxTRESRunMinsPU");
	qos->limits.account_running_minutes = tres_cell(sheet, "MaxTRESRunMinsPA");
	if (qos->member_limits_known)
		return;
	qos->limits.per_user = tres_cell(sheet, "MaxTRESPU");
	qos->limits.per_account = tres_cell(sheet, "MaxTRESPA");
	qos->limits.max_running_jobs = count_cell(sheet, "MaxJobsPU");
	qos->limits.max_submitted_jobs = count_cell(sheet, "MaxSubmitPU");
	qos->limits.account_running_jobs = count_cell(sheet, "MaxJobsPA");
	qos->limits.account_submitted_jobs = count_cell(sheet, "MaxSubmitPA");
}

const char *
sacctmgr_read_qos(const char *output, struct accounts *accounts)
{
	struct sheet sheet = { .accounts = accounts };
	const bool adds = accounts->usage_error != NULL;

	sheet.error = open_sheet(&sheet, output, "UsageFactor");
	for (size_t i = 0; !adds && i < accounts->qos.count; i++)
		map_put(&sheet.known, accounts->qos.items[i].name, &accounts->qos.items[i]);
	while (next_row(&sheet)) {
		const char *name = cell(&sheet, "Name");

		if (name == NULL)
			continue;
		struct qos *qos =
		    adds ? accounts_add_qos(accounts, name) : map_get(&sheet.known, name);

		if (qos != NULL)
			read_qos(&sheet, qos, adds);
	}
	return sheet.error;
}

static const char *
member_key(const char *account, const char *partition)
{
	return text_lower(text_format("%s|%s", account, partition != NULL ? partition : ""));
}

static struct association *
add_unseen_association(struct sheet *sheet, const char *account, const char *user)
{
	struct association *association =
	    accounts_add_association(sheet->accounts, account, user, cell(sheet, "Partition"));
	struct limits *limits = association_own_limits(association);

	read_limits(sheet, limits, &association->funds);
	association->usage_hidden = true;
	if (user != NULL) {
		limits->max_running_jobs = count_cell(sheet, "MaxJobs");
		limits->max_submitted_jobs = count_cell(sheet, "MaxSubmit");
	} else {
		association->parent = cell(sheet, "ParentName") != NULL ? cell(sheet, "ParentName")
									: cell(sheet, "Par Name");
	}
	return association;
}

static void
read_association(struct sheet *sheet)
{
	const struct accounts *accounts = sheet->accounts;
	const char *account = cell(sheet, "Account"), *user = cell(sheet, "User");

	if (account == NULL || (user != NULL && !text_equal_nocase(user, accounts->user)))
		return;
	struct association *association = user == NULL
	    ? accounts_find_account(accounts, account)
	    : map_get(&sheet->known, member_key(account, cell(sheet, "Partition")));

	if (association == NULL && (accounts->usage_private || accounts->usage_error != NULL))
		association = add_unseen_association(sheet, account, user);
	if (association == NULL)
		return;
	association->qos = text_split(cell(sheet, "QOS"), ",");
	association->default_qos = cell(sheet, "Def QOS");
}

const char *
sacctmgr_read_associations(const char *output, struct accounts *accounts)
{
	struct sheet sheet = { .accounts = accounts };

	sheet.error = open_sheet(&sheet, output, "Account");
	for (size_t i = 0; i < accounts->associations.count; i++) {
		struct association *association = accounts->associations.items[i];

		if (association->user != NULL &&
		    text_equal_nocase(association->user, accounts->user))
			map_put(&sheet.known,
			    member_key(association->account, association->partition), association);
	}
	while (next_row(&sheet))
		read_association(&sheet);
	return sheet.error;
}
