#!/bin/bash
# One core, but the memory of four: the memory sets the price.
#SBATCH --job-name=assemble
#SBATCH --partition=standard
#SBATCH --ntasks=1
#SBATCH --mem=32G
#SBATCH --time=24:00:00

./assemble reads.fastq
