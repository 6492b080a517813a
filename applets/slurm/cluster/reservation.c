#include "slurm/cluster/reservation.h"
#include "core/values/gpu_tres.h"
#include "core/values/hostlist.h"
#include "slurm/cluster/scontrol.h"
#include "util/number.h"

/* Names that begin with - are shut out. */
static struct access_list
read_names(const struct record *record, const char *key)
{
	const struct strings names = text_split(record_text(record, key), ",");
	struct access_list list = { 0 };

	for (size_t i = 0; i < names.count; i++) {
		const char *denied = text_after(names.items[i], "-");

		strings_add(denied != NULL ? &list.denied : &list.allowed,
		    denied != NULL ? denied : names.items[i]);
	}
	return list;
}

static void
reserve_cores(struct reservation *reservation, const char *host, int64_t count)
{
	int64_t *cores = allocate(1, sizeof(*cores));

	*cores = count;
	map_put(&reservation->cores, text_copy(host), cores);
}

static void
read_reserved_cores(const struct record *record, struct reservation *reservation)
{
	const int64_t total = record_number(record, "CoreCnt", 0);

	/* Slurm lists the cores only some seconds after it has reserved them. */
	if (record_number(record, "NodeCnt", 0) == 1 && reservation->nodes != NULL && total > 0 &&
	    total <= INT32_MAX)
		reserve_cores(reservation, reservation->nodes, total);
	for (size_t i = 1; i < record->count; i++) {
		const struct record_field *node = &record->items[i - 1], *cores = &record->items[i];

		if (text_equal(node->key, "NodeName") && text_equal(cores->key, "CoreIDs"))
			reserve_cores(reservation, node->value, index_list_count(cores->value));
	}
}

/* Slurm gives only the total, so each node is taken to have an even part. */
static const char *
read_reserved_gpus(const struct record *record, struct reservation *reservation)
{
	struct tres tres = { 0 };
	const char *error = tres_parse(record_text(record, "TRES"), &tres);
	const int64_t nodes = most_of(1, record_number(record, "NodeCnt", 1));

	reservation->gpus = gpus_in_tres(&tres);
	FOR_EACH (struct gres, gpus, &reservation->gpus)
		gpus->count = divide_up(gpus->count, nodes);
	return error;
}

void
reservation_add(const struct record *record, void *context)
{
	struct reservation_reader *reader = context;

	if (!record_is(record, "ReservationName"))
		return;
	const char *flags = record_text(record, "Flags");
	struct reservation reservation = { .name = text_copy(record->items[0].value),
		.nodes = scontrol_kept_text(record, "Nodes"),
		.partition = scontrol_kept_text(record, "PartitionName"),
		.start = record_number(record, "StartTime", UNSET),
		.end = record_number(record, "EndTime", UNLIMITED),
		.users = read_names(record, "Users"),
		.accounts = read_names(record, "Accounts"),
		.groups = read_names(record, "Groups"),
		.qos = read_names(record, "QOS"),
		.partitions = read_names(record, "AllowedPartitions"),
		.magnetic = text_list_has(flags, "MAGNETIC"),
		.maintenance = text_list_has(flags, "MAINT"),
		.flexible = text_list_has(flags, "FLEX"),
		.floating = text_list_has(flags, "TIME_FLOAT") };

	if (reservation.start == UNSET)
		scontrol_keep_fault(&reader->error, record, "StartTime is missing or is no time");
	scontrol_keep_fault(&reader->error, record, read_reserved_gpus(record, &reservation));
	read_reserved_cores(record, &reservation);
	gres_parse(scontrol_kept_text(record, "Licenses"), &reservation.licenses);
	*PUSH(&reader->reservations) = reservation;
}

struct process *
reservation_call(const struct slurm *slurm, struct reservation_reader *reader)
{
	struct process *call =
	    slurm_call(slurm, "scontrol", "-d", "-o", "show", "reservation", NULL);

	*reader = (struct reservation_reader){ .records = { .handler = reservation_add,
						   .context = reader } };
	strings_add(&call->environment, "SLURM_TIME_FORMAT=%s");
	call->on_line = record_reader_line;
	call->context = &reader->records;
	return call;
}

const char *
reservation_finish(struct reservation_reader *reader, const struct process *call)
{
	record_reader_finish(&reader->records);
	if (call->status != 0 || reader->error == NULL)
		return slurm_error(call);
	return text_format("scontrol: cannot understand %s", reader->error);
}
