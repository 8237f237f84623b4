"""The givens, in the network that they declare."""

from dataclasses import dataclass
from functools import cached_property

from crowdpop.language.tree import Average, Dealt, Event, Statement
from crowdpop.model.network import Network, Parameter


@dataclass(frozen=True, eq=False)
class Setting:
    """A catalogue belongs to it if it meets the statements and its parameters lie in range.

    The range is strictly between 0 and 1, except for the `certainties`: the parameters that are 0
    or 1. The search proposes those and the `averages`, and the kernel proves that the statements
    force them.
    """

    network: Network
    statements: tuple[Statement, ...]
    certainties: tuple[tuple[Parameter, int], ...] = ()
    averages: tuple[Average, ...] = ()  # equal to every item's own value, given the earlier ones

    @cached_property
    def is_dealt(self) -> bool:
        return any(isinstance(statement, Dealt) for statement in self.statements)

    @cached_property
    def groups(self) -> list[Event]:
        """The groups that have any users."""
        return [group for group in self.network.groups if self.can_occur(group)]

    def can_occur(self, event: Event) -> bool:
        """A chance that is positive for one choice of the free parameters is so for all."""
        certainties = dict(self.certainties)
        return bool(self.network.mass(event, lambda each: certainties.get(each, 0.5)) > 0)
