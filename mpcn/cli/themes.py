"""Themes as lines for a terminal."""

from mpcn.themes.records import Themes


def lines(found: Themes) -> list[str]:
    groups = {"Praised": found.praised, "Criticised": found.criticised}
    return [f"{title}: {one.name} ({one.reviews})" for title, group in groups.items() for one in group]
