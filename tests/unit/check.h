/* A unit test is a program of TEST functions. It prints TAP. */
#ifndef CHECK_H
#define CHECK_H

#include <stdbool.h>

void check_register(const char *name, void (*function)(void));
void check_true(const char *file, int line, const char *source, bool holds);
void check_text(
    const char *file, int line, const char *source, const char *got, const char *wanted);
void check_number(const char *file, int line, const char *source, double got, double wanted);

#define TEST(name) \
	static void name(void); \
	__attribute__((constructor)) static void register_##name(void) \
	{ \
		check_register(#name, name); \
	} \
	static void name(void)

#define CHECK(condition) check_true(__FILE__, __LINE__, #condition, (condition))
/* Either may be NULL. */
#define CHECK_TEXT(got, wanted) check_text(__FILE__, __LINE__, #got, (got), (wanted))
/* To nine figures. NAN equals NAN. */
#define CHECK_NUMBER(got, wanted) \
	check_number(__FILE__, __LINE__, #got, (double)(got), (double)(wanted))

#endif
