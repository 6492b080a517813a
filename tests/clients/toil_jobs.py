"""Runs a Toil workflow of two jobs, in the dialect that Toil learns from pbsnodes --version."""

import os
import sys
from typing import Any

from toil.common import Toil
from toil.job import Job

SIZE = {"memory": "300M", "disk": "1M"}


def count_cpus(_job: Job) -> str:
    return os.environ["SLURM_CPUS_ON_NODE"]


def start_child(job: Job) -> Any:
    return job.addChildJobFn(count_cpus, cores=2, **SIZE).rv()


def main() -> int:
    options = Job.Runner.getDefaultOptions("./store")
    vars(options).update(
        batchSystem="torque",
        workDir=os.getcwd(),
        clean="always",
        retryCount=0,
        statePollingWait=1,
        disableCaching=True,
        disableProgress=True,
        logLevel="WARNING",
    )
    with Toil(options) as toil:
        cpus = toil.start(Job.wrapJobFn(start_child, cores=1, **SIZE))
    print(f"the second job had {cpus} CPUs")
    return int(cpus != "2")


if __name__ == "__main__":
    sys.exit(main())
