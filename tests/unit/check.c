#include <math.h>
#include <stdio.h>

#include "check.h"
#include "util/text.h"

struct test {
	const char *name;
	void (*function)(void);
};

static struct {
	VECTOR(struct test);
} tests;
static int checks, failures;

void
check_register(const char *name, void (*function)(void))
{
	*PUSH(&tests) = (struct test){ name, function };
}

void
check_true(const char *file, int line, const char *source, bool holds)
{
	checks++;
	failures += !holds;
	if (!holds)
		printf("# %s:%d: %s\n", file, line, source);
}

void
check_text(const char *file, int line, const char *source, const char *got, const char *wanted)
{
	check_true(file, line,
	    text_format(
		"%s is '%s', not '%s'", source, got ? got : "NULL", wanted ? wanted : "NULL"),
	    text_equal(got, wanted));
}

void
check_number(const char *file, int line, const char *source, double got, double wanted)
{
	check_true(file, line, text_format("%s is %.12g, not %.12g", source, got, wanted),
	    got == wanted || (isnan(got) && isnan(wanted)) ||
		(isfinite(wanted) && fabs(got - wanted) <= 1e-9 * fabs(wanted)));
}

int
main(void)
{
	int status = 0;

	printf("1..%zu\n", tests.count);
	for (size_t i = 0; i < tests.count; i++) {
		checks = failures = 0;
		tests.items[i].function();
		const bool passed = checks > 0 && failures == 0;

		printf("%s %zu %s\n", passed ? "ok" : "not ok", i + 1, tests.items[i].name);
		status |= !passed;
	}
	return status;
}
