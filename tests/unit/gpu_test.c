#include <inttypes.h>
#include <string.h>

#include "check.h"
#include "core/gpu/gpu_queue.h"
#include "slurm/cluster/reservation.h"
#include "slurm/cluster/scontrol.h"
#include "slurm/jobs/gpu_jobs.h"

#define NOW 10000

static struct cluster cluster;
static struct strings partitions;
static struct cluster_reader cluster_reader;
static struct reservation_reader reservation_reader;

static void
take_record(const struct record *record, void *context)
{
	(void)context;
	scontrol_add_node(&cluster_reader, record);
	scontrol_add_partition(&cluster_reader, record);
	reservation_add(record, &reservation_reader);
}

/* A key's first value counts, so the fields given here override those of an idle node. */
static const char *
node(const char *name, const char *fields)
{
	return text_format(
	    "NodeName=%s %s CPUTot=8 CPUAlloc=0 RealMemory=1000 AllocMem=0 State=IDLE "
	    "Gres=gpu:a:4 GresUsed=gpu:a:0(IDX:N/A) Partitions=p\n",
	    name, fields);
}

/* The user is ann, whose accounts are lab (the default, under dept) and side. */
static void
set_cluster(const char *records)
{
	struct record_reader reader = { .handler = take_record };
	struct accounts *accounts = &cluster.accounts;

	cluster_init(&cluster);
	partitions = (struct strings){ 0 };
	cluster_reader = (struct cluster_reader){ .cluster = &cluster };
	reservation_reader = (struct reservation_reader){ 0 };
	lines_of_text(records, strlen(records), record_reader_line, &reader);
	record_reader_finish(&reader);
	cluster.reservations = &reservation_reader.reservations;
	scontrol_finish(&cluster_reader);
	CHECK_TEXT(cluster_reader.error, NULL);
	CHECK_TEXT(cluster.use_error, NULL);
	accounts->user = "ann";
	accounts->default_account = "lab";
	accounts->default_qos = "normal";
	accounts_add_association(accounts, "lab", NULL, NULL)->parent = "dept";
	accounts_add_association(accounts, "lab", "ann", NULL);
	accounts_add_association(accounts, "side", "ann", NULL)->qos =
	    text_split("normal,long", ",");
	cluster.user_groups = text_split("staff", ",");
}

/* "TYPE used/unavailable/stranded/free" for each type. */
static const char *
counts(void)
{
	const struct gpu_census census = gpu_count(&cluster, &partitions, NOW);
	struct strings lines = { 0 };

	for (size_t i = 0; i < census.count; i++) {
		const struct gpu_counts *of = &census.items[i]->counts;

		CHECK_NUMBER(of->total, of->used + of->unavailable + of->stranded + of->free);
		strings_add(&lines,
		    text_format("%s %" PRId64 "/%" PRId64 "/%" PRId64 "/%" PRId64,
			census.items[i]->name, of->used, of->unavailable, of->stranded, of->free));
	}
	return strings_join(&lines, ", ");
}

static const char *
counts_of_node(const char *fields)
{
	set_cluster(node("n1", fields));
	return counts();
}

static const char *
counts_in_partition(const char *partition, const char *fields)
{
	set_cluster(text_format(
	    "PartitionName=p %s MaxTime=60 State=UP\n%s", partition, node("n1", fields)));
	return counts();
}

static const char *
counts_under_reservation(const char *reservation, const char *fields)
{
	set_cluster(text_format(
	    "ReservationName=r %s StartTime=9000 EndTime=20000 Nodes=n[1-2] NodeCnt=2\n%s",
	    reservation, node("n1", fields)));
	return counts();
}

TEST(states_that_start_no_job_make_idle_gpus_unavailable)
{
	const struct strings states = text_split(
	    "DOWN DOWN* IDLE* IDLE+DRAIN MIXED+FAIL IDLE+MAINTENANCE+RESERVED MAINT IDLE$ FUTURE "
	    "IDLE+NOT_RESPONDING IDLE+INVALID_REG IDLE+RESERVED RESERVED IDLE+POWERING_DOWN "
	    "UNKNOWN IDLE+REBOOT_ISSUED IDLE+BLOCKED DOWN+POWERED_DOWN NEW_IN_2030",
	    " ");

	for (size_t i = 0; i < states.count; i++)
		CHECK_TEXT(counts_of_node(
			       text_format("State=%s GresUsed=gpu:a:1(IDX:0)", states.items[i])),
		    "a 1/3/0/0");
}

