"""A proof once it has been read: its lemmas and goals, each with its steps and with the sections that hold them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from symgd.core.errors import ParseError
from symgd.kernel.gram.forms import Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Sort, Statement
from symgd.proofs.formulas import Side
from symgd.proofs.reasons import Citation
from symgd.proofs.scope import Scope
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import Context
from symgd.syntax.tree import Node
from symgd.wording.gram.notation import Names
from symgd.wording.text import joined


@dataclass(frozen=True)
class WrittenStep:
    line: int
    claims: tuple[Assertion, ...]
    citation: Citation | None = None
    starts_chain: bool = True
    sides: tuple[Side, ...] = ()
    """The two formulas of each claim, unless that is a sentence or is one `for some` index."""
    definitions: tuple[Statement, ...] = ()
    """Other ways to say what a sentence such as `F is convex` says. Steps may reach any of them."""
    tests: tuple[Statement, ...] = ()
    """Those of the definitions that may stand for it in a verdict, as the sign of a formula's Hessian may."""
    compared: tuple[Node, ...] = ()
    """The formulas of a sentence that is a chain of comparisons, such as one of matrices."""
    concludes: bool = False
    """Whether it sums up the sections that have just ended."""
    scope: Scope | None = field(default=None, compare=False)
    """The names at this line, if some of them belong to a section."""

    @property
    def ends(self) -> tuple[Side, Side] | None:
        return (self.sides[0], self.sides[-1]) if self.sides else None

    @property
    def text(self) -> str:
        return joined(" and ", (claim.text for claim in self.claims))

    @property
    def nodes(self) -> list[Node]:
        return [*self.compared, *(side.node for side in self.sides)]

    @property
    def is_compound(self) -> bool:
        return any(claim.statement is not None for claim in self.claims)


@dataclass(eq=False)
class Section:
    """Steps that share some names or a supposition, which hold nowhere else."""

    kind: str = "part"
    """`part` is a whole proof or one direction of it. The others are `fix`, `assume`, `case` and `deny`."""
    line: int = 0
    names: dict[str, Sort] = field(default_factory=dict)
    supposed: Assertion | None = None
    items: list[WrittenStep | Section] = field(default_factory=list)
    witnesses: dict[str, Ratio | Vector] = field(default_factory=dict)
    """What the section gives a name to. Each may be the object that a goal says there is."""
    citation: Citation | None = None
    """Why there is such a thing as the section takes."""
    absurdity: WrittenStep | None = None
    """The line that says that the supposition has led to a contradiction."""

    def walk(self) -> Iterator[Section]:
        yield self
        for item in self.items:
            yield from item.walk() if isinstance(item, Section) else ()


@dataclass
class Block:
    """A lemma or a goal, with its proof. A proof with no `show` has a goal without claims."""

    head: WrittenStep
    lemma: str | None = None
    induction: str | None = None
    outline: Section = field(default_factory=Section)

    @property
    def steps(self) -> list[WrittenStep]:
        found = (item for section in self.outline.walk() for item in section.items if isinstance(item, WrittenStep))
        return sorted(found, key=lambda step: step.line)

    @property
    def has_proof(self) -> bool:
        return bool(self.outline.items or (self.head.is_compound and self.outline.witnesses))

    @property
    def is_a_chain(self) -> bool:
        """Whether it is all comparisons, with nothing supposed along the way."""
        items = (self.head, *self.outline.items)
        return not any(isinstance(item, Section) or item.is_compound for item in items)


@dataclass(frozen=True)
class Given:
    """A result that a proof may cite without proving it."""

    name: str
    label: str
    claims: tuple[Assertion, ...]
    """As it was written, in names that may be arbitrary."""
    statement: Statement
    """For all values of those names."""


@dataclass(frozen=True)
class Document:
    context: Context
    names: Names
    blocks: tuple[Block, ...]
    """In the order in which they are checked."""
    scope: Scope
    doubt: ParseError | None = None
    """About text that has a second reading, which assumes more. Only a counterexample can depend on it."""
    aliases: Mapping[str, Node] = field(default_factory=dict)
    """The formula of each name that the proof defines, as opposed to the statement."""
    givens: tuple[Given, ...] = ()
