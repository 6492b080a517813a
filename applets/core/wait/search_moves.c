/* The same job elsewhere. */
#include "core/values/duration.h"
#include "core/values/size.h"
#include "core/wait/search.h"
#include "util/number.h"

static const char *
memory_option(const char *name, int64_t mb)
{
	return text_format("--%s=%s", name, size_format_mb(mb));
}

/* Elsewhere the defaults differ, so what the job has by default is asked for in so many words. */
static void
keep_defaults(
    const struct search *search, const struct partition *partition, struct strings *options)
{
	const struct job_part *part = search->part;
	const struct resolved_request *job = &part->resolved;
	const struct job_defaults there = partition_defaults(search->outlook->cluster, partition);
	const bool knows_given = !search->request.is_queued;

	if (partition == part->partition)
		return;
	if (partition->default_minutes != part->minutes &&
	    !(knows_given && is_given(part->component, FIELD_TIME)))
		strings_add(
		    options, text_format("--time=%s", duration_format_minutes(part->minutes)));
	if (knows_given &&
	    BLAME(part->component, FIELD_MEM, FIELD_MEM_PER_CPU, FIELD_MEM_PER_GPU)->text != NULL)
		return;
	if (job->mem_per_gpu > 0 && job->mem_per_gpu != there.mem_per_gpu)
		strings_add(options, memory_option("mem-per-gpu", job->mem_per_gpu));
	else if (job->mem_per_gpu == 0 && job->mem_per_cpu > 0 &&
	    job->mem_per_cpu != there.mem_per_cpu)
		strings_add(options, memory_option("mem-per-cpu", job->mem_per_cpu));
	else if (job->mem_per_gpu == 0 && job->mem_per_node > 0 &&
	    job->mem_per_node != there.mem_per_node)
		strings_add(options, memory_option("mem", job->mem_per_node));
}

/* A job without GPUs would strand them. */
static bool
suits(const struct search *search, const struct partition *partition)
{
	if (partition == search->part->partition)
		return true;
	for (size_t i = 0; !partition->hidden && i < partition->kinds.count; i++)
		if ((gres_count(&partition->kinds.items[i]->gres, "gpu", NULL) > 0) ==
		    asks_for_gpus(&search->part->resolved))
			return true;
	return false;
}

/* Without the database it is not known which QOS the user may have. */
static struct strings
other_qos(const struct search *search, const struct partition *partition, const char *account)
{
	const struct cluster *cluster = search->outlook->cluster;
	const struct association *own =
	    accounts_find_association(&cluster->accounts, account, partition->name);

	return own != NULL && own->qos.count > 0 ? qos_open_in(cluster, partition, account)
						 : (struct strings){ 0 };
}

static void
try_with_qos(struct search *search, const struct partition *partition, struct strings options)
{
	const struct strings names = other_qos(search, partition, search->part->account);

	if (options.count > 0 && search_consider(search, options).options.count > 0)
		return;
	for (size_t i = 0; i < names.count; i++) {
		struct strings more = options;

		strings_add(&more, text_format("--qos=%s", names.items[i]));
		if (!text_equal_nocase(names.items[i], search->part->qos_name))
			search_consider(search, more);
	}
}

static void
try_partition(struct search *search, const struct partition *partition)
{
	const struct strings types = gpu_types_in(partition);
	struct strings options = { 0 };

	if (partition != search->part->partition)
		strings_add(&options, text_format("--partition=%s", partition->name));
	keep_defaults(search, partition, &options);
	try_with_qos(search, partition, options);
	for (size_t i = 0; i < types.count; i++) {
		const struct strings gpus =
		    options_for_gpu_type(search->part->component, types.items[i]);
		struct strings more = options;

		for (size_t j = 0; j < gpus.count; j++)
			strings_add(&more, gpus.items[j]);
		if (gpus.count > 0)
			try_with_qos(search, partition, more);
	}
}

static void
try_accounts(struct search *search)
{
	const struct accounts *accounts = &search->outlook->cluster->accounts;
	const struct strings names = accounts_of_user(accounts);

	for (size_t i = 0; i < names.count; i++) {
		const char *qos = association_default_qos(accounts,
		    accounts_find_association(
			accounts, names.items[i], search->part->partition->name));
		struct strings options = one_option(text_format("--account=%s", names.items[i]));

		if (qos != NULL && !text_equal_nocase(qos, search->part->qos_name))
			strings_add(&options, text_format("--qos=%s", qos));
		if (!text_equal_nocase(names.items[i], search->part->account) &&
		    !text_equal(names.items[i], "root") && accounts->database_error == NULL)
			search_consider(search, options);
	}
}

void
search_moves(struct search *search)
{
	const struct cluster *cluster = search->outlook->cluster;

	FOR_EACH (const struct partition, partition, &cluster->partitions)
		if (suits(search, partition))
			try_partition(search, partition);
	for (size_t i = 0; cluster->reservations != NULL && i < cluster->reservations->count; i++) {
		const struct reservation *reservation = &cluster->reservations->items[i];

		/* Root is let into any, but they are not meant for root's jobs. */
		if (!reservation->maintenance && !cluster->user_is_root &&
		    reservation->end > saturating_add(search->outlook->now,
					   saturating_multiply(search->part->minutes, 60)))
			search_consider(
			    search, one_option(text_format("--reservation=%s", reservation->name)));
	}
	try_accounts(search);
}
