"""The mark of what a saved model may hold."""

from typing import ClassVar


class Stored:
    """A dataclass that is saved by its fields, and rebuilt from them.

    Fields may hold numbers, text, None, arrays, data frames, tuples, dicts with text keys, and
    other `Stored` objects. Class and field names are part of the saved format. The module must
    not import scikit-learn or SciPy at the top, so that `geoml predict` starts fast.
    """

    forms: ClassVar[dict[str, type]] = {}

    def __init_subclass__(cls) -> None:
        Stored.forms[cls.__name__] = cls
