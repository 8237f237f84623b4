"""The kernel's own questions, for another solver to answer."""

from crowdpop.prover.kernel.questions import Question
from crowdpop.prover.kernel.solver import smtlib
from crowdpop.prover.kernel.theorems import Theorem
from crowdpop.prover.naming import names_of


def smtlib_files(name: str, theorem: Theorem | None) -> dict[str, str]:
    """A script for each question behind a theorem, by file name. Every answer must be `unsat`."""
    if theorem is None:
        return {}
    scripts = dict.fromkeys(_script(theorem, each.question) for each in theorem.all_closed())
    return {f"{name}-{number}.smt2": script for number, script in enumerate(scripts, 1)}


def _script(theorem: Theorem, question: Question) -> str:
    """The question as it was built from the joint distribution, with nothing simplified."""
    names = names_of(question.unknowns, theorem.setting.network)
    comments = [f"Goal: {theorem.goal.text}"]
    for statement in theorem.setting.statements:
        comments.append(f"Given: {statement.text}")
    comments.append(f"Unsatisfiable if {question.about}.")
    for number, name in enumerate(names):
        comments.append(f"v{number} is {name}")
    lines = [f"; {' '.join(comment.split())}" for comment in comments]  # each on one line
    lines += ["(set-info :status unsat)", "(set-logic QF_NRA)"]
    lines += [smtlib(question.facts), "(check-sat)\n"]
    return "\n".join(lines)
