/* Tells which command printed a saved output, for when it was given to the wrong reader. */
#ifndef SLURM_CLIENT_SAVED_OUTPUT_H
#define SLURM_CLIENT_SAVED_OUTPUT_H

enum saved_output { OUTPUT_OF_SACCT, OUTPUT_OF_NODES, OUTPUT_OF_ASSOC_MGR, OUTPUT_OF_OTHER };

/*
 * If the line is one by which another output than the wanted one is known: what that is, and the
 * command whose output to save instead. Else NULL.
 */
const char *saved_output_refusal(const char *line, enum saved_output wanted);

#endif
