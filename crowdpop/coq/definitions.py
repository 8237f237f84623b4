"""A setting in Coq: its declared network, its scores and metrics, and its givens as typed."""

from crowdpop.coq.text import comment, conjunction, indented, proposition, stacked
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
    parts,
)
from crowdpop.model.meaning import Condition, item_conditions, pair_clauses, shared_probabilities
from crowdpop.model.network import Parameter, Variable
from crowdpop.model.setting import Setting

_DEFINITIONS = """\
(* What all items share, and what each has of its own. *)
{shared}
Record item : Type := {{
{own}
}}.
(* Item j with the p(rel|i) of item i, for relevance that is dealt at random. *)
Definition mix (i j : item) : item := Build_item {mixed}.

(* The model: what can happen between one user and one item. *)
Record outcome := {{ {outcome} : bool }}.
Definition test (o : outcome) : bool := rated o && negb (train o).
Definition model (i : item) : law outcome :=
{draws}
  certain (Build_outcome {variables}).

(* p(A) i is p(A | i), and p(A | B) i is p(A | B, i). *)
Notation "'p(' a , .. , b )" := (mass model (cons a .. (cons b nil) ..)).
Notation "'p(' a , .. , b | c , .. , d )" :=
  (conditional model (cons a .. (cons b nil) ..) (cons c .. (cons d nil) ..)).
{functions}

(* What the givens say of each item. It includes that their expressions have values. *)
Record item_givens (i : item) : Prop := {{
{ranges}
{item_givens}
}}.
{hints}

(* What they say of each two items. *)
Record pair_givens (i j : item) : Prop := {{
{pair_givens}
}}.

Lemma is_distribution i : item_givens i -> is_model model i.
Proof. intros [Range]; unfold is_model, model; coins Range. Qed."""


