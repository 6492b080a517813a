/* Items travel in batches round a ring, since waking a thread costs as much as many items. */
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdalign.h>

#include "util/relay.h"
#include "util/text.h"

#define BATCHES 4
#define MOST_ITEMS 256
#define MOST_BYTES (256 * 1024)
/* The usual 8 MiB would count against a login node's limit on address space. */
#define STACK_BYTES (512 * 1024)

/* Each on a cache line of its own, since one thread fills it while the other reads the next. */
struct batch {
	alignas(64) char *items;
	size_t count, bytes;
	struct arena arena;
	bool is_last;
};

struct relay {
	const struct relay_work *work;
	struct batch ring[BATCHES], *filling;
	sem_t full, empty; /* they count batches; `filling` is in neither */
	bool has_thread;
	struct arena *users_arena, makers_arena;
	const char *error;
};

static void
wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore) != 0) /* a signal came */
		continue;
}

static struct batch *
after(struct relay *relay, struct batch *batch)
{
	return batch + 1 < relay->ring + BATCHES ? batch + 1 : relay->ring;
}

static void
use_batch(const struct relay_work *work, const struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++)
		work->use(batch->items + i * work->item_size, work->context);
}

static void
send_batch(struct relay *relay, struct arena *arena)
{
	relay->filling->arena = *arena;
	*arena = (struct arena){ 0 };
	if (relay->has_thread) {
		sem_post(&relay->full);
		wait_for(&relay->empty);
		relay->filling = after(relay, relay->filling);
	} else {
		struct arena *makers = arena_enter(relay->users_arena);

		use_batch(relay->work, relay->filling);
		arena_enter(makers);
	}
	arena_release(&relay->filling->arena);
	relay->filling->count = relay->filling->bytes = 0;
}

void *
relay_item(struct relay *relay)
{
	return relay->filling->items + relay->filling->count * relay->work->item_size;
}

void
relay_pass(struct relay *relay, struct arena *arena, size_t bytes)
{
	relay->filling->bytes += bytes;
	if (++relay->filling->count == MOST_ITEMS || relay->filling->bytes >= MOST_BYTES)
		send_batch(relay, arena);
}

/* After one round of the ring, the batch that was being filled has come back. */
void
relay_drain(struct relay *relay, struct arena *arena)
{
	for (size_t i = 0; i < BATCHES; i++)
		send_batch(relay, arena);
}

static void
make_all(struct relay *relay)
{
	struct arena *outer = arena_enter(&relay->makers_arena);

	relay->error = relay->work->make(relay, relay->work->context);
	arena_enter(outer);
}

static void *
run_maker(void *context)
{
	struct relay *relay = context;

	make_all(relay);
	arena_free_spares();
	strbuf_free_spare();
	relay->filling->is_last = true;
	sem_post(&relay->full);
	return NULL;
}

/* Signals stay with the caller, except the one that stops a reader of the terminal in the
 * background. */
static bool
start_maker(struct relay *relay, pthread_t *thread)
{
	pthread_attr_t attributes;
	sigset_t blocked, usual;

#ifdef M_ARENA_MAX
	mallopt(M_ARENA_MAX, 1); /* a second heap would take 64 MiB of address space */
#endif
	sigfillset(&blocked);
	sigdelset(&blocked, SIGTTIN);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	pthread_sigmask(SIG_BLOCK, &blocked, &usual);
	const int error = pthread_create(thread, &attributes, run_maker, relay);

	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	pthread_attr_destroy(&attributes);
	return error == 0;
}

static void
use_all(struct relay *relay)
{
	for (struct batch *batch = relay->ring;; batch = after(relay, batch)) {
		wait_for(&relay->full);
		if (batch->is_last)
			return;
		use_batch(relay->work, batch);
		sem_post(&relay->empty);
	}
}

const char *
relay_run(const struct relay_work *work)
{
	struct relay relay = { .work = work, .filling = relay.ring, .has_thread = true };
	pthread_t thread;

	relay.users_arena = arena_enter(&relay.makers_arena);
	for (size_t i = 0; i < BATCHES; i++)
		relay.ring[i].items = allocate(MOST_ITEMS, work->item_size);
	arena_enter(relay.users_arena);
	sem_init(&relay.full, 0, 0);
	sem_init(&relay.empty, 0, BATCHES - 1);
	if (start_maker(&relay, &thread)) {
		use_all(&relay);
		pthread_join(thread, NULL);
	} else {
		relay.has_thread = false;
		make_all(&relay);
	}
	const char *error = relay.error != NULL ? text_copy(relay.error) : NULL;

	arena_release(&relay.makers_arena);
	sem_destroy(&relay.full);
	sem_destroy(&relay.empty);
	return error;
}
