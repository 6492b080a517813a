#include <bsd/stdlib.h>
#include <ctype.h>
#include <endian.h>
#include <string.h>
#include <strings.h>

#include "slurm/jobs/sacct_rows.h"
#include "util/lines.h"
#include "util/text.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define FREE_TEXT_COLUMNS \
	"JobName,WorkDir,Constraints,Comment,AdminComment,SystemComment,SubmitLine,Extra," \
	"StdIn,StdOut,StdErr,Container,WCKey,Licenses"
/* Room for a pasted prompt, or for warnings that were saved with the output. */
#define LINES_BEFORE_HEADER 20
#define MOST_SHARED_SPARES 32
#define BLOCK_BYTES 64

static const char *const field_names[SACCT_FIELD_COUNT] = {
	[SACCT_ID] = "JobID",
	[SACCT_RAW_ID] = "JobIDRaw",
	[SACCT_NAME] = "JobName",
	[SACCT_USER] = "User",
	[SACCT_UID] = "UID",
	[SACCT_GROUP] = "Group",
	[SACCT_ACCOUNT] = "Account",
	[SACCT_CLUSTER] = "Cluster",
	[SACCT_PARTITION] = "Partition",
	[SACCT_QOS] = "QOS",
	[SACCT_STATE] = "State",
	[SACCT_EXIT_CODE] = "ExitCode",
	[SACCT_SUBMIT] = "Submit",
	[SACCT_START] = "Start",
	[SACCT_END] = "End",
	[SACCT_ELAPSED] = "Elapsed",
	[SACCT_LIMIT] = "Timelimit",
	[SACCT_CPUS] = "AllocCPUS",
	[SACCT_REQUESTED_CPUS] = "ReqCPUS",
	[SACCT_NODES] = "NNodes",
	[SACCT_TASKS] = "NTasks",
	[SACCT_NODE_LIST] = "NodeList",
	[SACCT_ALLOCATED] = "AllocTRES",
	[SACCT_REQUESTED_MEM] = "ReqMem",
	[SACCT_CPU_TIME] = "TotalCPU",
	[SACCT_MAX_RSS] = "MaxRSS",
	[SACCT_USAGE] = "TRESUsageInTot",
	[SACCT_ENERGY] = "ConsumedEnergyRaw",
	[SACCT_WORK_DIRECTORY] = "WorkDir",
	[SACCT_SUSPENDED] = "Suspended",
	[SACCT_SUBMIT_LINE] = "SubmitLine",
	[SACCT_LOG_OUT] = "StdOut",
	[SACCT_LOG_ERROR] = "StdErr",
	[SACCT_ELAPSED_RAW] = "ElapsedRaw",
	[SACCT_LIMIT_RAW] = "TimelimitRaw",
	[SACCT_NCPUS] = "NCPUS",
	[SACCT_ALLOCATED_NODES] = "AllocNodes",
	[SACCT_ENERGY_ROUNDED] = "ConsumedEnergy",
};

const char *
sacct_field_name(enum sacct_field field)
{
	return field_names[field];
}

/* A bit for each of the 64 bytes that is the wanted one, worked out eight at a time. */
static uint64_t
mark_bytes(const char *bytes, char wanted)
{
	const uint64_t ones = UINT64_C(0x0101010101010101), low_bits = ones * 0x7f;
	const uint64_t gatherer = UINT64_C(0x0002040810204081); /* takes top bits to the top byte */
	uint64_t marks = 0, word;

#pragma GCC unroll 8
	for (size_t at = 0; at < BLOCK_BYTES; at += sizeof(word)) {
		memcpy(&word, bytes + at, sizeof(word));
		word = le64toh(word) ^ ones * (unsigned char)wanted;
		const uint64_t top_of_zeros = ~(((word & low_bits) + low_bits) | word | low_bits);

		marks |= top_of_zeros * gatherer >> 56 << at;
	}
	return marks;
}

