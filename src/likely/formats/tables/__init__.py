"""Tables as people save them: the one reader and writer behind joints, prediction and learning.

Importing this package loads Polars.
"""

from likely.formats.tables.codes import BLANK, UNKNOWN, encode, encode_frame
from likely.formats.tables.frames import like
from likely.formats.tables.grids import ROW
from likely.formats.tables.headers import match_columns
from likely.formats.tables.joints import joint_from_table, read_joint
from likely.formats.tables.numerals import numbers
from likely.formats.tables.reading import place, read_batches, read_table
from likely.formats.tables.states import variable_of
from likely.formats.tables.writing import write_batches, write_joint

__all__ = [
    "BLANK",
    "ROW",
    "UNKNOWN",
    "encode",
    "encode_frame",
    "joint_from_table",
    "like",
    "match_columns",
    "numbers",
    "place",
    "read_batches",
    "read_joint",
    "read_table",
    "variable_of",
    "write_batches",
    "write_joint",
]
