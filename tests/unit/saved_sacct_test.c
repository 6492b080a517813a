/* The output of sacct as people save it, and the columns that stand in for others. */
#include "check.h"
#include "core/usage/run_cost.h"
#include "slurm/sacct/sacct.h"
#include "util/number.h"

struct reading {
	VECTOR(struct run);
	const char *error;
	uint64_t cut_short;
};

static void
keep_run(const struct run *run, void *reading)
{
	*PUSH((struct reading *)reading) = run_copy(run);
}

static struct reading
read_all(const char *text)
{
	struct reading reading = { 0 };
	struct sacct_reader reader = { .on_run = keep_run, .context = &reading };

	reading.error = sacct_read_text("saved", text, strlen(text), &reader);
	reading.cut_short = reader.rows.table.cut_short;
	return reading;
}

static struct run
read_last(const char *text)
{
	const struct reading reading = read_all(text);

	CHECK_TEXT(reading.error != NULL ? reading.error : "no error", "no error");
	return reading.count > 0 ? reading.items[reading.count - 1] : run_unknown();
}

static double
cost(const struct run *run)
{
	struct cluster cluster;

	cluster_init(&cluster);
	const struct pricing pricing = pricing_of(&cluster, false);
	const struct efficiency efficiency = efficiency_of(run);

	return cost_of(&pricing, run, &efficiency).amount;
}

TEST(the_aligned_table_is_cut_by_its_dashes)
{
	const struct run run =
	    read_last("  JobID           JobName      State    Elapsed   MaxRSS\n"
		      "  ------------ ---------- ---------- ---------- --------\n"
		      "  1234567        two word CANCELLED+ 10-00:00:00\n"
		      "  1234567.bat+      batch OUT_OF_ME+ 10-00:00:00       2G\n"
		      "  1234567.ext+     extern  COMPLETED 10-00:00:00\n");

	CHECK_TEXT(run.name, "two word");
	CHECK_TEXT(run.state, "CANCELLED");
	CHECK_NUMBER(run.elapsed_s, 864000);
	CHECK_NUMBER(run.usage.mem_mb, 2048);
	CHECK_TEXT(run.step_list.items[0].state, "OUT_OF_MEMORY");
	CHECK_TEXT(run.step_list.items[1].id, "extern");
}

TEST(a_value_that_was_cut_short_is_unknown)
{
	const struct reading reading = read_all("JobID    JobName  AllocTRES    Elapsed\n"
						"----- ---------- ---------- ----------\n"
						"1     a_long_na+ billing=4+   01:00:00\n");

	CHECK_TEXT(reading.items[0].name, "a_long_na+");
	CHECK(isnan(cost(&reading.items[0])));
	CHECK(reading.cut_short == (SACCT(NAME) | SACCT(ALLOCATED)));
}

TEST(a_step_whose_dot_was_cut_off_is_no_job)
{
	const struct reading reading = read_all("JobID           JobName  Partition\n"
						"------------ ---------- ----------\n"
						"12345678_100      sweep       main\n"
						"12345678_10+      batch\n"
						"12345678_10+     solver\n"
						"12345678_10+      sweep       main\n"
						"12345678_10+      batch\n");

	CHECK_NUMBER(reading.count, 2);
	CHECK_TEXT(reading.items[0].step_list.items[0].id, "batch");
	CHECK_TEXT(reading.items[0].step_list.items[1].id, "0");
	CHECK_NUMBER(reading.items[1].step_list.count, 1);
	CHECK_TEXT(read_all("JobID\n------------\n12345678_100\n12345678_10+\n").error,
	    "saved:4: its ids are cut too short to tell steps from jobs; save it with sacct -P");
}

TEST(prompts_and_indentation_are_passed_over)
{
	CHECK_TEXT(read_last("$ sacct -P\nJobID|JobName\n1|a\nme@login:~$ \n").name, "a");
	CHECK_TEXT(read_last("JobName|JobID|State\na|1|FAILED\n[me ~]$ sacct | less\n").name, "a");
	CHECK_TEXT(read_last("```\nJobID|State\n\t1|FAILED\n```\nThanks\n").state, "FAILED");
	CHECK_TEXT(read_last("  JobName|JobID\n   a|1\n").name, " a");
	CHECK_NUMBER(
	    read_all("JobID|State\n1|FAILED\n12:00 me> sacct\nJobID\n-----\n2\n$ exit\n").count, 2);
}

TEST(other_lines_among_the_rows_are_an_error)
{
	CHECK_TEXT(read_all("JobID|State\n1|FAILED\n...\n2|FAILED\n").error,
	    "saved:3: '...' is not a row of sacct's");
	CHECK_TEXT(read_all("JobID|State\nsacct: error: no answer\n").error,
	    "saved:2: sacct did not finish: sacct: error: no answer");
	CHECK(read_all("JobID|State\n1|FAILED\n1.ba").error != NULL);
}