/* Fields are too short for memchr to pay, and a long report spends much of its time here. */
static size_t
find_bytes(const char *text, size_t length, char wanted, uint32_t *offsets)
{
	size_t found = 0;

	for (size_t at = 0; at < length; at += BLOCK_BYTES) {
		char padded[BLOCK_BYTES] = { 0 };
		const char *block =
		    length - at >= BLOCK_BYTES ? text + at : memcpy(padded, text + at, length - at);

		for (uint64_t marks = mark_bytes(block, wanted); marks != 0; marks &= marks - 1)
			offsets[found++] = (uint32_t)at + (uint32_t)__builtin_ctzll(marks);
	}
	return found;
}

/* Notes where the delimiters are, and returns how many. */
static size_t
find_delimiters(struct sacct_rows *rows, const char *text, size_t length)
{
	size_t count = 0;

	if (length >= rows->cut_capacity) {
		rows->cut_capacity = 2 * length + 1;
		if ((rows->cuts = reallocarray(
			 rows->cuts, rows->cut_capacity, sizeof(*rows->cuts))) == NULL)
			out_of_memory();
	}
	uint32_t *cuts = rows->cuts;
	const size_t found = find_bytes(text, length, rows->delimiter[0], cuts);

	if (rows->delimiter_length == 1)
		return found;
	for (size_t i = 0, free_from = 0; i < found; i++) {
		if (cuts[i] >= free_from &&
		    strncmp(text + cuts[i], rows->delimiter, rows->delimiter_length) == 0) {
			free_from = cuts[i] + rows->delimiter_length;
			cuts[count++] = cuts[i];
		}
	}
	return count;
}

static size_t
delimiters_in_a_row(const struct sacct_rows *rows)
{
	return rows->column_count - !rows->closed;
}

static void
add_column(struct sacct_rows *rows, const char *name)
{
	enum sacct_field field = 0;

	while (field < SACCT_FIELD_COUNT && !text_equal_nocase(name, field_names[field]))
		field++;
	if (field < SACCT_FIELD_COUNT)
		rows->has[field] = true;
	rows->free_text[rows->column_count] = text_list_has(FREE_TEXT_COLUMNS, name);
	rows->fields[rows->column_count++] = field;
}

/* The delimiter is whatever follows the first name, so that --delimiter may have been anything. */
static const char *
read_header(struct sacct_rows *rows, const char *line)
{
	char *name = text_trim(line), *end = name + strspn(name, LETTERS);
	const size_t length = strcspn(end, LETTERS);

	if (strcasestr(name, "JobID") == NULL)
		return "it has no header with a JobID column; save it with sacct -P, without -n";
	if (end == name || length == 0 || *end == ' ')
		return "its columns are not parted by '|'; save it with sacct -P";
	rows->delimiter = text_copy_bytes(end, length);
	rows->delimiter_length = length;
	rows->column_count = 0;
	rows->row = (struct sacct_row){ 0 };
	memset(rows->has, 0, sizeof(rows->has));
	for (; name != NULL && *name != '\0'; name = end != NULL ? end + length : NULL) {
		if (rows->column_count == SACCT_COLUMN_LIMIT)
			return text_format("it has more than %d columns", SACCT_COLUMN_LIMIT);
		if ((end = strstr(name, rows->delimiter)) != NULL)
			*end = '\0';
		add_column(rows, name);
	}
	rows->closed = name != NULL;
	return rows->has[SACCT_ID] || rows->has[SACCT_RAW_ID] ? NULL : "it has no JobID column";
}

static void
look_for_header(struct sacct_rows *rows, const char *line)
{
	const char *fault = read_header(rows, line);

	if (fault == NULL)
		return;
	rows->delimiter = NULL;
	if (rows->why_no_header == NULL || strcasestr(line, "JobID") != NULL)
		rows->why_no_header = fault;
	if (rows->lines_read > LINES_BEFORE_HEADER)
		rows->error = rows->why_no_header;
}

