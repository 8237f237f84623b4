"""cvc5 re-checks the exported proof obligations."""

import pytest

cvc5 = pytest.importorskip("cvc5")


def answer(script):
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", "20000")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "obligation")
    output = ""
    while not (command := parser.nextCommand()).isNull():
        output += command.invoke(solver, parser.getSymbolManager())
    return output.strip()


@pytest.mark.parametrize(
    ("command", "fewest"),
    [
        (["verify", "--no-empirical"], 70),
        (["atlas"], 150),
        (["check", "item-independent", "and < 1", "--ranker", "s=(pop + μ*and)/(votes + μ)"], 7),
    ],
)
def test_cvc5_confirms_every_obligation(cli, tmp_path, command, fewest):
    assert cli(*command, "--smtlib", tmp_path)[0] == 0
    scripts = {path.read_text(encoding="utf-8"): path.name for path in tmp_path.iterdir()}
    assert len(list(tmp_path.iterdir())) >= fewest
    answers = {name: answer(script) for script, name in scripts.items()}
    assert {name: said for name, said in answers.items() if said != "unsat"} == {}


def test_it_would_notice_a_gap(cli, tmp_path):
    cli("check", "item-independent", "--smtlib", tmp_path)
    lines = (tmp_path / "pop-true-1.smt2").read_text().splitlines()
    without_the_ranker = [
        line for line in lines if not line.startswith(("(assert (>=", "(set-info"))
    ]
    assert answer("\n".join(without_the_ranker)) == "sat"