TEST(nodes_that_sleep_or_are_planned_take_a_short_job)
{
	const struct strings states =
	    text_split("IDLE+POWERED_DOWN IDLE+CLOUD+POWERED_DOWN+NOT_RESPONDING "
		       "IDLE~ IDLE+POWER MIXED+PLANNED MIXED+POWERING_UP+NOT_RESPONDING "
		       "IDLE+COMPLETING IDLE+DYNAMIC_NORM",
		" ");

	for (size_t i = 0; i < states.count; i++)
		CHECK_TEXT(counts_of_node(text_format("State=%s", states.items[i])), "a 0/0/0/4");
}

TEST(each_free_gpu_needs_a_cpu_and_some_memory)
{
	CHECK_TEXT(counts_of_node("CPUAlloc=8"), "a 0/0/4/0");
	CHECK_TEXT(counts_of_node("CPUAlloc=7"), "a 0/0/3/1");
	CHECK_TEXT(counts_of_node("CPUAlloc=4 CPUEfctv=6"), "a 0/0/2/2");
	CHECK_TEXT(counts_of_node("CPUAlloc=16"), "a 0/0/4/0");
	CHECK_TEXT(counts_of_node("AllocMem=1000"), "a 0/0/4/0");
	CHECK_TEXT(counts_of_node("AllocMem=900 MemSpecLimit=98"), "a 0/0/2/2");
	CHECK_TEXT(
	    counts_in_partition("JobDefaults=DefMemPerGPU=100", "AllocMem=901"), "a 0/0/4/0");
	CHECK_TEXT(
	    counts_in_partition("JobDefaults=DefMemPerGPU=100", "AllocMem=899"), "a 0/0/2/2");
	set_cluster(node("n1", "AllocMem=1000"));
	cluster.allocates_memory = false;
	CHECK_TEXT(counts(), "a 0/0/0/4");
}

TEST(jobs_take_whole_cores_sockets_or_nodes)
{
	CHECK_TEXT(counts_of_node("CPUAlloc=4 ThreadsPerCore=2"), "a 0/0/2/2");
	CHECK_TEXT(
	    counts_in_partition("SelectTypeParameters=CR_CPU", "CPUAlloc=4 ThreadsPerCore=2"),
	    "a 0/0/2/2");
	CHECK_TEXT(counts_in_partition("SelectTypeParameters=CR_SOCKET", "Sockets=2"), "a 0/0/2/2");
	CHECK_TEXT(counts_in_partition("OverSubscribe=EXCLUSIVE", ""), "a 0/0/0/4");
	CHECK_TEXT(counts_in_partition("OverSubscribe=EXCLUSIVE", "CPUAlloc=1"), "a 0/0/4/0");
}

TEST(types_are_counted_apart_and_a_repeated_one_once)
{
	CHECK_TEXT(
	    counts_of_node("Gres=gpu:10g:2(S:0),x:no_consume:1,gpu:2g:3,gpu:10g:2(S:1),gpu:z:0 "
			   "GresUsed=gpu:10g:3(IDX:0-2),gpu:2g:0(IDX:N/A) CPUAlloc=6"),
	    "2g 0/0/1/2, 10g 3/0/0/1");
	CHECK_TEXT(counts_of_node("GresUsed=gpu:3"), "a 3/0/0/1");
	CHECK_TEXT(counts_of_node("Gres=gpu:4 GresUsed=gpu:tesla:3(IDX:0-2)"), "gpu 3/0/0/1");
	CHECK_TEXT(counts_of_node("GresUsed=gpu:a:9"), "a 4/0/0/0");
}

