"""A setting in Coq: its declared network, its scores and metrics, and its givens as typed."""

from crowdpop.coq.text import comment, conjunction, indented, proposition
from crowdpop.coq.written import Names, Written, is_own
from crowdpop.language.names import SCORES
from crowdpop.language.tree import (
    Average,
    Constant,
    Expression,
    Probability,
    Quantity,
    Spacing,
    Statement,
    Trend,
)
from crowdpop.model.meaning import (
    Condition,
    Named,
    item_conditions,
    pair_clauses,
    shared_probabilities,
)
from crowdpop.model.network import Parameter, Variable
from crowdpop.model.setting import Setting

_NOTATIONS = """\
(* p(A) i is p(A | i), and p(A | B) i is p(A | B, i). *)
Notation "'p(' a , .. , b )" := (mass model (cons a .. (cons b nil) ..)).
Notation "'p(' a , .. , b | c , .. , d )" :=
  (conditional model (cons a .. (cons b nil) ..) (cons c .. (cons d nil) ..))."""


class Definitions:
    """Names what a file's theorems mention, and then defines it all."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.names = Names()
        self._functions: dict[str, str] = {}
        for parameter in setting.network.parameters:
            self.names.unknown(parameter)
        self._i, self._j = self.item("i"), self.item("j")
        self._item_fields: list[str] = []
        self._pair_fields: list[str] = []
        for statement in setting.statements:
            self._assume(statement)
        for average in setting.averages:
            self._item_fields.append(comment(f"{average} is each item's own value."))
            self._item_fields.append(self._field(average, [self._i.equals(average)]))

    def item(self, term: str) -> Written:
        return Written(self.setting.network, self.names, term)

    def function(self, expression: Expression | None, wish: str) -> str:
        """A score or a metric, as a function of the item."""
        if expression is None:
            return "no_score"
        if isinstance(expression, Probability):
            return self.names.probability(expression)
        body = self.item("i").value(expression)
        name = self.names.of(("function", expression), wish)
        self._functions[name] = f"Definition {name} (i : item) : R := {body}."
        return name

    def field(self, given: Statement | Average) -> str:
        """Its name in the record `item_givens` or `pair_givens`."""
        if isinstance(given, Average):
            return f"own_value_{self.setting.averages.index(given) + 1}"
        return f"given_{self.setting.statements.index(given) + 1}"

    def lines(self) -> list[str]:
        """Call this last: it defines the names that have been asked for so far."""
        return self._parameters() + self._model() + list(self._functions.values()) + self._givens()

    def _assume(self, statement: Statement) -> None:
        if not isinstance(statement, Trend | Spacing):
            conditions = list(item_conditions(statement, self._i))
            conditions += map(self._i.equals, shared_probabilities(statement))
            self._item_fields.append(comment(statement.text))
            if conditions:
                self._item_fields.append(self._field(statement, conditions))
            return
        (clause,) = pair_clauses(statement, self._i, self._j)
        options = proposition(clause)
        if isinstance(statement, Spacing):  # an item is not spaced from itself
            own = filter(is_own, self.setting.network.parameters)
            alike = [(Condition(self._i.named(p), "=", self._j.named(p)),) for p in own]
            options += f" \\/\n    {conjunction(alike)}"
        self._pair_fields += [comment(statement.text), f"{self.field(statement)} : {options};"]

    def _field(self, given: Statement | Average, conditions: list[Condition]) -> str:
        return f"{self.field(given)} : {conjunction((each,) for each in conditions)};"

    def _parameters(self) -> list[str]:
        shared, fields, mixed = [], [], []
        for name, identifier in self.names.unknowns.items():
            if is_own(name):
                fields.append(f"  {identifier} : R;{_meaning(name)}")
                is_dealt = isinstance(name, Parameter) and name.variable.name == "rel"
                owner = "i" if is_dealt else "j"
                mixed.append(f"({identifier} {owner})")
            else:
                shared.append(f"Variable {identifier} : R.{_meaning(name)}")
        lines = ["(* What all items share, and what each has of its own. *)", *shared]
        lines += ["Record item : Type := {", *fields, "}."]
        if self.setting.is_dealt:
            lines.append("(* Item j with the p(rel|i) of item i. *)")
            lines.append(f"Definition mix (i j : item) : item := Build_item {' '.join(mixed)}.")
        return lines

    def _model(self) -> list[str]:
        names, draws = [], []
        for variable in self.setting.network.variables:
            law = f"coin ({self._chance(variable, ())})"
            if variable.gates:
                gates = " && ".join(map(self.names.variable, variable.gates))
                law = f"(if {gates} then {law} else certain false)"
            names.append(self.names.variable(variable.name))
            draws.append(f"draw {names[-1]} <- {law};")
        lines = [
            "",
            "(* The model: what can happen between one user and one item. *)",
            f"Record outcome := {{ {' : bool; '.join(names)} : bool }}.",
            "Definition test (o : outcome) : bool := rated o && negb (train o).",
            "Definition model (i : item) : law outcome :=",
            *indented(draws),
            f"  certain (Build_outcome {' '.join(names)}).",
            "",
            _NOTATIONS,
        ]
        for name, score in SCORES.items():
            lines.append(f"Notation {name} := ({self.names.spelt_out(score)}).")
        return lines

    def _chance(self, variable: Variable, values: tuple[bool, ...]) -> str:
        """The variable's chance, once its first parents have these values."""
        if len(values) == len(variable.parents):
            return str(self._i.named(Parameter(variable, values)))
        parent = self.names.variable(variable.parents[len(values)])
        then = self._chance(variable, (*values, True))
        otherwise = self._chance(variable, (*values, False))
        choice = f"if {parent} then {then} else {otherwise}"
        return f"({choice})" if values else choice

    def _givens(self) -> list[str]:
        in_range = " /\\\n    ".join(map(self._range, list(self.names.unknowns)))
        fields, hints = [f"in_range : {in_range};", *self._item_fields], []
        if self._i.needs:
            fields.append("(* The givens do not divide by zero. *)")
        for count, need in enumerate(self._i.needs, 1):
            fields.append(f"has_value_{count} : {proposition((need,))};")
            hints.append(f"Hint Resolve has_value_{count} : defined.")
        return [
            "",
            "(* What the givens say of each item. *)",
            "Record item_givens (i : item) : Prop := {",
            *indented(fields),
            "}.",
            *hints,
            "",
            "(* What they say of each two items. *)",
            "Record pair_givens (i j : item) : Prop := {",
            *indented(self._pair_fields),
            "}.",
            "",
            "Lemma is_distribution i : item_givens i -> is_model model i.",
            "Proof. intros [Range]; unfold is_model, model; coins Range. Qed.",
        ]

    def _range(self, name: Named) -> str:
        value = self._i.named(name)
        if isinstance(name, Constant | Quantity):
            return f"0 < {value}"
        may_touch = isinstance(name, Average) or name in dict(self.setting.pins)
        return f"0 <= {value} <= 1" if may_touch else f"0 < {value} < 1"


def _meaning(name: Named) -> str:
    if isinstance(name, Constant | Quantity):
        return f"  {comment(name.name)}"
    if isinstance(name, Parameter):
        return f"  {comment(str(name.probability))}"
    return f"  {comment(str(name))}"
