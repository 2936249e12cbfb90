"""Which of many points a point may be, without comparing it with them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from flint import arb

from symgd.core.balls import precision
from symgd.kernel.critical.zeros import Site

_SLOTS = 2**24
"""How many slots a unit of length has."""


class Nearby:
    """Sites in the slots of a skew line, on which the points of a grid do not coincide."""

    def __init__(self, sites: Iterable[Site] = ()) -> None:
        self._slots: dict[int | None, list[Site]] = defaultdict(list)
        for site in sites:
            self.add(site)

    def add(self, site: Site) -> None:
        self._slots[_slot(site)].append(site)

    def around(self, site: Site) -> list[Site]:
        """Each of the others has a coordinate that differs from this one's."""
        slot = _slot(site)
        slots = list(self._slots) if slot is None else [None, slot - 1, slot, slot + 1]
        return [other for near in slots for other in self._slots.get(near, ())]


def _slot(site: Site) -> int | None:
    """None for a point that depends on a parameter, or is not known to within a slot."""
    if len(site.balls) < len(site.values):
        return None
    with precision(128):
        place = (
            sum((site.balls[name] * arb(k + 1).sqrt() for k, name in enumerate(sorted(site.balls))), arb(0)) * _SLOTS
        )
        return int(place.mid().floor().unique_fmpz()) if place.rad() < 0.25 and abs(place) < 2**100 else None
