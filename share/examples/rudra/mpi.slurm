#!/bin/bash
# Sixteen nodes may run for two days at most.
#SBATCH --job-name=weather
#SBATCH --partition=standard
#SBATCH --nodes=16
#SBATCH --ntasks-per-node=48
#SBATCH --time=2-0

srun ./weather-model
