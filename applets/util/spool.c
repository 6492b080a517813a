#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "util/finding.h"
#include "util/spool.h"

#define BLOCK_SIZE ((size_t)2 << 20)

static int
open_file(void)
{
	const char *folder = getenv("TMPDIR");
	struct strbuf path = { 0 };

	strbuf_format(
	    &path, "%s/slurmbox.XXXXXX", folder != NULL && *folder != '\0' ? folder : "/tmp");
	const int file = mkostemp(path.text, O_CLOEXEC);

	if (file >= 0)
		unlink(path.text);
	strbuf_release(&path);
	return file;
}

/* A block is its length and then its bytes. A limit on file size is a failure, not our end. */
static bool
write_block(int file, struct strbuf *block)
{
	const struct iovec parts[] = { { &block->length, sizeof(block->length) },
		{ block->text, block->length } };
	void (*const usual)(int) = signal(SIGXFSZ, SIG_IGN);
	const ssize_t written = writev(file, parts, COUNT_OF(parts));

	signal(SIGXFSZ, usual);
	return written == (ssize_t)(sizeof(block->length) + block->length);
}

void
spool_settle(struct spool *spool)
{
	if (spool->tail.length < BLOCK_SIZE || spool->file_failed)
		return;
	if (spool->file == 0)
		spool->file = open_file();
	spool->file_failed = spool->file < 0 || !write_block(spool->file, &spool->tail);
	if (spool->file_failed)
		return;
	spool->blocks++;
	strbuf_truncate(&spool->tail, 0);
}

static void
read_exactly(int file, void *bytes, size_t length, off_t *offset)
{
	errno = EIO;
	if (pread(file, bytes, length, *offset) != (ssize_t)length)
		fail(STATUS_BAD_INPUT, "cannot read back a temporary file: %s", strerror(errno));
	*offset += (off_t)length;
}

void
spool_read(const struct spool *spool, spool_reader *reader, void *context)
{
	struct strbuf block = { 0 };
	off_t offset = 0;

	for (size_t i = 0; i < spool->blocks; i++) {
		size_t length;

		read_exactly(spool->file, &length, sizeof(length), &offset);
		strbuf_reserve(&block, length);
		read_exactly(spool->file, block.text, length, &offset);
		reader(context, block.text, length);
	}
	strbuf_release(&block);
	if (spool->tail.length > 0)
		reader(context, spool->tail.text, spool->tail.length);
}

void
spool_release(struct spool *spool)
{
	if (spool->file > 0)
		close(spool->file);
	strbuf_release(&spool->tail);
	*spool = (struct spool){ 0 };
}
