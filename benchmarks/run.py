"""Time every command and its Python call, with peak memory, and print a Markdown table.

Each run is a new process. A command's time is the whole process; a call's leaves out importing
its function. Needs Linux or macOS.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from inputs import INPUTS
from jobs import AT_SCALE, PEERS, USUAL, Job

TIMED = "import time\n{}\nstart = time.perf_counter()\n{}\nprint(time.perf_counter() - start)"
YARDSTICK = TIMED.format(
    "import numpy as np; rng, buffer = np.random.default_rng(0), np.empty(10**6, np.float32)",
    "for _ in range(185): rng.random(out=buffer, dtype=np.float32)",
)
HERE = Path(__file__).resolve().parent
BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def run(arguments: list[str]) -> tuple[float, int, str]:
    """Wall seconds, peak bytes and output."""
    start = time.perf_counter()
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {shlex.join(arguments)}")
    return time.perf_counter() - start, usage.ru_maxrss * BYTES_PER_RSS_UNIT, output


def self_timed(arguments: list[str], repeats: int) -> tuple[float, int]:
    runs = [run(arguments) for _ in range(repeats)]
    return statistics.median(float(output) for *_, output in runs), max(peak for _, peak, _ in runs)


def prepare(command: str) -> None:
    """Write the inputs in a process of their own, so that no job inherits its peak memory."""
    for name in INPUTS:
        if name in command and not Path(name).exists():
            run([sys.executable, str(HERE / "inputs.py"), name])


def row(job: Job, crowd: str, repeats: int, with_call: bool) -> list[str]:
    command = job.command.replace("CROWD", shlex.quote(crowd))
    prepare(command)
    runs = [run([sys.executable, "-m", "crowdpop", *shlex.split(command)]) for _ in range(repeats)]
    seconds, peak = statistics.median(r[0] for r in runs), max(r[1] for r in runs)
    cells = [job.name, f"{seconds:.2f}", f"{peak / 1e6:,.0f}"]
    if not (job.call and with_call):
        return [*cells, "", ""]
    call = f"crowdpop.{job.call}".replace("'CROWD'", repr(crowd))
    code = TIMED.format(f"import crowdpop; {call.partition('(')[0]}", call)
    seconds, peak = self_timed([sys.executable, "-c", code], repeats)
    return [*cells, f"{seconds:.2f}", f"{peak / 1e6:,.0f}"]


def show(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cm100k", type=os.path.abspath, help="else a simulated crowd of its size")
    parser.add_argument("--rectools", type=os.path.abspath, help="a Python that has RecTools")
    parser.add_argument("--scale", action="store_true", help="the 10M and 100M jobs, once each")
    parser.add_argument("--only", default="", help="jobs whose name has this in it")
    parser.add_argument("--repeats", type=int, default=3, help="the median of how many runs")
    options = parser.parse_args()
    os.environ.pop("CROWDPOP_DATA", None)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print(f"Yardstick: {self_timed([sys.executable, '-c', YARDSTICK], 3)[0]:.2f} s\n")
        show(["Job", "Command, s", "MB", "Python, s", "MB"])
        show(["---"] * 5)
        jobs, repeats = (AT_SCALE, 1) if options.scale else (USUAL, options.repeats)
        for job in (job for job in jobs if options.only in job.name):
            show(row(job, options.cm100k or "crowd-100k.csv", repeats, with_call=not options.scale))
        for name, (script, *files) in PEERS.items() if options.rectools else ():
            prepare(" ".join(files))
            seconds, peak = self_timed([options.rectools, str(HERE / script), *files], repeats)
            show([name, "", "", f"{seconds:.2f}", f"{peak / 1e6:,.0f}"])


if __name__ == "__main__":
    main()
