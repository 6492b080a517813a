/* Rows in the fixed layouts of PBS's tables. */
#ifndef PBS_LAYOUT_ROW_H
#define PBS_LAYOUT_ROW_H

#include <stddef.h>

/*
 * The cells with a space between them, and no newline. A negative width aligns to the left, and a
 * NULL cell is "--". A cell is never cut; other people's text goes through row_word first.
 */
const char *row_format(const int *widths, const char *const *cells, size_t count);
/* The text as one word that is safe on a terminal, since callers count the words of a row. */
const char *row_word(const char *);
/* Text that is safe already, cut to the width. The mark stands where the end was cut off. */
const char *row_cut(const char *, int width, const char *mark);
/* Likewise, but keeps the end, after "...". */
const char *row_cut_front(const char *, int width);

#endif
