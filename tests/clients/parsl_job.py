"""parsl_job.py pro|torque: runs a job through Parsl's provider, and follows it to its end."""

import sys
import time
from pathlib import Path

from parsl.launchers import SimpleLauncher
from parsl.providers import PBSProProvider, TorqueProvider

PATIENCE_SECONDS = 60


def main(dialect: str) -> int:
    kind = {"pro": PBSProProvider, "torque": TorqueProvider}[dialect]
    provider = kind(queue="standard", walltime="00:02:00", launcher=SimpleLauncher())
    provider.script_dir = str(Path.cwd())
    go, ran = Path.cwd() / "go", Path.cwd() / "ran"
    job = provider.submit(f"until [ -e {go} ]; do sleep 0.1; done; echo $PBS_JOBID >{ran}", 1)
    seen: list[str] = []
    deadline = time.monotonic() + PATIENCE_SECONDS
    while job and time.monotonic() < deadline and "COMPLETED" not in seen:
        state = provider.status([job])[0].state.name
        if state not in seen:
            seen.append(state)
        if state == "RUNNING":
            go.touch()
        time.sleep(0.5)
    own_id = ran.read_text().strip() if ran.exists() else None
    print(f"job {job}: {' '.join(seen)}; PBS_JOBID {own_id}")
    return 0 if seen[-2:] == ["RUNNING", "COMPLETED"] and own_id == job else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