TEST(a_gpu_that_is_shared_out_cannot_be_had_whole)
{
	static const char *const uses[] = { "shard:a:2(IDX:1-2)", "shard:a:5(-/4,4/4,1/4,0/4)",
		"shard:(null):5(-/4,4/4,1/4,0/4)", "shard:5",
		"mps:a:130(0/100,100/100,30/100,0/100)" };

	for (size_t i = 0; i < COUNT_OF(uses); i++)
		CHECK_TEXT(counts_of_node(text_format(
			       "Gres=gpu:a:4,shard:16 GresUsed=gpu:a:1(IDX:0),%s", uses[i])),
		    "a 3/0/0/1");
	CHECK_TEXT(
	    counts_of_node("GresUsed=gpu:a:0(IDX:N/A),shard:a:0(IDX:N/A),mps:0"), "a 0/0/0/4");
}

TEST(a_node_that_another_user_has_alone_is_unavailable)
{
	CHECK_TEXT(counts_of_node("Owner=bob(1001)"), "a 0/4/0/0");
	CHECK_TEXT(counts_of_node("Owner=ann(1000)"), "a 0/0/0/4");
	CHECK_TEXT(counts_of_node("MCS_label=rivals"), "a 0/4/0/0");
	CHECK_TEXT(counts_of_node("MCS_label=side"), "a 0/0/0/4");
}

TEST(a_reservation_is_the_users_by_name_group_or_account)
{
	static const char *const own[] = { "Users=bob,ann", "Users=-bob", "Groups=staff",
		"Accounts=side", "Accounts=dept", "Accounts=-lab", "Users=ann Accounts=lab" };
	static const char *const others[] = { "Users=bob", "Users=-ann", "Groups=wheel",
		"Accounts=rivals", "Accounts=-dept,-side", "Users=bob Accounts=lab", "QOS=high" };

	for (size_t i = 0; i < COUNT_OF(own); i++)
		CHECK_TEXT(counts_under_reservation(own[i], "State=IDLE+RESERVED"), "a 0/0/0/4");
	for (size_t i = 0; i < COUNT_OF(others); i++)
		CHECK_TEXT(counts_under_reservation(others[i], ""), "a 0/4/0/0");
}

TEST(a_reservation_counts_from_five_minutes_before_it_until_its_end)
{
	CHECK_TEXT(counts_under_reservation("Users=bob StartTime=10299", ""), "a 0/4/0/0");
	CHECK_TEXT(counts_under_reservation("Users=ann StartTime=10299", ""), "a 0/4/0/0");
	CHECK_TEXT(counts_under_reservation("Users=bob StartTime=10300", ""), "a 0/0/0/4");
	CHECK_TEXT(counts_under_reservation("Users=bob EndTime=10000", ""), "a 0/0/0/4");
}

TEST(a_reservation_of_some_cores_or_gpus_leaves_the_rest)
{
	CHECK_TEXT(
	    counts_under_reservation("Users=bob Nodes=n1 NodeCnt=1 CoreCnt=7", ""), "a 0/3/0/1");
	CHECK_TEXT(
	    counts_under_reservation("Users=bob NodeName=n1 CoreIDs=0-3,6", "State=IDLE+RESERVED"),
	    "a 0/1/0/3");
	CHECK_TEXT(counts_under_reservation(
		       "Users=bob NodeName=n1 CoreIDs=0", "CPUAlloc=4 ThreadsPerCore=2"),
	    "a 0/1/2/1");
	CHECK_TEXT(
	    counts_under_reservation("Users=bob NodeName=n1 CoreIDs=0 TRES=cpu=2,gres/gpu:a=6", ""),
	    "a 0/3/0/1");
}

TEST(closed_partitions_are_left_out_and_stopped_ones_are_unavailable)
{
	CHECK_TEXT(counts_in_partition("AllowAccounts=side AllowQos=long", ""), "a 0/0/0/4");
	CHECK_TEXT(partition_access(&cluster, &cluster.partitions.items[0]).account, "side");
	CHECK_TEXT(partition_access(&cluster, &cluster.partitions.items[0]).qos, "long");
	CHECK_TEXT(counts_in_partition("State=DRAIN", ""), "a 0/4/0/0");
	CHECK_TEXT(counts_in_partition("ReqResv=YES", ""), "a 0/4/0/0");
	CHECK_TEXT(counts_in_partition("AllowGroups=wheel", ""), "");
	CHECK_TEXT(counts_in_partition("AllowAccounts=lab AllowQos=long", ""), "");
	strings_add(&partitions, "p");
	CHECK_TEXT(counts(), "a 0/4/0/0");
}

