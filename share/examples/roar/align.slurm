#!/bin/bash
# Job 4711 of sacct.txt, which used one of its cores and a tenth of its memory.
#SBATCH --job-name=align
#SBATCH --partition=standard
#SBATCH --cpus-per-task=16
#SBATCH --mem=128G
#SBATCH --time=2-00:00:00

./align reads.fastq