/* Outputs that were joined with cat have a header each. */
static bool
is_another_header(const struct sacct_rows *rows, const char *line)
{
	if (*line >= '0' && *line <= '9')
		return false;
	const char *rest = text_after(line, UTF8_BOM);

	for (line = rest != NULL ? rest : line; *line != '\0'; line++)
		if (!isalpha((unsigned char)*line) && strchr(rows->delimiter, *line) == NULL)
			return false;
	return true;
}

static bool
can_begin(enum sacct_field field, char first)
{
	switch (field) {
	case SACCT_ID:
	case SACCT_RAW_ID:
	case SACCT_EXIT_CODE:
	case SACCT_ELAPSED:
	case SACCT_CPUS:
	case SACCT_NCPUS:
	case SACCT_NODES:
	case SACCT_CPU_TIME:
		return isdigit((unsigned char)first);
	case SACCT_STATE:
		return isupper((unsigned char)first);
	default:
		return true;
	}
}

/* Which texts hold the delimiters that a row has too many. A name is in SubmitLine too. */
struct spares {
	size_t columns[2], counts[2];
};

/* The offset of the delimiter that ends a column. */
static size_t
end_of(const struct sacct_rows *rows, size_t column, const struct spares *spares)
{
	return rows->cuts[column + (column >= spares->columns[0] ? spares->counts[0] : 0) +
	    (column >= spares->columns[1] ? spares->counts[1] : 0)];
}

static size_t
start_of(const struct sacct_rows *rows, size_t column, const struct spares *spares)
{
	return column == 0 ? 0 : end_of(rows, column - 1, spares) + rows->delimiter_length;
}

/* Whether the columns then look right. */
static bool
fits(const struct sacct_rows *rows, const char *text, const struct spares *spares)
{
	for (size_t column = 0; column < rows->column_count; column++)
		if (!can_begin(rows->fields[column], text[start_of(rows, column, spares)]))
			return false;
	return true;
}

/* Tries them all in one text first, and then shared between two. */
static bool
place_spares(const struct sacct_rows *rows, const char *text, size_t count, struct spares *spares)
{
	for (size_t moved = 0; moved < count && moved <= MOST_SHARED_SPARES; moved++) {
		for (size_t one = 0; one < rows->column_count; one++) {
			const size_t last = moved == 0 ? one : rows->column_count - 1;

			for (size_t other = one; rows->free_text[one] && other <= last; other++) {
				*spares =
				    (struct spares){ { one, other }, { count - moved, moved } };
				if (rows->free_text[other] && fits(rows, text, spares))
					return true;
			}
		}
	}
	return false;
}

static const char *
wrong_count(const struct sacct_rows *rows, size_t delimiters)
{
	const size_t count = delimiters + !rows->closed;

	return text_format("this row has %zu field%s, but the header has %zu%s", count,
	    text_plural((double)count), rows->column_count,
	    count < rows->column_count ? "; was it cut short?" : "");
}

/* Leaves only the delimiters that end columns. False if the others fit in no text. */
static bool
drop_spares(struct sacct_rows *rows, const char *text, size_t count)
{
	struct spares spares;

	if (!place_spares(rows, text, count, &spares))
		return false;
	for (size_t column = 0; column < delimiters_in_a_row(rows); column++)
		rows->cuts[column] = (uint32_t)end_of(rows, column, &spares);
	return true;
}

/* The text is the one whose delimiters were found last. */
static const char *
hand_on(struct sacct_rows *rows, char *text, size_t length, size_t delimiters)
{
	const size_t wanted = delimiters_in_a_row(rows), gap = rows->delimiter_length,
		     columns = rows->column_count;
	struct sacct_row *row = &rows->row;
	uint32_t *cuts = rows->cuts;

	if (delimiters < wanted ||
	    (delimiters > wanted && !drop_spares(rows, text, delimiters - wanted)))
		return wrong_count(rows, delimiters);
	cuts[wanted] = (uint32_t)length;
	row->text = text;
	row->length = length;
	for (size_t column = 0, start = 0; column < columns; column++) {
		const size_t end = cuts[column];

		text[end] = '\0';
		row->fields[rows->fields[column]] = end > start ? text + start : NULL;
		start = end + gap;
	}
	return rows->handler(row, rows->context);
}

