"""Numbers in sentences."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(share: float) -> str:
    """Rounding never turns "some" into none or all."""
    return "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def listed(things: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(things[:-1]), *things[-1:])))


def number(value: float | None, form: str = "z.3f") -> str:
    return "–" if value is None else format(value, form).replace("-", "−")


def signed(value: float, digits: int = 2) -> str:
    return number(value, f"+z.{digits}f")
