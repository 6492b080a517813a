/*
 * A cluster in use and its queue, as far as each job's wait and remedies. Lines with a | are
 * squeue's, and one that begins with - has the sbatch options of the job; the rest are scontrol's.
 */
#include "core/wait/remedy.h"
#include "fuzz.h"
#include "slurm/cluster/assoc_mgr.h"
#include "slurm/cluster/reservation.h"
#include "slurm/cluster/scontrol.h"
#include "slurm/jobs/job_update.h"
#include "slurm/jobs/known_jobs.h"
#include "slurm/jobs/queue.h"
#include "slurm/jobs/waiter.h"

#define NOW 1000
#define MOST_PARTITIONS 4

struct world {
	struct cluster cluster;
	struct cluster_reader hardware;
	struct reservation_reader reservations;
	struct assoc_mgr_reader accounts;
	struct record_reader records;
	struct process *squeue;
	struct submission submission;
};

static void
take_record(const struct record *record, void *context)
{
	struct world *world = context;

	scontrol_add_node(&world->hardware, record);
	scontrol_add_partition(&world->hardware, record);
	scontrol_add_license(&world->hardware, record);
	reservation_add(record, &world->reservations);
}

static void
take_line(char *line, size_t length, void *context)
{
	struct world *world = context;

	if (*line == '-')
		world->submission.options = text_split(line, " ");
	else if (strchr(line, '|') != NULL)
		world->squeue->on_line(line, length, world->squeue->context);
	else if (text_after(line, "ClusterName=") != NULL || text_after(line, "QOS=") != NULL)
		assoc_mgr_line(line, length, &world->accounts);
	else
		record_reader_line(line, length, &world->records);
}

static void
explain(const struct outlook *outlook, const struct request *request)
{
	struct waiter waiter = waiter_of_request(request, "job", NOW);
	struct estimate estimate;

	job_check(outlook->cluster, outlook->units, request, &estimate, &(struct findings){ 0 });
	waiter.estimate = &estimate;
	if (outlook->jobs->all.count > 0) {
		waiter.self = outlook->jobs->all.items[outlook->jobs->all.count - 1];
		waiter.reason = waiter.self->traits->reason;
	}
	const struct wait wait = wait_forecast(outlook, &waiter);
	const struct remedies remedies = wait_remedies(outlook, &waiter, &wait, sbatch_vary);

	REQUIRE(wait.blockers.count <= BLOCKER_LIMIT);
	FOR_EACH (const struct remedy, remedy, &remedies) {
		REQUIRE(starts_now(outlook, &remedy->estimate, waiter.self));
		job_update_settings(remedy);
	}
}

void
fuzz_input(const struct contents *input)
{
	struct world world = { .hardware.cluster = &world.cluster,
		.accounts.accounts = &world.cluster.accounts,
		.records = { .handler = take_record, .context = &world },
		.squeue = known_jobs_call(&(struct slurm){ 0 }) };
	struct cluster *cluster = &world.cluster;
	struct known_jobs jobs;
	struct request request;

	cluster_init(cluster);
	cluster->accounts =
	    (struct accounts){ .user = "ann", .stored = true, .enforce_limits = true };
	((struct queue *)world.squeue->context)->separator = "|";
	input = fuzz_without_paths(input);
	lines_of_text(input->bytes, input->length, take_line, &world);
	record_reader_finish(&world.records);
	assoc_mgr_finish(&world.accounts);
	scontrol_finish(&world.hardware);
	cluster->source = FROM_SLURM;
	cluster->reservations = &world.reservations.reservations;
	cluster->licenses_known = cluster->backfills = true;
	if (known_jobs_finish(world.squeue, "job", &jobs) != NULL || world.hardware.error != NULL ||
	    world.reservations.error != NULL || cluster->partitions.count > MOST_PARTITIONS ||
	    !sbatch_read(&world.submission, &request, &(struct findings){ 0 }))
		return;
	const struct outlook outlook =
	    outlook_make(cluster, &fuzz_site()->config.units, &jobs, NOW);

	explain(&outlook, &request);
}
