#!/bin/bash
# Twenty small runs, each on a seventh of a GPU.
#SBATCH --job-name=sweep
#SBATCH --array=1-20
#SBATCH --gres=gpu:1g.5gb:1
#SBATCH --time=7:00:00

python train.py --seed "$SLURM_ARRAY_TASK_ID"
