#!/bin/bash
# Ten cores for ten hours, in the default partition.
#SBATCH --job-name=comsol
#SBATCH --nodes=1
#SBATCH --ntasks=10
#SBATCH --mem-per-cpu=4G
#SBATCH --time=10:00:00

module load comsol
comsol batch -np "$SLURM_NTASKS" -inputfile model.mph -outputfile solved.mph
