#include "check.h"
#include "core/cluster/reservation.h"
#include "core/wait/dependency.h"
#include "core/wait/reasons.h"
#include "slurm/cluster/assoc_mgr.h"
#include "util/lines.h"
#include "util/number.h"

#define NOW 100000

static struct cluster cluster;
static struct known_jobs jobs;

static void
add_job(uint32_t number, const char *state, const char *dependency)
{
	struct job_traits *traits = allocate(1, sizeof(*traits));
	struct known_job *job = allocate(1, sizeof(*job));

	*traits = (struct job_traits){
		.stage = STAGE_ENDED, .user = "ann", .state = state, .reason = "Dependency"
	};
	if (text_list_has("PENDING,RUNNING", state))
		traits->stage = *state == 'P' ? STAGE_WAITING : STAGE_STARTED;
	*job = (struct known_job){ .number = number,
		.traits = traits,
		.name = "job",
		.dependency = dependency,
		.start = NOW - 60,
		.end = UNLIMITED };
	*PUSH(&jobs.all) = job;
}

static const char *
fate(const struct outlook *outlook, const char *dependency)
{
	const struct wait wait =
	    wait_for_dependency(outlook, &(struct waiter){ .dependency = dependency });

	if (wait.summary == NULL)
		return "met";
	return text_format("%s %s", wait.for_ever ? "never" : "open",
	    wait.blockers.count > 0 ? known_job_id(wait.blockers.items[0]) : "-");
}

TEST(a_dependency_has_the_fate_of_its_root)
{
	cluster_init(&cluster);
	add_job(1, "FAILED", NULL);
	add_job(2, "COMPLETED", NULL);
	add_job(3, "RUNNING", NULL);
	add_job(4, "PENDING", "afterok:1(failed)");
	add_job(5, "PENDING", "afterany:3(unfulfilled)");
	for (uint32_t number = 6; number < 50000; number++)
		add_job(number, "PENDING", text_format("afterok:%u(unfulfilled)", number - 1));
	known_jobs_index(&jobs, NULL);
	const struct outlook outlook = outlook_make(&cluster, NULL, &jobs, NOW);

	CHECK_TEXT(fate(&outlook, "afterok:2"), "met");
	CHECK_TEXT(fate(&outlook, "1"), "met");
	CHECK_TEXT(fate(&outlook, "afternotok:2"), "never 2");
	CHECK_TEXT(fate(&outlook, "afterok:2:3"), "open 3");
	CHECK_TEXT(fate(&outlook, "afterok:3,afterany:4"), "never 1");
	CHECK_TEXT(fate(&outlook, "afterok:4?afterok:3"), "open 3");
	CHECK_TEXT(fate(&outlook, "afterok:1?afterok:2"), "met");
	CHECK_TEXT(fate(&outlook, "after:3"), "met");
	CHECK_TEXT(fate(&outlook, "after:3+5"), "open 3");
	CHECK_TEXT(fate(&outlook, "afterok:49999"), "open 3");
	CHECK_TEXT(fate(&outlook, "afterok:70000(failed)"), "never -");
}

