#include <math.h>

#include "check.h"
#include "core/values/duration.h"
#include "core/values/gres.h"
#include "core/values/hostlist.h"
#include "core/values/size.h"
#include "core/values/tariff.h"
#include "util/number.h"

static int64_t
limit(const char *text)
{
	int64_t minutes = UNSET;

	duration_parse_limit(text, &minutes);
	return minutes;
}

static int64_t
megabytes(const char *text)
{
	int64_t mb = UNSET;

	size_parse_mb(text, &mb);
	return mb;
}

static const char *
hosts(const char *text)
{
	struct strings names = { 0 };

	return hostlist_expand(text, &names) != NULL ? NULL : strings_join(&names, " ");
}

TEST(time_limits_read_as_slurm_reads_them)
{
	CHECK_NUMBER(limit("90"), 90);
	CHECK_NUMBER(limit("0:30"), 1);
	CHECK_NUMBER(limit("10:00"), 10);
	CHECK_NUMBER(limit("06:50:20"), 411);
	CHECK_NUMBER(limit("1-12"), 2160);
	CHECK_NUMBER(limit("0-00:45"), 45);
	CHECK(limit("0") == UNLIMITED);
	CHECK(limit("1:2:3:4") == UNSET && limit("1h") == UNSET && limit("99999999-0") == UNSET);
	CHECK_TEXT(duration_format_minutes(1501), "1-01:01:00");
}

TEST(sizes_round_up_to_mebibytes)
{
	CHECK_NUMBER(megabytes("500"), 500);
	CHECK_NUMBER(megabytes("10gb"), 10240);
	CHECK_NUMBER(megabytes("1025K"), 2);
	CHECK(
	    megabytes("1.5G") == UNSET && megabytes("4Gxyz") == UNSET && megabytes("-1") == UNSET);
	CHECK_TEXT(size_format_mb(32768), "32G");
	CHECK_TEXT(size_format_mb(33000), "33000M");
}

TEST(host_lists_expand_and_fold)
{
	struct strings names = { 0 };

	CHECK_TEXT(hosts("a[08-10,3],b r[1-2]n[1-2]"), "a08 a09 a10 a3 b r1n1 r1n2 r2n1 r2n2");
	CHECK(hosts("a[2-1]") == NULL && hosts("a[1") == NULL && hosts("a[1-999999999]") == NULL);
	hostlist_expand("a[08-10,3],b,c[9-11]", &names);
	CHECK_TEXT(hostlist_compress(&names), "a[08-10,3],b,c[9-11]");
}

TEST(host_lists_drop_no_leading_zero)
{
	const char *const too_wide = "n000000000000000000001,n000000000000000000002";
	const struct strings names = text_split(too_wide, ",");

	CHECK_TEXT(hosts("n[00000000000000000001]"), "n00000000000000000001");
	CHECK(hosts("n[000000000000000000001-2]") == NULL);
	CHECK_TEXT(hostlist_compress(&names), too_wide);
}

TEST(gres_lists_take_every_form_that_slurm_prints)
{
	struct gres_list list = { 0 };

	CHECK_TEXT(
	    gres_parse(
		"gpu:1g.5gb:14(S:0-11,36-47),gpu:(null):4(IDX:0,2),x:no_consume:1,disk:2K,gpu",
		&list),
	    NULL);
	CHECK_TEXT(
	    gres_format(&list), "gpu:1g.5gb:14(S:0-11,36-47),gpu:4,x:no_consume:1,disk:2048,gpu:1");
	CHECK_NUMBER(gres_sockets(&list, "gpu", "1g.5gb"), 24);
	CHECK_NUMBER(gres_sockets(&list, "gpu", NULL), 0);
	CHECK_TEXT(list.items[1].indexes, "0,2");
	CHECK_NUMBER(gres_count(&list, "gpu", NULL), 19);
	CHECK(gres_parse("gpu:a:b:c", &list) != NULL);
}

TEST(weights_of_memory_are_per_mebibyte)
{
	struct tres weights;

	CHECK_TEXT(weights_parse("CPU=1/8, Mem=12.5G,GRES/gpu:A100=6000", &weights), NULL);
	CHECK_NUMBER(tres_count(&weights, "mem"), 12.5 / 1024);
	CHECK_TEXT(weights_format(&weights), "cpu=0.125, mem=12.5G, gres/gpu:a100=6000");
	CHECK(weights_parse("cpu=0,05", &weights) != NULL &&
	    weights_parse("cpu=-1", &weights) != NULL);
	CHECK(weights_parse("gpu=1", &weights) != NULL);
}

static struct strings
with(struct strings list, const char *more)
{
	strings_add(&list, more);
	return list;
}

TEST(a_copy_that_is_pushed_to_leaves_its_original_alone)
{
	struct strings original = text_split("a", ","), copy = original;
	const char *borrowed[] = { "x", "untouched" };

	strings_add(&original, "b");
	strings_add(&copy, "c");
	copy.items[0] = "z";
	CHECK_TEXT(strings_join(&original, ""), "ab");
	CHECK_TEXT(strings_join(&copy, ""), "zc");

	const struct strings base = with(original, "1"), one = with(base, "2"),
			     other = with(base, "3");

	CHECK_TEXT(strings_join(&one, ""), "ab12");
	CHECK_TEXT(strings_join(&other, ""), "ab13");
	with((struct strings){ .items = borrowed, .count = 1 }, "y");
	CHECK_TEXT(borrowed[1], "untouched");
}
