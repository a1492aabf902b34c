"""What counts as a label, and which labels are the same class."""

from math import isfinite, isnan
from typing import Any

import numpy as np
from attrs import Factory, define

from cegis.formats.tables.vocabularies.bits import bits_of
from cegis.formats.tables.vocabularies.numerals import number_of, plain_value
from cegis.runtime.errors import InputError


@define
class LabelReader:
    regression: bool
    is_table: bool  # then letter case is no difference, and True may be spelled `yes`
    classes: list[Any] = Factory(list)  # in the order of their first use

    def read(self, label: Any) -> Any:
        """The label as it is kept, or None for none."""
        label = label.item() if isinstance(label, np.generic) else label
        if not isinstance(label, str | int | float | None):
            raise InputError(f"a label is a text or a number, not {label!r}")
        if label is None or label == "" or (isinstance(label, float) and isnan(label)):
            return None
        has_texts = bool(self.classes) and isinstance(self.classes[0], str)
        if self.regression or (self.classes and not has_texts):
            label = _number(label)
        if self.regression:
            return label
        if label not in self.classes and self.is_table:
            label = self._spelled(label, has_texts)
        if has_texts and not isinstance(label, str):
            raise InputError(f"a label here is a text, not {label!r}")
        if label not in self.classes:
            self.classes.append(label)
        return self.classes[self.classes.index(label)]

    def _spelled(self, label: Any, has_texts: bool) -> Any:
        bits = {} if isinstance(label, str) else bits_of(list(map(str, self.classes))) or {}
        for old in self.classes:
            if str(old).casefold() == str(label).casefold() or bits.get(str(old)) == label:
                return old
        if has_texts:
            return str(label)
        return int(label) if isinstance(label, bool) else label


def _number(label: str | float) -> float:
    if isinstance(label, str) and (number := number_of(label)) is not None:
        label = plain_value(number)
    if isinstance(label, str) or not isfinite(label):
        raise InputError(f"a label here is a finite number, not {label!r}")
    return label
