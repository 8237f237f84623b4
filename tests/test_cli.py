"""What all commands have in common."""

import json
import os
import shlex
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import crowdpop
from crowdpop.cli import output
from crowdpop.cli.main import app, main
from crowdpop.data.simulate import simulate_log

CROWDPOP = [sys.executable, "-m", "crowdpop"]


@pytest.fixture
def ratings(tmp_path):
    """A small file whose name cp1252 cannot spell."""
    path = tmp_path / "ρ.csv"
    world = simulate_log([0.2, 0.4, 0.6] * 10, [0.5] * 30, [0.3] * 30, users=60)
    world.ratings.to_frame().to_csv(path, index=False)
    return path


def test_version(cli):
    assert cli("--version") == (0, f"crowdpop {version('crowdpop')}\n", "")


@pytest.mark.parametrize("name", app.commands)
def test_each_help_has_examples_that_parse(cli, name):
    examples = cli(name, "--help")[1].partition("Examples:\n")[2].splitlines()
    assert examples
    for example in examples:
        words = shlex.split(example)
        assert words[:2] == ["crowdpop", name]
        app.commands[name].make_context(name, words[2:])


@pytest.mark.parametrize("suffix", [".md", ".tex", ".html", ".json"])
def test_python_saves_what_a_command_saves(cli, ratings, tmp_path, suffix):
    out = tmp_path / "command" / f"page{suffix}"
    assert cli("evaluate", ratings, "--systems", "pop", "--out", out)[0] == 0
    result = crowdpop.evaluate(ratings, systems="pop")
    saved = crowdpop.save(result, tmp_path / "python" / out.name)
    assert saved.read_bytes() == out.read_bytes()


def test_an_unknown_suffix_is_refused_before_any_work(cli, tmp_path):
    code, _, err = cli("evaluate", "no-such-file.csv", "--out", tmp_path / "page.docx")
    assert (code, list(tmp_path.iterdir())) == (2, [])
    assert "must end in .md, .tex, .html, .json" in err


def test_a_closed_pipe_loses_no_file(ratings, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*CROWDPOP, "evaluate", ratings, "--out", tmp_path / "page.json"]
    run = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (run.returncode, run.stderr) == (0, b"")
    assert json.loads((tmp_path / "page.json").read_text())["results"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
def test_a_full_disk_under_a_redirect_gets_a_message():
    with Path("/dev/full").open("w") as full:
        command = [*CROWDPOP, "montecarlo", "--items", "2"]
        run = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert run.returncode == 2 and run.stderr.startswith("Error: Cannot print the result")


def test_exports_go_home_and_replace_no_page(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    options = ["--out=~/a.json", "--smtlib=~/smt", "--emit-test=~/a.json"]
    code, out, err = cli("prove", "true(f) >= true(any)", *options)
    assert code == 2 and "is left as it is" in err and "Proved" in out
    assert json.loads((tmp_path / "a.json").read_text()) and (tmp_path / "smt").is_dir()


def test_a_failed_write_loses_no_answer(ratings, capsys):
    def fail():
        raise crowdpop.CrowdpopError("The disk is full.")

    with pytest.raises(crowdpop.CrowdpopError, match="full"):
        output.Output(None, as_json=True).deliver(crowdpop.evaluate(ratings), also=fail)
    assert json.loads(capsys.readouterr().out)["results"]


def test_an_encoding_that_lacks_a_character_gets_an_escape(ratings):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    run = subprocess.run([*CROWDPOP, "evaluate", ratings], env=environment, capture_output=True)
    assert run.returncode == 0, run.stderr
    assert rb"\u03c1.csv" in run.stdout


def test_windows_expands_no_argument(monkeypatch, capsys):
    monkeypatch.setenv("NAME", "expanded")
    monkeypatch.setattr(sys, "argv", ["crowdpop", "my-$NAME"])
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(os, "name", "nt")
        main()
    assert "No such command 'my-$NAME'" in capsys.readouterr().err


def test_the_progress_bar_is_drawn_on_a_terminal_only(monkeypatch, capsys):
    with output.progress_bar("Folds") as progress:
        assert progress is None
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with output.progress_bar("Folds") as progress:
        progress(1, 4)
    printed, drawn = capsys.readouterr()
    assert printed == ""
    assert "Folds" in drawn
    assert "25%" in drawn


def test_a_plot_shows_in_a_fresh_notebook(ratings):
    figure = crowdpop.plot(crowdpop.evaluate(ratings, systems="pop"))
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_the_list_of_commands_cuts_no_summary(cli):
    _, out, _ = cli("--help")
    assert "..." not in out.partition("Commands:")[2]