class Definitions:
    """Names what a file's theorems mention, and then defines it all."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.names = Names()
        self._functions = {name: self.names.spelt_out(score) for name, score in SCORES.items()}
        for parameter in setting.network.parameters:
            self.names.unknown(parameter)
        self._i, self._j = self.item("i"), self.item("j")
        self._item_givens: list[str] = []
        self._pair_givens: list[str] = []
        for statement in setting.statements:
            if isinstance(statement, Trend | Spacing):
                self._assume_of_pairs(statement)
            else:
                conditions = list(item_conditions(statement, self._i))
                conditions += map(self._i.equals, shared_probabilities(statement))
                self._assume(statement, statement.text, conditions)
        for average in setting.averages:
            self._assume(average, f"{average} is each item's own value.", [self._i.equals(average)])

    def item(self, term: str) -> Written:
        return Written(self.setting.network, self.names, term)

    def function(self, expression: Expression | None, wish: str) -> str:
        """The name of a score or a metric, as a function of the item."""
        if expression is None:
            return "no_score"
        if isinstance(expression, Probability):
            return self.names.probability(expression)
        name = self.names.of(("function", expression), wish)
        self._functions[name] = f"fun i : item => {self.item('i').value(expression)}"
        return name

    def field(self, given: Statement | Average) -> str:
        """Its name in the record `item_givens` or `pair_givens`."""
        if isinstance(given, Average):
            return f"own_value_{self.setting.averages.index(given) + 1}"
        return f"given_{self.setting.statements.index(given) + 1}"

    def hypotheses(self, *, in_deals: bool = True) -> str:
        """A catalogue C meets the givens. The kernel has shown that they survive any deal."""
        items, pairs = "every_item C item_givens", "every_pair C pair_givens"
        if in_deals and self.setting.is_dealt:
            items = "every_dealt_item mix C item_givens"
            pairs = "every_dealt_item mix C (fun i => every_dealt_item mix C (pair_givens i))"
            if parts(self.setting.statements, Spacing):
                pairs = "every_dealt_pair mix C pair_givens"
        return f"forall C : catalogue item,\n{items} ->\n{pairs} ->"

    def recall(self, label: str, term: str, *, with_certainties: bool = True) -> list[str]:
        """Steps that name an item's givens, and bring in the probabilities that are 0 or 1."""
        lines = [f"assert (Given_{label} : item_givens {term}) by meets."]
        if with_certainties:
            for parameter, _ in self.setting.certainties:
                lemma = f"certainty_{self.names.unknown(parameter)}"
                lines.append(f"pose proof ({lemma} _ Given_{label}).")
        return lines

    def source(self) -> str:
        """Call this last: it defines the names that have been asked for so far."""
        item_givens, hints = list(self._item_givens), []
        for count, need in enumerate(self._i.needs, 1):
            item_givens.append(f"has_value_{count} : {proposition([need])};")
            hints.append(f"Hint Resolve has_value_{count} : defined.")
        functions = [f"Notation {name} := ({body})." for name, body in self._functions.items()]
        return _DEFINITIONS.format(
            **self._unknowns(),
            **self._model(),
            functions=stacked(functions),
            item_givens=indented(item_givens),
            hints=stacked(hints),
            pair_givens=indented(self._pair_givens),
        )

    def _assume(self, given: Statement | Average, words: str, conditions: list[Condition]) -> None:
        claims = [proposition([condition]) for condition in conditions]
        self._item_givens += [comment(words), f"{self.field(given)} : {conjunction(claims)};"]

    def _assume_of_pairs(self, statement: Trend | Spacing) -> None:
        (clause,) = pair_clauses(statement, self._i, self._j)
        options = proposition(clause)
        if isinstance(statement, Spacing):  # an item is not spaced from itself
            own = filter(is_own, self.setting.network.parameters)
            alike = [f"{self._i.named(each)} = {self._j.named(each)}" for each in own]
            options += f" \\/\n  {conjunction(alike)}"
        self._pair_givens += [comment(statement.text), f"{self.field(statement)} : {options};"]

    def _unknowns(self) -> dict[str, str]:
        shared, own, mixed, ranges = [], [], [], []
        for name, identifier in list(self.names.unknowns.items()):
            value = self._i.named(name)
            if isinstance(name, Constant | Quantity):
                meaning, in_range = name.name, f"0 < {value}"
            elif isinstance(name, Average):
                meaning, in_range = str(name), f"0 <= {value} <= 1"
            elif name in dict(self.setting.certainties):
                meaning, in_range = str(name.probability), f"0 <= {value} <= 1"
            else:
                meaning, in_range = str(name.probability), f"0 < {value} < 1"
            ranges.append(in_range)
            if is_own(name):
                own.append(f"{identifier} : R;  {comment(meaning)}")
                owner = "i" if name == self.setting.network.relevance else "j"
                mixed.append(f"({identifier} {owner})")
            else:
                shared.append(f"Variable {identifier} : R.  {comment(meaning)}")
        return {
            "shared": stacked(shared),
            "own": indented(own),
            "mixed": " ".join(mixed),
            "ranges": indented(f"in_range : {conjunction(ranges)};"),
        }

    def _model(self) -> dict[str, str]:
        names, draws = [], []
        for variable in self.setting.network.variables:
            law = f"coin ({self._chance(variable, ())})"
            if variable.gates:
                gates = " && ".join(map(self.names.variable, variable.gates))
                law = f"(if {gates} then {law} else certain false)"
            names.append(self.names.variable(variable.name))
            draws.append(f"draw {names[-1]} <- {law};")
        outcome = " : bool; ".join(names)
        return {"outcome": outcome, "draws": indented(draws), "variables": " ".join(names)}

    def _chance(self, variable: Variable, values: tuple[bool, ...]) -> str:
        """The variable's chance, once its first parents have these values."""
        if len(values) == len(variable.parents):
            return str(self._i.named(Parameter(variable, values)))
        parent = self.names.variable(variable.parents[len(values)])
        then = self._chance(variable, (*values, True))
        otherwise = self._chance(variable, (*values, False))
        choice = f"if {parent} then {then} else {otherwise}"
        return f"({choice})" if values else choice
