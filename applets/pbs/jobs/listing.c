/*
 * squeue prints the records of one array together, so each job is handed on when the next begins.
 * It also joins an array's waiting members, which hides which of them are held. At the first such
 * array the listing stops; a second call asks for all such arrays member by member, and a third
 * goes on from there.
 */
#include "pbs/jobs/listing.h"

struct stream {
	const struct pbs_listing *listing;
	size_t past_done;

	struct arena arena;
	struct pbs_lookup current; /* holds one job, in the arena */
	int64_t number;
	bool is_mixed;

	struct strings mixed;
	int64_t resume_from; /* the first of them */
	const struct pbs_lookup *unmixed;
};

static void
hand_on_past(struct stream *stream, int64_t before)
{
	const struct pbs_listing *listing = stream->listing;

	while (listing->past != NULL && stream->past_done < listing->past->jobs.count) {
		const struct pbs_queued *past = listing->past->jobs.items[stream->past_done];

		if (past->number > before)
			return;
		stream->past_done++;
		if (past->number < before)
			listing->handler(past, listing->context);
		else
			for (size_t i = 0; i < past->records.count; i++)
				pbs_lookup_add_past(&stream->current, past->records.items[i]);
	}
}

static void
hand_on_current(struct stream *stream)
{
	const struct pbs_queued *better = stream->is_mixed && stream->unmixed != NULL
	    ? pbs_lookup_get(stream->unmixed, stream->number)
	    : NULL;

	if (better != NULL) {
		stream->current = (struct pbs_lookup){ 0 };
		pbs_lookup_add_queued(&stream->current, better);
	}
	hand_on_past(stream, stream->number);
	pbs_lookup_settle(&stream->current);
	stream->listing->handler(stream->current.jobs.items[0], stream->listing->context);
}

static void
finish_current(struct stream *stream)
{
	if (stream->is_mixed && stream->unmixed == NULL) {
		if (stream->mixed.count == 0)
			stream->resume_from = stream->number;
		strings_add(&stream->mixed, pbs_key_of(stream->number));
	}
	if (stream->current.jobs.count > 0 &&
	    (stream->mixed.count == 0 || stream->unmixed != NULL)) {
		struct arena *outer = arena_enter(&stream->arena);

		hand_on_current(stream);
		arena_enter(outer);
	}
	arena_release(&stream->arena);
	stream->current = (struct pbs_lookup){ 0 };
	stream->is_mixed = false;
}

static void
take_job(const struct queued_job *job, void *context)
{
	struct stream *stream = context;
	const int64_t number = pbs_number_of(job);

	if (stream->unmixed != NULL && number < stream->resume_from)
		return;
	if (number != stream->number)
		finish_current(stream);
	stream->number = number;
	stream->is_mixed |= stream->listing->needs_members && pbs_mixes_holds(job);
	struct arena *outer = arena_enter(&stream->arena);

	pbs_lookup_add_job(&stream->current, job);
	arena_enter(outer);
}

static const char *
read_stream(const struct slurm *slurm, struct stream *stream)
{
	struct queue_query query = stream->listing->query;
	struct queue queue;

	query.on_job = take_job;
	query.context = stream;
	const char *error = queue_read(slurm, &query, &queue);

	if (error == NULL)
		finish_current(stream);
	arena_release(&stream->arena);
	return error;
}

const char *
pbs_list(const struct slurm *slurm, const struct pbs_listing *listing)
{
	struct stream stream = { .listing = listing };
	struct queue_query query = listing->query;
	struct pbs_lookup unmixed = { 0 };
	const char *error = read_stream(slurm, &stream);

	if (error == NULL && stream.mixed.count > 0) {
		query.numbers = stream.mixed;
		query.each_member = true;
		stream.unmixed = &unmixed;
		if ((error = pbs_lookup_read_queue(slurm, query, &unmixed)) == NULL)
			error = read_stream(slurm, &stream);
	}
	if (error == NULL)
		hand_on_past(&stream, INT64_MAX);
	return error;
}