static struct queued_job
queued(const char *user, const char *nodes, const char *tres, int64_t end)
{
	struct queued_job job = { .user = user,
		.partition = "p",
		.members = 1,
		.nodes = nodes,
		.phase = nodes != NULL ? PHASE_RUNNING : PHASE_WAITING,
		.state = nodes != NULL ? "RUNNING" : "PENDING",
		.end = end };

	tres_parse(tres, &job.tres);
	return job;
}

static struct gpu_queue
queue_of(struct queued_job *items, size_t count)
{
	struct gpu_jobs_reader reader = { 0 };

	set_cluster(text_format("%s%s%s%s", node("n1", "GresUsed=gpu:a:4"),
	    node("n2", "GresUsed=gpu:a:2 State=MIXED+DRAIN"),
	    node("n3", "Gres=gpu:b:2 GresUsed=gpu:b:0 CPUAlloc=8"),
	    node("n4", "GresUsed=gpu:a:4 Partitions=q")));
	strings_add(&partitions, "p");
	const struct gpu_census census = gpu_count(&cluster, &partitions, NOW);

	for (size_t i = 0; i < count; i++)
		gpu_jobs_add(&items[i], &reader);
	CHECK_TEXT(reader.error, NULL);
	return gpu_queue(&census, &reader.jobs);
}

static const char *
holders(const struct gpu_queue *backlog)
{
	struct strings lines = { 0 };

	for (size_t i = 0; i < backlog->holders.count; i++) {
		const struct gpu_holder *holder = backlog->holders.items[i];

		strings_add(&lines,
		    text_format("%s %s %" PRId64 "+%" PRId64,
			holder->user != NULL ? holder->user : "-",
			holder->type != NULL ? holder->type : "-", holder->used, holder->waiting));
	}
	return strings_join(&lines, ", ");
}

TEST(the_next_gpu_comes_from_a_node_that_takes_jobs)
{
	struct queued_job jobs[] = { queued("bob", "n2", "gres/gpu=1", 11000),
		queued("cy", "n[1,4]", "gres/gpu=6,gres/gpu:a=6", 12000),
		queued("di", "n3", "cpu=8", 13000) };
	const struct gpu_queue backlog = queue_of(jobs, COUNT_OF(jobs));
	const struct type_queue *a = map_get(&backlog.types, "a"),
				*b = map_get(&backlog.types, "b");

	CHECK_NUMBER(a->next_free, 12000);
	CHECK_NUMBER(b->next_free, 13000);
	CHECK_TEXT(holders(&backlog), "cy a 3+0, - a 2+0, bob a 1+0");
}

TEST(waiting_jobs_count_by_type_and_task_whatever_the_site_tracks)
{
	struct queued_job jobs[] = { queued("bob", NULL, "gres/gpu=2", UNSET),
		queued("bob", NULL, "cpu=1", UNSET), queued("cy", NULL, "gres/gpu=1", UNSET),
		queued("cy", NULL, "gres/gpu=50", UNSET),
		queued("cy", NULL, "gres/gpu=50", UNSET) };

	jobs[0].tres_per_job = "gres/gpu:a=2";
	jobs[0].members = 10;
	jobs[1].tres_per_node = "gres:gpu:b:2";
	jobs[1].node_count = 3;
	jobs[3].reason = "JobHeldUser";
	jobs[4].partition = "q";
	const struct gpu_queue backlog = queue_of(jobs, COUNT_OF(jobs));
	const struct type_queue *a = map_get(&backlog.types, "a"),
				*b = map_get(&backlog.types, "b");

	CHECK_NUMBER(a->waiting, 20);
	CHECK_NUMBER(b->waiting, 6);
	CHECK_NUMBER(b->waiting_any, 1);
	CHECK_TEXT(holders(&backlog), "- a 6+0, bob a 0+20, bob b 0+6, cy - 0+1");
}
