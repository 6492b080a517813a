"""Runs three jobs through ERT's OpenPBS driver: one ends well, one fails, and one is killed."""

import asyncio
import importlib.util
import sys
import types
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 90
KILLED = 2


def skip_initialisers() -> None:
    """The driver needs only pydantic, but its packages would load all of ERT."""
    spec = importlib.util.find_spec("ert")
    if spec is None or spec.submodule_search_locations is None:
        sys.exit("put ERT on PYTHONPATH, such as the src folder of its source")
    folder = Path(next(iter(spec.submodule_search_locations)))
    for name, path in ("ert", folder), ("ert.scheduler", folder / "scheduler"):
        sys.modules[name] = types.ModuleType(name)
        sys.modules[name].__path__ = [str(path)]


async def follow(driver: Any, statuses: dict[int, int]) -> None:
    from ert.scheduler.event import FinishedEvent, StartedEvent

    while len(statuses) < 3:
        event = await driver.event_queue.get()
        if isinstance(event, StartedEvent) and event.iens == KILLED:
            await driver.kill([KILLED])
        elif isinstance(event, FinishedEvent):
            statuses[event.iens] = event.returncode


async def main() -> int:
    from ert.scheduler.openpbs_driver import OpenPBSDriver

    driver = OpenPBSDriver(queue_name="standard", poll_period=0.2, max_runtime=120)
    statuses: dict[int, int] = {}
    await driver.submit(0, "sh", "-c", "echo $SLURM_CPUS_ON_NODE >cpus", num_cpu=2, realization_memory=2**28)
    await driver.submit(1, "sh", "-c", "exit 3")
    await driver.submit(KILLED, "sleep", "120")
    poller = asyncio.create_task(driver.poll())
    follower = asyncio.create_task(follow(driver, statuses))
    await asyncio.wait([poller, follower], timeout=PATIENCE_SECONDS, return_when=asyncio.FIRST_COMPLETED)
    if poller.done():
        poller.result()
    print(f"exit statuses {statuses}")
    return int(statuses != {0: 0, 1: 3, KILLED: 271} or Path("cpus").read_text() != "2\n")


if __name__ == "__main__":
    skip_initialisers()
    sys.exit(asyncio.run(main()))
