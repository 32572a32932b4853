"""The pictures' colours, for the page."""

from likely.views import palette

_MEANINGS = ("BELIEF", "EVIDENCE", "INTERVENTION", "DECISION", "UTILITY")


def palette_css() -> str:
    colours = {name.lower(): getattr(palette, name) for name in _MEANINGS}
    colours |= {f"series-{at}": colour for at, colour in enumerate(palette.SERIES)}
    return ":root{" + "".join(f"--{name}:{colour};" for name, colour in colours.items()) + "}"
