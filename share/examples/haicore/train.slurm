#!/bin/bash
# All four GPUs of a node.
#SBATCH --job-name=train
#SBATCH --partition=normal
#SBATCH --gres=gpu:full:4
#SBATCH --constraint=LSDF
#SBATCH --time=12:00:00

python train.py
