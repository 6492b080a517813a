#!/bin/bash
# It names no time, so it gets two hours.
#SBATCH --job-name=dynamics
#SBATCH --partition=gpu
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=8
#SBATCH --gres=gpu:2

srun ./dynamics
