"""Threads, Ctrl-C, and a Dask cluster on this machine."""

import os
import signal
import subprocess
import sys
import time

import pytest

from crowdpop.data.simulate import simulate_crowd
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation import parallel
from crowdpop.evaluation.parallel import run_tasks
from crowdpop.experiments.scenarios import scenarios

CROWD = simulate_crowd(users=100, items=60, judged=0.3).ratings


def test_outcomes_keep_the_order_of_the_tasks():
    steps = []

    def slower_first(task):
        time.sleep(0.02 * (3 - task))
        return task

    outcomes = run_tasks(slower_first, range(4), jobs=4, progress=lambda *step: steps.append(step))
    assert outcomes == [0, 1, 2, 3] and steps == [(1, 4), (2, 4), (3, 4), (4, 4)]


def test_an_error_in_a_task_comes_through():
    with pytest.raises(ZeroDivisionError):
        run_tasks(lambda task: 1 / task, [1, 0, 2], jobs=2)


def test_an_exit_in_a_task_comes_through():
    with pytest.raises(SystemExit, match="no model"):
        run_tasks(sys.exit, ["no model"] * 2, jobs=2)


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_stops_the_command_without_a_traceback(tmp_path):
    script = """
import signal, sys, time
from crowdpop.cli.main import main
from crowdpop.evaluation.experiment import Experiment
signal.signal(signal.SIGINT, signal.default_int_handler)
Experiment.measure = lambda *_: (print("working", file=sys.__stdout__, flush=True), time.sleep(60))
main(["scenarios", "--jobs", "2"])
"""
    environment = {**os.environ, "CROWDPOP_DATA": "", "CROWDPOP_CACHE": str(tmp_path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=30)
    assert process.returncode == 130 and "Traceback" not in err


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as local:
        yield local.scheduler_address


def test_a_cluster_gives_the_same_numbers_even_if_a_worker_dies(cluster, tmp_path):
    flag, home = tmp_path / "died", os.getpid()

    def fragile(train):
        if os.getpid() != home and not flag.exists():
            flag.touch()
            os._exit(1)
        return train.item.value_counts()

    options = {"scenarios": "b,c", "systems": ["random", "knn", fragile], "repeats": 3}
    remote = scenarios(CROWD, scheduler=cluster, **options)
    assert flag.exists()
    assert remote.to_dict() == scenarios(CROWD, jobs=1, **options).to_dict()


def test_a_scheduler_that_is_gone_is_a_clear_error(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "WAIT_SECONDS", 0.3)
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **options) as stopped:
        address = stopped.scheduler_address
    with pytest.raises(CrowdpopError, match="No Dask scheduler answers"):
        run_tasks(abs, [1], scheduler=address)


def test_a_scheduler_without_workers_is_a_clear_error(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "WAIT_SECONDS", 0.5)
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=0, **options) as empty,
        pytest.raises(CrowdpopError, match="has no workers"),
    ):
        run_tasks(abs, [1], scheduler=empty.scheduler_address)
