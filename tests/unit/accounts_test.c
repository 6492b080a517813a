#include <math.h>
#include <string.h>

#include "check.h"
#include "core/billing/budget.h"
#include "slurm/cluster/assoc_mgr.h"
#include "slurm/cluster/sacctmgr.h"
#include "util/lines.h"
#include "util/number.h"

#define NO_FUNDS " GrpTRESMins=cpu=N(0) GrpTRESRunMins=cpu=N(0) "

static const char *
read_assoc_mgr(const char *text, struct accounts *accounts)
{
	struct assoc_mgr_reader reader = { .accounts = accounts };

	lines_of_text(text, strlen(text), assoc_mgr_line, &reader);
	return assoc_mgr_finish(&reader);
}

TEST(an_association_has_every_limit)
{
	struct accounts accounts = { .user = "alice" };

	CHECK_TEXT(
	    read_assoc_mgr("ClusterName=c Account=a UserName=alice(7) Partition=gpu ID=1\n"
			   "    ParentAccount= DefAssoc=Yes GrpJobs=9(0) GrpSubmitJobs=5(0)\n"
			   "    GrpTRES=cpu=N(3),mem=2048(0)\n"
			   "    GrpTRESMins=cpu=N(4),gres/gpu:1g.5gb=18446744073709551614(6)\n"
			   "    GrpTRESRunMins=cpu=70(1),gres/gpu:1g.5gb=N(2)\n"
			   "    MaxJobs=3(0) MaxSubmitJobs= MaxWallPJ=60\n"
			   "    MaxTRESPJ=node=2\n    MaxTRESPN=cpu=4\n    MaxTRESMinsPJ=cpu=8\n",
		&accounts),
	    NULL);
	const struct association *alice = accounts_find_association(&accounts, "a", "gpu");
	const struct limits *limits = alice->limits;

	CHECK_TEXT(accounts.default_account, "a");
	CHECK(limits->max_running_jobs == 3 && limits->max_submitted_jobs == UNSET);
	CHECK(limits->group_running_jobs == 9 && limits->group_submitted_jobs == 5);
	CHECK(limits->max_minutes == 60);
	CHECK_TEXT(tres_format(&limits->group), "mem=2G");
	CHECK_TEXT(tres_format(&limits->group_running_minutes), "cpu=70");
	CHECK_TEXT(tres_format(&limits->per_job), "node=2");
	CHECK_TEXT(tres_format(&limits->per_node), "cpu=4");
	CHECK_TEXT(tres_format(&limits->minutes_per_job), "cpu=8");
	CHECK_NUMBER(funds_find(&alice->funds, "gres/gpu:1g.5gb")->limit, 0x1p64);
	CHECK_NUMBER(funds_find(&alice->funds, "gres/gpu:1g.5gb")->held, 2);
}

TEST(an_accounts_max_jobs_is_no_limit_on_the_group)
{
	struct accounts accounts = { 0 };

	read_assoc_mgr("ClusterName=c Account=a UserName=" NO_FUNDS "MaxJobs=3(0)", &accounts);
	CHECK(accounts_find_account(&accounts, "A")->limits->max_running_jobs == UNSET);
}

TEST(a_change_to_shared_limits_reaches_no_other_association)
{
	struct accounts accounts = { 0 };

	read_assoc_mgr("ClusterName=c Account=a UserName=" NO_FUNDS "MaxWallPJ=60\n"
		       "ClusterName=c Account=b UserName=" NO_FUNDS "MaxWallPJ=60\n"
		       "ClusterName=c Account=c UserName=" NO_FUNDS "MaxWallPJ=30",
	    &accounts);
	association_own_limits(accounts_find_account(&accounts, "a"))->max_minutes = 5;
	CHECK(accounts_find_account(&accounts, "a")->limits->max_minutes == 5);
	CHECK(accounts_find_account(&accounts, "b")->limits->max_minutes == 60);
	CHECK(accounts_find_account(&accounts, "c")->limits->max_minutes == 30);
}

TEST(the_controllers_limits_on_members_outrank_the_databases)
{
	struct accounts accounts = { 0 };

	read_assoc_mgr("QOS=used(1)" NO_FUNDS
		       "Account Limits= a={MaxJobsPA=9(0) MaxTRESPA=cpu=N(0)} "
		       "User Limits= bob(7)={MaxJobsPU=2(0) MaxTRESPU=cpu=16(0)}\n"
		       "QOS=new(2)" NO_FUNDS "Account Limits=No Accounts User Limits=No Users\n",
	    &accounts);
	CHECK_TEXT(sacctmgr_read_qos("Name|Flags|UsageFactor|MaxTRESPU|MaxJobsPU\n"
				     "used||2.000000|cpu=1|1\n"
				     "new|DenyOnLimit,NoDecay|0.000000|mem=1.50G|4\n"
				     "deleted||1.000000||\n",
		       &accounts),
	    NULL);
	const struct qos *used = &accounts.qos.items[0], *new = &accounts.qos.items[1];

	CHECK(accounts.qos.count == 2);
	CHECK(used->limits.max_running_jobs == 2 && new->limits.max_running_jobs == 4);
	CHECK_TEXT(tres_format(&used->limits.per_user), "cpu=16");
	CHECK_TEXT(tres_format(&new->limits.per_user), "mem=1536M");
	CHECK(used->rule.factor == 2 && used->usage_factor == 2 && new->usage_factor == 0);
	CHECK(qos_has_flag(new, "nodecay"));
}

TEST(what_is_hidden_comes_from_the_database_with_usage_unknown)
{
	struct accounts accounts = { .user = "alice", .usage_private = true };

	read_assoc_mgr("ClusterName=c Account=a UserName=alice(7)" NO_FUNDS, &accounts);
	CHECK_TEXT(sacctmgr_read_associations("User|Account|ParentName|QOS|Def QOS|GrpTRESMins\n"
					      "|a|root|normal||billing=500\n"
					      "alice|a||long,normal|long|\n"
					      "bob|a||normal||\n",
		       &accounts),
	    NULL);
	const struct association *account = accounts_find_account(&accounts, "a");

	CHECK(accounts.associations.count == 2);
	CHECK_TEXT(accounts_find_association(&accounts, "a", NULL)->default_qos, "long");
	CHECK_TEXT(account->parent, "root");
	CHECK_NUMBER(account->funds.items[0].limit, 500);
	CHECK_NUMBER(account->funds.items[0].used, NAN);
}

TEST(damaged_answers_are_refused)
{
	struct accounts accounts = { 0 };

	CHECK(read_assoc_mgr("JobId=1\n", &accounts) != NULL);
	CHECK(read_assoc_mgr("QOS=a(1) GrpTRESMins=cpu=12(", &accounts) != NULL);
	CHECK(read_assoc_mgr("QOS=a(1) GrpTRESMins=cpu=N(0),mem=5(0) GrpTRESRunMins=cpu=N(0)",
		  &accounts) != NULL);
	CHECK(sacctmgr_read_qos("", &accounts) != NULL);
	CHECK(sacctmgr_read_qos("Name|UsageFactor\na\n", &accounts) != NULL);
}
