"""The colours of every picture, chosen to stay apart under each kind of colour blindness.

The hues are Okabe and Ito's. Colour is never the only sign: shapes and labels say the same.
"""

BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
PINK = "#CC79A7"
SKY = "#56B4E9"
VERMILION = "#D55E00"
YELLOW = "#F0E442"
GREY = "#8A94A0"

SERIES = (BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, YELLOW, GREY)

# What a colour means, wherever it appears.
BELIEF = BLUE
EVIDENCE = ORANGE
INTERVENTION = PINK
DECISION = GREEN
UTILITY = VERMILION

INK = "#1C2530"
MUTED = "#5B6673"
LINE = "#C3CAD3"
TRACK = "#EBEEF2"
PAPER = "#FFFFFF"


def tint(colour: str, strength: float) -> str:
    """The colour mixed with white: at strength 1 it is itself, at 0 white."""
    channels = bytes.fromhex(colour[1:])
    return "#" + bytes([round(255 - strength * (255 - channel)) for channel in channels]).hex()
