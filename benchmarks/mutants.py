"""Can a bug in the search make a false proof? Plant bugs in it, one at a time, and see.

    python -m benchmarks.mutants --count 300

Each mutant tries to prove goals that are false, though nearly true. The exit code is 1 if one is
proved. With `--blind` the kernel checks no proof, which shows that this study can fail.
"""

import argparse
import ast
import multiprocessing
import resource
import sys
import time
from collections import Counter
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from random import Random
from types import ModuleType
from typing import NamedTuple

from crowdpop.language.grammar import parse
from crowdpop.prover.kernel import certificates, theorems

SEARCH = Path(theorems.__file__).parent.parent / "search"
PROVING_MODULES = ("algebra", "cases", "derivation", "pruning", "search", "signs", "simplify")
SECONDS_FOR_A_GOAL = 0.3  # of CPU time, so that a busy machine lets no mutant off
SECONDS_FOR_A_MUTANT = 3

RI = "relevance-independent"
FALSE_GOALS = [
    ("true(pop) >= 0.83334*true(best)", [RI, "m <= votes <= 1.2*m"]),
    ("observed(pop) >= (1.001 - rho)*observed(best)", []),
    ("observed(pop) >= observed(votes)", [RI]),
    ("true(f) > true(any)", []),
    ("true(any) >= 0.8101", ["f >= 0.9", "votes <= 0.1"]),
    ("true(pop) >= true(any)", [RI, "votes decreases with avg"]),
    ("true(avg) >= true(any)", ["seen ⊥ rel | i", "p(rated|seen) = 1", "rel -> train"]),
    ("true(avg) >= true(any)", ["i -> rel; i -> rated; u -> active -> rated; active -> rel"]),
    ("votes < 1/2", ["p(rated|rel,i) <= 1/2", "p(rated|~rel,i) <= 1/2"]),
    ("pop != 1/4", ["votes = p(rel|i)", RI]),
    ("pop^2 + votes^2 > 2*pop*votes", ["avg = 1"]),
    ("sqrt(votes) < votes + 1/4", []),
    ("seen ⊥ i | rel", ["rated ⊥ i | rel"]),
    ("pop increases with votes", [RI]),
]

_OPPOSITES = [
    (ast.Add, ast.Sub),
    (ast.Mult, ast.Div),
    (ast.And, ast.Or),
    (ast.Eq, ast.NotEq),
    (ast.Lt, ast.GtE),
    (ast.Gt, ast.LtE),
    (ast.Is, ast.IsNot),
    (ast.In, ast.NotIn),
]
_OPERATORS = dict(_OPPOSITES) | {second: first for first, second in _OPPOSITES}
_WORDS = {">": ">=", ">=": ">", "=": ">=", "sat": "unsat", "unsat": "sat"}
_NAMES = {"any": "all", "all": "any", "min": "max", "max": "min"}


class Mutant(NamedTuple):
    module: str
    node: int  # its place in `ast.walk`
    line: int
    change: str


def changed(node):
    """The node with one bug in it, or None if there is none to plant."""
    match node:
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return ast.BinOp(left, _OPERATORS[type(operator)](), right)
        case ast.BoolOp(operator, values):
            return ast.BoolOp(_OPERATORS[type(operator)](), values)
        case ast.Compare(left, [operator], rights):
            return ast.Compare(left, [_OPERATORS[type(operator)]()], rights)
        case ast.UnaryOp(_, operand):
            return operand
        case ast.IfExp(test, body, otherwise):
            return ast.IfExp(test, otherwise, body)
        case ast.If(test, body, otherwise):
            return ast.If(ast.UnaryOp(ast.Not(), test), body, otherwise)
        case ast.Constant(bool(value)):
            return ast.Constant(not value)
        case ast.Constant(int(value)):
            return ast.Constant(value + 1)
        case ast.Constant(str(value)) if value in _WORDS:
            return ast.Constant(_WORDS[value])
        case ast.Name(name, ast.Load()) if name in _NAMES:
            return ast.Name(_NAMES[name], ast.Load())
        case ast.Expr(ast.Call()) | ast.AugAssign() | ast.Delete() | ast.Continue() | ast.Break():
            return ast.Pass()
    return None


