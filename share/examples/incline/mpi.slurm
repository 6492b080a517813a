#!/bin/bash
# 2000 tasks fill eight nodes of 256 threads.
#SBATCH --job-name=solver
#SBATCH --partition=compute
#SBATCH --ntasks=2000
#SBATCH --time=4:00:00

srun ./solver