TEST(slurms_reasons_have_a_cause_and_a_sentence)
{
	static const char *const cases[][3] = {
		{ "QOSMaxGRESPerUser", "limit",
		    "its QOS sets on GPUs or other generic resources for one user" },
		{ "AssocGrpCPUMinutesLimit", "funds",
		    "its account has too little left of its budget for CPUs" },
		{ "AssocGrpBillingRunMinutes", "limit",
		    "billing times minutes for all its users together" },
		{ "MaxNodePerAccount", "limit", "nodes for one account" },
		{ "QOSMinMemory", "limit", "minimum that its QOS sets on memory" },
		{ "ReqNodeNotAvail,_Reserved_for_maintenance", "reservation",
		    "maintenance period" },
		{ "ReqNodeNotAvail, UnavailableNodes:n1", "nodes-down", "drained or reserved" },
		{ "launch failed requeued held", "held", "on its node" },
		{ "Moonrise", "other", "'Moonrise'" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct reason reason = reason_read(cases[i][0]);

		CHECK_TEXT(cause_name(reason.cause), cases[i][1]);
		CHECK_TEXT(
		    text_ends_with(reason.meaning, cases[i][2]) ? cases[i][2] : reason.meaning,
		    cases[i][2]);
	}
}

TEST(a_reservation_admits_by_account_qos_partition_and_group)
{
	struct reservation reservation = { .name = "r",
		.accounts.allowed = text_split("lab", ","),
		.qos.denied = text_split("low", ","),
		.partitions.allowed = text_split("gpu", ",") };

	cluster_init(&cluster);
	CHECK_TEXT(reservation_refusal(&cluster, &reservation, "lab", "normal", "gpu"), NULL);
	CHECK_TEXT(reservation_refusal(&cluster, &reservation, "side", "normal", "gpu"),
	    "reservation r is not for account side");
	CHECK_TEXT(reservation_refusal(&cluster, &reservation, "lab", "low", "gpu"),
	    "reservation r is not for QOS low");
	CHECK_TEXT(reservation_refusal(&cluster, &reservation, "lab", "normal", "cpu"),
	    "reservation r is not for partition cpu");
	reservation.groups.allowed = text_split("staff", ",");
	CHECK_TEXT(reservation_refusal(&cluster, &reservation, "lab", "normal", "gpu"),
	    "reservation r is not for you");
	/* QUIRK_RESERVATIONS_ADMIT_ROOT */
	cluster.user_is_root = true;
	cluster.version = 2302;
	CHECK(reservation_refusal(&cluster, &reservation, "lab", "normal", "gpu") != NULL);
	cluster.version = 2311;
	CHECK_TEXT(reservation_refusal(&cluster, &reservation, "lab", "normal", "gpu"), NULL);
}

static const char *
limits_listed(const char *output)
{
	struct assoc_mgr_reader reader = { .accounts = &cluster.accounts };
	struct strings rows = { 0 };

	cluster_init(&cluster);
	cluster.accounts.user = "ann";
	lines_of_text(output, strlen(output), assoc_mgr_line, &reader);
	CHECK_TEXT(assoc_mgr_finish(&reader), NULL);
	const struct limit_list list = limits_in_force(&cluster,
	    &(struct job_account){ accounts_find_association(&cluster.accounts, "lab", NULL),
		accounts_find_qos(&cluster.accounts, "q"), NULL });

	FOR_EACH (const struct limit, limit, &list)
		strings_add(&rows,
		    text_format("%s %s %g/%g", limit_owner(limit), limit_name(limit), limit->used,
			limit->value));
	return strings_join(&rows, "; ");
}

#define NO_FUNDS " GrpTRESMins=cpu=N(0) GrpTRESRunMins=cpu=N(0) "

TEST(limits_in_force_have_their_owner_and_use)
{
	CHECK_TEXT(limits_listed(
		       "ClusterName=c Account=top UserName= GrpJobs=9(4) GrpSubmitJobs=N(4) "
		       "GrpWall=60(12.50)" NO_FUNDS "\n"
		       "ClusterName=c Account=lab UserName= ParentAccount=top(2) GrpJobs=20(3) "
		       "GrpSubmitJobs=N(3)" NO_FUNDS "\n"
		       "ClusterName=c Account=lab UserName=ann(7) GrpJobs=N(2) GrpSubmitJobs=N(2) "
		       "MaxJobs=5(2)" NO_FUNDS "\n"
		       "QOS=q(1)" NO_FUNDS "Account Limits= lab={MaxJobsPA=8(3) "
		       "MaxSubmitJobsPA=N(3) MaxTRESPA=cpu=N(9)} User Limits= "
		       "bob(8)={MaxJobsPU=N(1) MaxSubmitJobsPU=N(1) MaxTRESPU=cpu=16(3)} "
		       "ann(7)={MaxJobsPU=N(2) MaxSubmitJobsPU=N(2) MaxTRESPU=cpu=16(6)}\n"),
	    "QOS q MaxJobsPerAccount 3/8; QOS q MaxTRESPerUser 6/16; account lab GrpJobs 3/20; "
	    "account top (above lab) GrpWall 12/60; account top (above lab) GrpJobs 4/9");
}