TEST(another_output_is_refused_by_its_name)
{
	static const char *const outputs[][2] = { { "{\n \"jobs\": []\n}\n", "JSON" },
		{ "$ squeue\n JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n",
		    "squeue" },
		{ "JOBID|NAME|ST|TIME\n1|a|R|0:01\n", "squeue" },
		{ "JobId=1 JobName=a\n", "scontrol show job" },
		{ "NodeName=a CPUTot=1\n", "gpu_avail --from" }, { "Job ID: 1\n", "seff" } };

	for (size_t i = 0; i < COUNT_OF(outputs); i++) {
		const char *error = read_all(outputs[i][0]).error;

		CHECK(strstr(error, outputs[i][1]) != NULL && strstr(error, "sacct -P") != NULL);
	}
}

TEST(other_columns_tell_the_same)
{
	CHECK_NUMBER(
	    read_last("JobID|UserCPU|SystemCPU\n1|01:00:00|00:30.5\n").usage.cpu_s, 3630.5);
	CHECK(isnan(read_last("JobID|UserCPU\n1|01:00:00\n").usage.cpu_s));
	CHECK_NUMBER(read_last("JobID|ElapsedRaw|CPUTimeRAW\n1|10|60\n").cpus, 6);
	CHECK_NUMBER(read_last("JobID|NCPUS|CPUTime\n1|4|01:00:00\n").elapsed_s, 900);
	CHECK_NUMBER(read_last("JobID|Start|End|Suspended\n1|1000|1600|00:01:00\n").elapsed_s, 540);
	CHECK_NUMBER(read_last("JobID|NodeList\n1|a[1-3],b\n").nodes, 4);
	CHECK_NUMBER(read_last("JobID|ReqTRES\n1|cpu=1,mem=2G\n1.batch|\n").mem_mb, 2048);
	CHECK_NUMBER(read_last("JobID|AllocGRES\n1|gpu:2\n").gpus, 2);
	CHECK_NUMBER(read_last("JobID|NTasks|AveRSS\n1||\n1.0|4|1G\n").usage.mem_mb, 4096);
	CHECK_NUMBER(read_last("JobID|TRESUsageInMax\n1|\n1.batch|mem=3G\n").usage.mem_mb, 3072);
}

TEST(what_a_job_did_not_hold_is_not_a_size)
{
	CHECK(isnan(read_last("JobID|State|ReqMem\n1|CANCELLED|8G\n").mem_mb));
	CHECK(read_last("JobID|ReqMem|AllocTRES\n1|8G|billing=1,cpu=1,node=1\n").holds_no_memory);
	CHECK(read_last("JobID|Elapsed|NNodes|ReqMem\n1|01:00|2|2M\n").holds_no_memory);
	CHECK_NUMBER(read_last("JobID|AllocTRES|SubmitLine\n1|cpu=1|sbatch -G 1 a\n").gpus, UNSET);
	CHECK_NUMBER(read_last("JobID|AllocTRES|SubmitLine\n1|cpu=1|sbatch gpu.sh\n").gpus, 0);
}

TEST(the_bill_has_the_time_suspended_and_may_be_nothing)
{
	const struct run told = read_last("JobID|Elapsed|Suspended|AllocTRES\n"
					  "1|00:01:00|00:02:00|billing=10\n");
	const struct run implied = read_last("JobID|Start|End|Elapsed|AllocTRES\n"
					     "1|1000|1180|00:01:00|billing=10\n");
	const struct run unbilled =
	    read_last("JobID|Elapsed|AllocTRES\n1|01:00|cpu=4,mem=1G,node=1\n");

	CHECK_NUMBER(cost(&told), 30);
	CHECK_NUMBER(cost(&implied), 30);
	CHECK_NUMBER(cost(&unbilled), 0);
}

TEST(the_run_after_a_resize_begins_at_the_resize)
{
	static const char *const outputs[] = {
		"JobID|State|Submit|Start|Elapsed\n1|COMPLETED|1060|1000|00:05:00\n",
		"JobID|State|Start|Elapsed\n1|RESIZING|1000|00:01:00\n2|FAILED|1|\n1|FAILED|1000|"
		"00:05:00\n",
		"JobID|State|End|Elapsed\n1|RESIZING|1060|00:01:00\n1|FAILED|1300|00:05:00\n",
		"JobID|State|Submit|Start|Elapsed\n1|RESIZING|9|1000|00:01:00\n1|FAILED|1060|1060|"
		"00:04:00\n",
		"JobID|State|Elapsed\n1|RESIZING|00:09:00\n1|FAILED|00:04:00\n",
	};

	for (size_t i = 0; i < COUNT_OF(outputs); i++) {
		CHECK_NUMBER(read_last(outputs[i]).elapsed_s, 240);
		CHECK(read_last(outputs[i]).resized);
	}
	CHECK_NUMBER(
	    read_last("JobID|State|Elapsed\n1|RESIZING|00:01:00\n1|FAILED|00:05:00\n").elapsed_s,
	    UNSET);
}

TEST(an_id_that_came_round_again_is_another_job)
{
	const struct reading runs = read_all("JobID|User|State|Submit|End\n1|a|REQUEUED|1000|2000\n"
					     "1|a|FAILED|2000|3000\n1|a|FAILED|9000000|9000100\n"
					     "1|b|FAILED|9000100|9000200\n");

	CHECK(!run_is_other_job(&runs.items[0], &runs.items[1]));
	CHECK(run_is_other_job(&runs.items[1], &runs.items[2]));
	CHECK(run_is_other_job(&runs.items[2], &runs.items[3]));
}
