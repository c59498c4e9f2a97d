#!/usr/bin/env bash
# Runs a Transom program under Slurm. Options to sbatch override the lines below:
#
#     TRANSOM=/path/to/transom sbatch --nodes=4 transom.sbatch stencil --size 8000
#
#SBATCH --job-name=transom
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --time=00:10:00
set -euo pipefail

# Nodes that share a home directory need neither of these variables. With them, nodes that do not work too.
TRANSOM_COORDINATOR=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p):$((20000 + SLURM_JOB_ID % 10000))
TRANSOM_SECRET=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')
export TRANSOM_COORDINATOR TRANSOM_SECRET

srun --kill-on-bad-exit "${TRANSOM:-./transom}" exec "$@"