def _tree(module):
    return ast.parse((SEARCH / f"{module}.py").read_text(encoding="utf-8"))


def mutants():
    """Every mutant of the search."""
    every = []
    for path in sorted(SEARCH.glob("*.py")):
        for place, node in enumerate(ast.walk(_tree(path.stem))):
            if (new := changed(node)) is not None:
                before, after = (ast.unparse(each).splitlines()[0] for each in (node, new))
                every.append(Mutant(path.stem, place, node.lineno, f"{before}  →  {after}"))
    return every


def _install(mutant):
    """Forget all of the prover but its kernel, so that it is imported anew, with the bug."""
    tree = _tree(mutant.module)
    target = list(ast.walk(tree))[mutant.node]

    class Planter(ast.NodeTransformer):
        def visit(self, node):
            return changed(node) if node is target else self.generic_visit(node)

    for name in list(sys.modules):
        if name.startswith("crowdpop.prover.") and ".kernel" not in name:
            del sys.modules[name]
    name = f"crowdpop.prover.search.{mutant.module}"
    module = sys.modules[name] = ModuleType(name)
    code = compile(ast.fix_missing_locations(Planter().visit(tree)), name, "exec")
    exec(code, vars(module))


def _is_proved(goal, given, *, is_eager):
    """Go straight for a proof. A point found by sampling would end the search for one."""
    searching = import_module("crowdpop.prover.search.search")
    search = searching.Search(searching.Clock(5))
    assumption, statement = import_module("crowdpop.prover.prove").pose(goal, given, search=search)
    grids, searching.GRIDS = searching.GRIDS, ()
    if is_eager:  # look for a certificate without first asking the solver if there can be one
        search._stages = lambda work, _: [searching.certificate(work) or work.proof()]
    try:
        with search.clock.share(most=SECONDS_FOR_A_GOAL):
            decisions = import_module("crowdpop.prover.decisions")
            return decisions.theorem_of(assumption, statement) is not None
    finally:
        searching.GRIDS = grids


def _try(mutant, goals, is_blind, tally):
    def check(question, proof):
        try:
            certificates.check(question, proof)
        except certificates.Invalid:
            tally["rejected"].value += 1
            if not is_blind:
                raise

    theorems.check = check
    time.monotonic = time.process_time
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_FOR_A_MUTANT, SECONDS_FOR_A_MUTANT))
    sys.stderr = None  # a mutant may crash or warn as it likes
    _install(mutant)
    for goal, given in goals:
        with suppress(Exception):
            if _is_proved(goal, given, is_eager=mutant.module in ("cases", "signs")):
                tally["proved"].value += 1
            tally["ran"].value += 1


def outcome(mutant, goals=FALSE_GOALS, *, is_blind=False):
    """The worst that the mutant did. It runs in a process of its own, which it may hang."""
    import_module("z3")  # this, the rest of the prover and the parser are made once, for all
    import_module("crowdpop.prover.prove")
    parse("1", "sum")
    context = multiprocessing.get_context("fork")
    tally = {name: context.RawValue("i") for name in ("proved", "rejected", "ran")}
    process = context.Process(target=_try, args=(mutant, goals, is_blind, tally))
    process.start()
    process.join()
    if tally["proved"].value:
        return "false proof"
    if tally["rejected"].value:
        return "stopped by the kernel"
    return "no wrong proof offered" if tally["ran"].value == len(goals) else "crashed or hung"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("modules", nargs="*", help="of the search; by default all")
    parser.add_argument("--count", type=int, help="how many mutants to draw; by default all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--blind", action="store_true", help="let the kernel accept any proof")
    options = parser.parse_args()
    chosen = [each for each in mutants() if each.module in (options.modules or [each.module])]
    Random(options.seed).shuffle(chosen)
    outcomes = Counter()
    for mutant in chosen[: options.count]:
        result = outcome(mutant, is_blind=options.blind)
        outcomes[result] += 1
        print(f"{result:23} {mutant.module}.py:{mutant.line}  {mutant.change}", flush=True)
    print(f"{outcomes.total()} of {len(chosen)} mutants: {dict(outcomes)}")
    return 1 if outcomes["false proof"] else 0


if __name__ == "__main__":
    sys.exit(main())
