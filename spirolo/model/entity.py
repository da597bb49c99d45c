"""The base of the objects that a parsed file's model is made of."""

from msgspec import Struct


class Entity(Struct, eq=False):
    """Equal only to itself. A struct is built several times faster than a class with `__init__`."""

    # The fields lead to every other entity of the file.
    __repr__ = object.__repr__
