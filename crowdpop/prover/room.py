"""How many generators a question's ring gets. Too few raise an error, so this is not trusted."""

from crowdpop.language.tree import Average, Constant, Function, Power, Quantity, parts
from crowdpop.model.meaning import shared_probabilities
from crowdpop.model.setting import Setting

_SPARES_FOR_EACH_ITEM = 2  # unknowns that a proof may define for itself


def room_for(setting: Setting, items: int, about: object) -> int:
    """At least as many as a question on these nodes, and on so many items, can need."""
    nodes = (setting.statements, setting.averages, about)
    groups = len(setting.network.groups) + 1
    shared = len(parts(nodes, Constant)) + groups * len(parts(nodes, Average))
    for statement in setting.statements:
        shared += len(list(shared_probabilities(statement)))
    own = len(parts(nodes, Quantity)) + _SPARES_FOR_EACH_ITEM
    own += groups * (len(parts(nodes, Function)) + len(parts(nodes, Power)))
    for parameter in setting.network.parameters:
        if parameter.variable.by_item:
            own += 1
        else:
            shared += 1
    return shared + items * own