void
sacct_row_keep(struct sacct_row *row)
{
	const char *copy = text_copy_bytes(row->text, row->length);

	for (size_t i = 0; i < SACCT_FIELD_COUNT; i++)
		if (row->fields[i] != NULL)
			row->fields[i] = copy + (row->fields[i] - row->text);
	row->text = copy;
}

static void
flush(struct sacct_rows *rows)
{
	if (rows->pending.length > 0 && rows->error == NULL)
		rows->error = hand_on(rows, rows->pending.text, rows->pending.length,
		    find_delimiters(rows, rows->pending.text, rows->pending.length));
	rows->pending.length = 0;
	rows->pending_delimiters = 0;
}

/* Whether a line that ends after so many delimiters can have ended in free text. */
static bool
may_go_on(const struct sacct_rows *rows, size_t delimiters)
{
	if (delimiters >= delimiters_in_a_row(rows))
		return !rows->closed && rows->free_text[rows->column_count - 1];
	for (size_t column = 0; column <= delimiters; column++)
		if (rows->free_text[column])
			return true;
	return false;
}

static void
take_line(struct sacct_rows *rows, char *line, size_t length)
{
	const size_t delimiters = find_delimiters(rows, line, length);

	if (rows->pending.length == 0) {
		rows->line = rows->lines_read;
		if (!may_go_on(rows, delimiters)) {
			rows->error = hand_on(rows, line, length, delimiters);
			return;
		}
	}
	strbuf_separate(&rows->pending, "\n");
	strbuf_add_bytes(&rows->pending, line, length);
	rows->pending_delimiters += delimiters;
	if (rows->pending.length > (size_t)LINE_LIMIT_MIB << 20)
		rows->error =
		    text_format("a row is longer than the limit of %d MiB", LINE_LIMIT_MIB);
	else if (!may_go_on(rows, rows->pending_delimiters))
		flush(rows);
}

/* A line that has all the fields of a row is one, unless it completes a row by its first field. */
static bool
ends_pending(struct sacct_rows *rows, const char *line, size_t length)
{
	const size_t wanted = delimiters_in_a_row(rows),
		     found = find_delimiters(rows, line, length);

	if (rows->pending_delimiters >= wanted)
		return found > 0;
	return rows->pending_delimiters > 0 && found >= wanted &&
	    fits(rows, line, &(struct spares){ 0 });
}

static bool
is_blank(const char *line)
{
	while (*line == ' ' || *line == '\t')
		line++;
	return *line == '\0';
}

void
sacct_rows_line(char *line, size_t length, void *context)
{
	struct sacct_rows *rows = context;

	rows->lines_read++;
	if (rows->pending.length > 0 && ends_pending(rows, line, length))
		flush(rows);
	const bool inside_row =
	    rows->pending.length > 0 && rows->pending_delimiters < delimiters_in_a_row(rows);

	if (rows->error != NULL || (!inside_row && is_blank(line)))
		return;
	if (rows->delimiter == NULL)
		look_for_header(rows, line);
	else if (rows->pending.length == 0 && is_another_header(rows, line) &&
	    strcasestr(line, "JobID") != NULL)
		rows->error = read_header(rows, line + strcspn(line, LETTERS));
	else
		take_line(rows, line, length);
}

void
sacct_rows_finish(struct sacct_rows *rows)
{
	flush(rows);
	strbuf_release(&rows->pending);
	free(rows->cuts);
	rows->cuts = NULL;
	rows->cut_capacity = 0;
	if (rows->delimiter == NULL && rows->error == NULL)
		rows->error = rows->why_no_header;
}
