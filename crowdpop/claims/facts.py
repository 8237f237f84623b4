"""Evidence from outside the language of goals: numbers that were counted or measured."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from crowdpop.model.meaning import COMPARE, Condition
from crowdpop.model.numbers import holds, spelt_number
from crowdpop.model.world import World


class ComputedFact(NamedTuple):
    """A comparison of two numbers that were computed."""

    about: str
    left: Any
    relation: str
    right: Any

    @property
    def holds(self) -> bool:
        if isinstance(self.left, float) or isinstance(self.right, float):  # measured
            return bool(COMPARE[self.relation](self.left, self.right))
        return holds(Condition(self.left, self.relation, self.right))

    def to_dict(self) -> dict[str, Any]:
        fields = self._asdict()
        for side in ("left", "right"):
            if not isinstance(fields[side], float):
                fields[side] = spelt_number(fields[side])
        return fields | {"holds": self.holds}


@dataclass(frozen=True)
class Facts:
    text: str
    facts: tuple[ComputedFact, ...]

    @property
    def holds(self) -> bool:
        return bool(self.facts) and all(fact.holds for fact in self.facts)

    def to_dict(self) -> dict[str, Any]:
        return {"about": self.text, "facts": [fact.to_dict() for fact in self.facts]}


@dataclass(frozen=True)
class Example(Facts):
    """Facts in exact arithmetic. If it `refutes`, they show the claim false; none can prove it."""

    worlds: tuple[World, ...] = ()
    refutes: bool = False

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"worlds": [world.to_dict() for world in self.worlds]}


@dataclass(frozen=True)
class Measurement(Facts):
    source: str  # the data set and the seed

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"source": self.source}
