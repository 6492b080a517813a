"""Sums 0..99 on two dask workers that qsub starts and qdel ends, and finds their logs."""

import glob
import os
import sys
import threading

from dask_jobqueue import PBSCluster
from distributed import Client

LOOPBACK = "127.0.0.1"
# dask opens this port even with the dashboard off.
HTTP = f"{LOOPBACK}:0"
PATIENCE_SECONDS = 60


def sum_on_workers() -> int:
    with PBSCluster(
        n_workers=2,
        queue="standard",
        cores=1,
        memory="1GB",
        walltime="00:02:00",
        death_timeout=15,
        nanny=False,
        log_directory=os.path.abspath("logs"),
        scheduler_options={"host": LOOPBACK, "dashboard": False, "dashboard_address": HTTP},
        worker_extra_args=["--host", LOOPBACK, "--no-dashboard", "--dashboard-address", HTTP],
    ) as cluster, Client(cluster) as client:
        client.wait_for_workers(2, timeout=PATIENCE_SECONDS)
        return int(client.submit(sum, client.map(abs, range(100))).result(timeout=PATIENCE_SECONDS))


def main() -> int:
    watchdog = threading.Timer(2 * PATIENCE_SECONDS, os._exit, [1])
    watchdog.daemon = True
    watchdog.start()
    total = sum_on_workers()
    logs = glob.glob("logs/*")
    print(f"sum {total}, {len(logs)} logs")
    return 0 if total == 4950 and len(logs) >= 2 else 1


if __name__ == "__main__":
    sys.exit(main())
