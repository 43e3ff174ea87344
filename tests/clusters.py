"""A real Dask scheduler and workers, as processes on loopback."""

import json
import os
import subprocess
import sys

from tests.processes import wait_for


class Cluster:
    def __init__(self, folder, environment=None, protocol="tcp"):
        self.folder = folder
        self.processes = []
        self.environment = {**(environment or os.environ)}
        self.flags = ["--host", "127.0.0.1", "--protocol", protocol, "--no-dashboard"]
        file = folder / "scheduler.json"
        web = ("--dashboard-address", "127.0.0.1:0")
        self.scheduler, _ = self._start("scheduler", "--port", "0", "--scheduler-file", file, *web)
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def _start(self, *arguments, **variables):
        """Run a `dask` command in a folder of its own. Return its process and its log's path."""
        home = self.folder / f"machine{len(self.processes)}"
        home.mkdir()
        with (home / "log").open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *self.flags],
                cwd=home,
                env={**self.environment, "DASK_TEMPORARY_DIRECTORY": str(home), **variables},
                stdout=log,
                stderr=log,
            )
        self.processes.append(process)
        return process, home / "log"

    def add_worker(self, **variables):
        flags = ("--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0")
        process, log = self._start("worker", self.address, *flags, **variables)
        wait_for(lambda: "Registered to" in log.read_text())
        return process

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()
