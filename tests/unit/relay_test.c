#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "util/relay.h"
#include "util/text.h"

#define NOBODY 65534

struct exchange {
	size_t count, bytes;
	pthread_t maker;
	size_t used_in_order;
};

static const char *
make(struct relay *relay, void *context)
{
	struct exchange *exchange = context;
	struct arena texts = { 0 }, *outer = arena_enter(&texts);

	exchange->maker = pthread_self();
	for (size_t i = 0; i < exchange->count; i++) {
		*(const char **)relay_item(relay) = text_format("%zu", i);
		relay_pass(relay, &texts, exchange->bytes);
	}
	relay_drain(relay, &texts);
	arena_enter(outer);
	return text_format("%zu used", exchange->used_in_order);
}

static void
use(const void *item, void *context)
{
	struct exchange *exchange = context;

	exchange->used_in_order +=
	    text_equal(*(const char *const *)item, text_format("%zu", exchange->used_in_order));
}

static bool
relays_all(size_t count, size_t bytes, bool by_own_thread)
{
	struct exchange exchange = { .count = count, .bytes = bytes };
	const char *told = relay_run(&(struct relay_work){ sizeof(char *), make, use, &exchange });

	return text_equal(told, text_format("%zu used", count)) &&
	    by_own_thread == !pthread_equal(exchange.maker, pthread_self());
}

TEST(every_item_is_used_in_its_order_before_the_maker_ends)
{
	static const size_t counts[] = { 0, 1, 255, 256, 257, 1024, 20000 };

	for (size_t i = 0; i < COUNT_OF(counts); i++)
		CHECK(relays_all(counts[i], 10, true));
	CHECK(relays_all(50, 1 << 30, true));
}

TEST(under_a_limit_on_processes_the_two_take_turns)
{
	const pid_t child = fork();
	int status = -1;

	/* Root is not held to the limit. */
	if (child == 0)
		_exit(!((getuid() != 0 || setuid(NOBODY) == 0) &&
		    setrlimit(RLIMIT_NPROC, &(struct rlimit){ 0, 0 }) == 0 &&
		    relays_all(2000, 10, false)));
	waitpid(child, &status, 0);
	CHECK_NUMBER(status, 0);
}
