"""The model: a network of binary variables for one user and one item."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, TypeAlias

from crowdpop.language.tree import Event, Probability, valued

# The short names that derivations use for the paper's probabilities.
_SYMBOLS = {
    "rho": "rho",
    "rel": "r",
    "rated_rel": "a",
    "rated_not_rel": "b",
    "seen_rel": "s1",
    "seen_not_rel": "s0",
    "rated_seen_rel": "d1",
    "rated_seen_not_rel": "d0",
}


@dataclass(frozen=True)
class Variable:
    name: str
    parents: tuple[str, ...] = ()  # beside its gates
    gates: tuple[str, ...] = ()  # it cannot happen without all of these
    by_item: bool = True  # otherwise all items share its probabilities
    is_trait: bool = False  # it belongs to the user, and is the same for all items


@dataclass(frozen=True)
class Parameter:
    """The chance of a variable, once its gates are open and its parents have these values."""

    variable: Variable
    values: tuple[bool, ...]

    @cached_property
    def probability(self) -> Probability:
        given = dict.fromkeys(self.variable.gates, True)
        given.update(zip(self.variable.parents, self.values, strict=True))
        return Probability(((self.variable.name, True),), tuple(given.items()))

    @cached_property
    def name(self) -> str:
        """As in JSON: `rated_not_rel` is p(rated|¬rel,i)."""
        if self.variable == EVEN_SPLIT:
            return "rho"
        name = self.variable.name
        for cause, value in self.probability.given:
            if not value:
                name += "_not"
            name += f"_{cause}"
        return name

    @cached_property
    def symbol(self) -> str:
        """As in formulas: the paper's letter, or the variable and its parents' values."""
        digits = "".join(str(int(value)) for value in self.values)
        return _SYMBOLS.get(self.name, self.variable.name + digits)


EVEN_SPLIT = Variable("train", gates=("rated",), by_item=False)
RHO = Parameter(EVEN_SPLIT, ())


@dataclass(frozen=True)
class Network:
    """The variables, each after its parents. `test` is derived: rated, and not in training."""

    variables: tuple[Variable, ...]

    def __getitem__(self, name: str) -> Variable:
        return self.variables[self.depths[name]]

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        every = []
        for variable in self.variables:
            for values in product((True, False), repeat=len(variable.parents)):
                every.append(Parameter(variable, values))
        return tuple(every)

    @cached_property
    def relevance(self) -> Parameter | None:
        """The one number that p(rel|i) is, unless there are traits or arrows into `rel`."""
        variable = self["rel"]
        if self.traits or variable.parents or variable.gates:
            return None
        return Parameter(variable, ())

    @cached_property
    def depths(self) -> dict[str, int]:
        """Each variable's place in the order, by its name."""
        return {variable.name: depth for depth, variable in enumerate(self.variables)}

    @cached_property
    def traits(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables if variable.is_trait)

    @cached_property
    def groups(self) -> tuple[Event, ...]:
        """The groups of users, one for each way to value the traits. Without traits: one."""
        groups = []
        for values in product((True, False), repeat=len(self.traits)):
            groups.append(tuple(zip(self.traits, values, strict=True)))
        return tuple(groups)

    def mass(self, event: Event, chance: Callable[[Parameter], Any]) -> Any:
        """p(event | i), as the sum over outcomes of the chain rule's product.

        It is plain arithmetic on what `chance` gives: fractions, arrays, polynomials or symbols.
        A bare variable counts as true.

        >>> from fractions import Fraction
        >>> PAPER.mass((("rel", True), ("test", True)), lambda parameter: Fraction(1, 2))
        Fraction(1, 8)
        """
        wanted = frozenset(valued(event))
        if wanted not in self._trees:
            self._trees[wanted] = self._tree(wanted, {})
        return _total(self._trees[wanted], chance)

    @cached_property
    def _trees(self) -> dict[frozenset[tuple[str, bool]], "_Tree"]:
        return {}

    def _tree(self, wanted: frozenset[tuple[str, bool]], outcome: dict[str, bool]) -> "_Tree":
        """The outcomes of the remaining variables, as far as they decide the event."""
        known = dict(outcome)
        if "train" in outcome:
            known["test"] = outcome["rated"] and not outcome["train"]
        for name, value in wanted:
            if name in known and known[name] != value:
                return 0
        if wanted <= known.items():
            return 1  # the remaining variables' outcomes add up to 1
        variable = self.variables[len(outcome)]
        without = self._tree(wanted, outcome | {variable.name: False})
        if not all(outcome[gate] for gate in variable.gates):
            return without
        within = self._tree(wanted, outcome | {variable.name: True})
        parameter = Parameter(variable, tuple(outcome[name] for name in variable.parents))
        return parameter, within, without


# 0, 1, or a parameter with the trees for when its variable happens and when it does not.
_Tree: TypeAlias = "int | tuple[Parameter, _Tree, _Tree]"


def _total(tree: _Tree, chance: Callable[[Parameter], Any]) -> Any:
    if isinstance(tree, int):
        return tree
    parameter, within, without = tree
    happens = chance(parameter)
    return happens * _total(within, chance) + (1 - happens) * _total(without, chance)


PAPER = Network((Variable("rel"), Variable("rated", ("rel",)), EVEN_SPLIT))
PAPER_WITH_DISCOVERY = Network(
    (
        Variable("rel"),
        Variable("seen", ("rel",)),
        Variable("rated", ("rel",), gates=("seen",)),
        EVEN_SPLIT,
    )
)
