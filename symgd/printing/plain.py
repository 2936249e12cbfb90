"""A layout as plain text, which the reader takes back."""

from __future__ import annotations

from symgd.printing.layout import CLOSING, DOTS, Layout


def plain(layout: Layout) -> str:
    """
    >>> from symgd.printing.layout import ONE, group, minus, name, quotient, total
    >>> plain(quotient(ONE, group(total([name("x"), minus(ONE)]))))
    '1/(x - 1)'
    """
    kind, parts, value = layout
    if not parts or kind == "spelt":
        return value
    if kind == "matrix":
        return "[" + ", ".join(f"[{', '.join(map(plain, row.parts))}]" for row in parts) + "]"
    texts = list(map(plain, parts))
    match kind:
        case "product" | "quotient" | "power" | "row":
            return value.join(texts)
        case "sum":
            return texts[0] + "".join(f" - {text[1:]}" if text[0] == "-" else f" + {text}" for text in texts[1:])
        case "minus":
            return "-" + texts[0]
        case "group":
            return f"({texts[0]})"
        case "call":
            return f"{texts[0]}({', '.join(texts[1:])})"
        case "exponential":
            return f"exp({texts[0]})"
        case "transpose":
            return texts[0] + value
        case "subscript":
            return f"{texts[0]}_{{{texts[1]}}}" if value or len(texts[1]) > 1 else "_".join(texts)
        case "fence":
            return value + texts[0] + CLOSING[value]
        case "cases":
            return f"Piecewise({', '.join(map('({}, {})'.format, texts[::2], texts[1::2]))})"
        case "series":
            return value + f"_{{{texts[0]}}}" * bool(texts[0]) + f"^{{{texts[1]}}}" * bool(texts[1]) + f" {texts[2]}"
    raise ValueError(f"{kind} is not a kind of layout")


def shortened(layout: Layout, room: int) -> Layout:
    """With dots for what does not fit into about `room` characters. Every bracket still closes."""
    if len(plain(layout)) <= room or layout.kind in ("operator", "sign", "words"):
        return layout
    if not layout.parts or room < 8:
        return DOTS
    if layout.kind not in ("sum", "product"):
        long = [len(plain(part)) > room // len(layout.parts) for part in layout.parts]
        left = room - sum(len(plain(part)) for part, is_long in zip(layout.parts, long, strict=True) if not is_long)
        return layout._replace(parts=tuple(shortened(part, left // max(1, sum(long))) for part in layout.parts))
    kept: list[Layout] = []
    for part in layout.parts:
        kept.append(shortened(part, room if len(plain(part)) <= room or room > 30 or not kept else 0))
        room -= len(plain(part)) + 3
        if room < 0:
            break
    return layout._replace(parts=(*kept, *[DOTS] * (len(kept) < len(layout.parts) and kept[-1] != DOTS)))
