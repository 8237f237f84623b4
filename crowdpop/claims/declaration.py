"""How a claim is declared. Its status is never part of the declaration.

A test module makes its claims while pytest collects it, so nothing here imports the prover.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any, cast

from crowdpop.errors import CrowdpopError

if TYPE_CHECKING:
    from crowdpop.claims.facts import Example

_EXPECTATIONS = ("proved", "refuted", "argued", "unknown")


@dataclass(frozen=True)
class Goal:
    """What `prove` takes. With `at_every_cut_off` the proof must carry to P@k and DCG as well.

    `note` tells a reader why the goal is there, and is not checked.
    """

    text: str
    given: Iterable[str] | str = ()
    _: KW_ONLY
    rankers: Mapping[str, str] = field(default_factory=dict)
    metrics: Mapping[str, str] = field(default_factory=dict)
    at_every_cut_off: bool = False
    note: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise CrowdpopError(
                f"A goal is text, such as 'true(pop) >= true(avg)', not {self.text!r}. "
                "Pass assumptions as given=[...]."
            )
        object.__setattr__(self, "given", _several(self.given, str, "given"))
        for name in ("rankers", "metrics"):
            definitions = getattr(self, name)
            if not isinstance(definitions, Mapping):
                raise CrowdpopError(
                    f"{name} maps names to texts, as in {{'mine': 'pop'}}, not {definitions!r}."
                )

    def to_dict(self) -> dict[str, Any]:
        """The arguments of `prove`."""
        return {
            "goal": self.text,
            "given": list(self.given),
            "rankers": dict(self.rankers),
            "metrics": dict(self.metrics),
        }


class Claim:
    """One goal or a list of them, all said to hold. Those in `fails` are said to be false.

    `given`, `rankers` and `metrics` apply to every goal, beside what a `Goal` has of its own.
    `expect` is the status that tests and `verify` hold the computed one against.

    `source` and `quote` say where the claim was made. `says` is a one-sentence paraphrase and
    `reading` explains the choice of goals; neither is checked. If the claim needs a step that no
    goal states, give that in words as `argument`: the claim is then at best `argued`.

    `uses` lists the claims that it builds on, and `instead` the true one nearest to a false one.
    `examples` is a function that yields exactly counted examples from outside the language.

    >>> likes_only = Claim("observed(pop) >= observed(any)", given=["avg = 1"])
    >>> likes_only.goals[0].given
    ('avg = 1',)
    """

    def __init__(
        self,
        goals: Iterable[str | Goal] | str | Goal = (),
        *,
        given: Iterable[str] | str = (),
        fails: Iterable[str | Goal] | str | Goal = (),
        rankers: Mapping[str, str] | None = None,
        metrics: Mapping[str, str] | None = None,
        expect: str = "proved",
        source: str = "",
        quote: str = "",
        says: str = "",
        reading: str = "",
        argument: str = "",
        uses: "Iterable[Claim] | Claim" = (),
        instead: "Claim | None" = None,
        examples: "Callable[[], Iterable[Example]] | None" = None,
        time_limit: float | None = None,
    ) -> None:
        shared = Goal("", given, rankers=rankers or {}, metrics=metrics or {})
        self.goals = _completed(_several(goals, str | Goal, "goals"), shared)
        self.fails = _completed(_several(fails, str | Goal, "fails"), shared)
        self.examples = examples
        if not self._can_be_decided():
            raise CrowdpopError("A claim needs a goal, as in Claim('true(f) >= true(any)').")
        if expect not in _EXPECTATIONS:
            raise CrowdpopError(f"expect is one of {', '.join(_EXPECTATIONS)}, not {expect!r}.")
        if not isinstance(instead, Claim | None):
            raise CrowdpopError(f"instead takes a Claim, not {instead!r}.")
        self.expect = str(expect)
        self.source = _on_one_line(source)
        self.quote = _on_one_line(quote)
        self.says = _on_one_line(says)
        self.reading = _on_one_line(reading)
        self.argument = _on_one_line(argument)
        self.uses: tuple[Claim, ...] = _several(uses, Claim, "uses")
        self.instead = instead
        self.time_limit = time_limit  # seconds for each goal
        self.home = _running_module()  # the global names of the module that declares it

    @property
    def id(self) -> str:
        """The name that it is assigned to, with hyphens for underscores."""
        for name, claim in named_claims(self.home):
            if claim is self:
                return re.sub(r"[\W_]+", "-", name).strip("-") or "claim"
        return "claim"

    def _can_be_decided(self) -> bool:
        return bool(self.goals or self.fails or self.examples)

    def __bool__(self) -> bool:
        """Refused, since `assert Claim(...)` would pass whatever the claim says."""
        raise CrowdpopError(
            "A Claim is a declaration, and has no truth value. Assign it to a name at the top "
            "level of a test module, or write `assert crowdpop.prove(...)`."
        )

    def __repr__(self) -> str:
        texts = [repr(goal.text) for goal in self.goals]
        return f"<Claim {self.id}: {', '.join(texts) or self.says}>"


def named_claims(namespace: Mapping[str, object]) -> Iterator[tuple[str, Claim]]:
    """The claims that have a name, and then those within a named list, tuple, dict or class."""
    named = list(namespace.items())
    for name, value in namespace.items():
        for key, member in _members(value):
            named.append((f"{name}[{key}]", member))
    for name, claim in named:
        if issubclass(type(claim), Claim):  # `isinstance` would wake a lazy object
            yield name, cast(Claim, claim)


def _members(value: Any) -> Any:
    """The pairs of a key and a member, if the value has any."""
    if issubclass(type(value), list | tuple):
        return enumerate(value)
    if issubclass(type(value), dict):
        return value.items()
    if issubclass(type(value), type):
        return vars(value).items()
    return ()


def _completed(goals: Iterable[str | Goal], shared: Goal) -> tuple[Goal, ...]:
    completed = []
    for goal in goals:
        own = goal if isinstance(goal, Goal) else Goal(goal)
        given = (*shared.given, *own.given)
        rankers = {**shared.rankers, **own.rankers}
        metrics = {**shared.metrics, **own.metrics}
        completed.append(replace(own, given=given, rankers=rankers, metrics=metrics))
    return tuple(completed)


def _several(values: Any, kind: Any, argument: str) -> tuple[Any, ...]:
    """One value may stand for a list of one."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        values = [values]
    members = tuple(values)
    for value in members:
        if not isinstance(value, kind):
            wanted = "claims" if kind is Claim else "statements, as text"
            raise CrowdpopError(f"{argument} takes {wanted}, not {value!r}.")
    return members


def _on_one_line(text: str) -> str:
    return " ".join(str(text).split())


def _running_module() -> dict[str, Any]:
    """The nearest code at the top level of a module, so that a helper function may make claims."""
    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame.f_globals if frame else {}
