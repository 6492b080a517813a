#!/bin/bash
# Two compute nodes and a high-memory one, each charged to its own pool.
#SBATCH --job-name=coupled
#SBATCH --partition=hetero
#SBATCH --nodes=3
#SBATCH --constraint="[compute*2&hm*1]"
#SBATCH --time=5:00:00

srun ./coupled-model
