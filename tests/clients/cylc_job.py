"""Submits, polls and kills a job with Cylc's job runner, and polls it while the controller is down.

Cylc takes a job that qstat does not list for lost, unless qstat says that it cannot reach the server.
This stops the slurmctld of the lab in SLURM_CONF, and starts it again.
"""

import contextlib
import io
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from cylc.flow.job_runner_mgr import JobRunnerManager

PATIENCE_SECONDS = 60
JOB = "1/task/01"
LOGS = Path.cwd() / "log/job"
MANAGER = JobRunnerManager(env=[], path=[])


def summary_of(action: Callable[[str, list[str]], None]) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as output:
        action(str(LOGS), [JOB])
    return next(line for line in output.getvalue().splitlines() if line.startswith(MANAGER.OUT_PREFIX_SUMMARY))


def is_lost() -> bool:
    return bool(json.loads(summary_of(MANAGER.jobs_poll).split("|", 2)[2])["job_runner_exit_polled"])


def comes_true(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (is_met := condition()) and time.monotonic() < deadline:
        time.sleep(0.3)
    return is_met


def controller_answers() -> bool:
    return "is UP" in subprocess.run(["scontrol", "ping"], capture_output=True, text=True).stdout


@contextlib.contextmanager
def outage() -> Iterator[None]:
    pid_file = Path(os.environ["SLURM_CONF"]).parent / "run/slurmctld.pid"
    os.kill(int(pid_file.read_text()), signal.SIGTERM)
    assert comes_true(lambda: not pid_file.exists())
    try:
        yield
    finally:
        subprocess.run(["slurmctld"], check=True)
        comes_true(controller_answers)


def main() -> int:
    log = LOGS / JOB / "job.out"
    log.parent.mkdir(parents=True)
    log.with_name("job").write_text(
        f"#!/bin/bash\n# Job runner: pbs\n#PBS -j oe\n#PBS -o {log}\necho started\nsleep 300\n"
    )
    summary_of(MANAGER.jobs_submit)
    results = {"starts": comes_true(lambda: log.exists() and "started" in log.read_text())}
    results["is listed"] = not is_lost()
    with outage():
        results["outlives an outage"] = not is_lost()
    results["is killed"] = summary_of(MANAGER.jobs_kill).endswith("|0")
    results["is gone"] = comes_true(is_lost)
    print(", ".join(f"{step}: {'yes' if is_met else 'NO'}" for step, is_met in results.items()))
    return int(not all(results.values()))


if __name__ == "__main__":
    sys.exit(main())
