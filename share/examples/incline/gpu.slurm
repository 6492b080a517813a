#!/bin/bash
# One GPU, but the job pays for the whole node.
#SBATCH --job-name=train
#SBATCH --partition=gpu
#SBATCH --gres=gpu:1
#SBATCH --time=2-0

python train.py
