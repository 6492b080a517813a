#!/bin/bash
# It names no type of GPU, so it may be given the most expensive.
#SBATCH --job-name=train
#SBATCH --partition=standard
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=4
#SBATCH --mem=16G
#SBATCH --time=8:00:00

python train.py
