"""Every example in the README and the manual runs, and prints what it shows."""

import doctest
import shlex
from pathlib import Path

import numpy as np
import pytest
from markdown_it import MarkdownIt

from crowdpop.data.simulate import simulate_log

ROOT = Path(__file__).parents[1]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def examples(path):
    tokens = MarkdownIt().parse(path.read_text(encoding="utf-8"))
    return [
        token for token in tokens if token.type == "fence" and token.info in ("pycon", "console")
    ]


@pytest.fixture
def sample_files(tmp_path, monkeypatch):
    """A folder with the `ratings.csv` and `random.csv` that the examples name."""
    liked, exposure = np.random.default_rng(0).uniform(0.05, 0.6, size=(2, 60))
    world = simulate_log(liked, exposure, exposure / 2, users=300, sample=10)
    world.ratings.to_frame().to_csv(tmp_path / "ratings.csv", index=False)
    world.sample.to_frame().to_csv(tmp_path / "random.csv", index=False)
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("sample_files")
@pytest.mark.parametrize(
    "path",
    list(filter(examples, [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])),
    ids=lambda p: p.name,
)
def test_examples(path, cli):
    names = {}
    for fence in examples(path):
        if fence.info == "pycon":
            test = doctest.DocTestParser().get_doctest(fence.content, names, path.name, None, 0)
            failures = []
            doctest.DocTestRunner(optionflags=FLAGS).run(
                test, out=failures.append, clear_globs=False
            )
            assert not failures, "".join(failures)
            names = test.globs
            continue
        for session in f"\n{fence.content}".replace("\\\n", "").split("\n$ ")[1:]:
            command, _, shown = session.partition("\n")
            program, *arguments = shlex.split(command, comments=True)
            code, out, err = cli(*arguments)
            assert (program, code) == ("crowdpop", 2 if shown.startswith("Error") else 0), err
            matches = doctest.OutputChecker().check_output(
                shown.strip(), (out + err).strip(), FLAGS
            )
            assert matches or not shown.strip(), f"{command}\n{out}{err}"
