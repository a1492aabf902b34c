"""The inputs that a function's parameters stand for, and how a point becomes its arguments."""

import inspect
import re
import reprlib
from collections.abc import Callable, Sequence
from inspect import Parameter
from typing import Any

from cegis import formats
from cegis.core.oracle import checked_names
from cegis.logic.fields import Field, Signature
from cegis.logic.names import quote
from cegis.logic.types import BOOL, Enum
from cegis.oracles.functions.annotations import Annotation, is_silent, read_annotation, resolved
from cegis.oracles.functions.usage import compared_with_others
from cegis.runtime.errors import InputError

_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


class Parameters:
    """An input's type is the one that `inputs` states, or else its annotation, or else bool."""

    def __init__(
        self, function: Callable[..., object], inputs: Sequence[str] | Signature | None
    ) -> None:
        self._function = function
        try:
            found = inspect.signature(function)
        except (TypeError, ValueError):
            found = inspect.Signature([Parameter("bits", Parameter.VAR_POSITIONAL)])
        self.returns = resolved(found.return_annotation, function)
        kinds = {parameter.kind for parameter in found.parameters.values()}
        named = {
            name: parameter
            for name, parameter in found.parameters.items()
            if parameter.kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
        }
        if inputs is None:
            if Parameter.VAR_POSITIONAL in kinds or (not named and Parameter.VAR_KEYWORD in kinds):
                raise InputError(
                    "the function's parameters do not name its inputs; give the inputs"
                )
            inputs = [name for name, p in named.items() if p.default is p.empty]
        stated = _stated(inputs)
        positional = [p for p in named.values() if p.kind in _POSITIONAL]
        # Bare names of bits go in order, whatever the parameters are called.
        is_typed = any(stated.values()) or any(
            self._read(p).type not in (None, BOOL) for p in named.values()
        )
        takes_them = len(stated) <= len(positional) or Parameter.VAR_POSITIONAL in kinds
        fits = stated.keys() <= named.keys() or (not takes_them and Parameter.VAR_KEYWORD in kinds)
        has_keywords = any(n in named and named[n].kind is Parameter.KEYWORD_ONLY for n in stated)
        if fits and (is_typed or has_keywords or not takes_them):
            matched = [named.get(name) for name in stated]
            only = [p.name for p in positional if p.kind is p.POSITIONAL_ONLY and p.name in stated]
            self._in_order = [list(stated).index(name) for name in only]
            self._by_name = [(n, i) for i, n in enumerate(stated) if n not in only]
        else:
            matched = [*positional, *[None] * len(stated)][: len(stated)]
            self._in_order, self._by_name = list(range(len(stated))), []
        self._annotations = [self._read(parameter) for parameter in matched]
        self.signature = Signature(
            tuple(self._field(*item, p) for item, p in zip(stated.items(), matched, strict=True))
        )
        varied = {parameter.name for parameter in matched if parameter} | stated.keys()
        self.held = {
            name: " ".join(reprlib.repr(parameter.default).split())
            for name, parameter in named.items()
            if name not in varied
        }
        self.assumed_bits = {  # by input: the parameter, of which nothing says that it is a bool
            name: parameter.name
            for (name, field), parameter in zip(stated.items(), matched, strict=True)
            if parameter and field is None and is_silent(self._annotation(parameter))
        }
        if name := compared_with_others(function, set(self.assumed_bits.values())):
            raise no_bool(name, "is used as a number or a name")
        try:
            found.bind(*self._in_order, **dict(self._by_name))
        except TypeError as error:
            raise InputError(f"the inputs do not fit the function's parameters: {error}") from None

    def call(self, point: int) -> object:
        parts = zip(self._annotations, self.signature, self.signature.codes(point), strict=True)
        values = [annotation.argument(field.type, code) for annotation, field, code in parts]
        keywords = {name: values[index] for name, index in self._by_name}
        return self._function(*[values[index] for index in self._in_order], **keywords)

    def _annotation(self, parameter: Parameter | None) -> Any:
        return resolved(parameter.annotation, self._function) if parameter else Parameter.empty

    def _read(self, parameter: Parameter | None) -> Annotation:
        return read_annotation(self._annotation(parameter))

    def _field(self, name: str, stated: Field | None, parameter: Parameter | None) -> Field:
        annotation = self._annotation(parameter)
        type = read_annotation(annotation).type
        if stated is not None:
            if isinstance(type, Enum):  # each value must be one that the function knows
                for code in range(stated.type.count):
                    Field(name, type).code(stated.type.value(code))
            return stated
        if type is None and not is_silent(annotation):
            raise InputError(
                f"cannot tell the values of parameter {name!r} from "
                f"{inspect.formatannotation(annotation)}; annotate it as bool, an Enum, a Literal "
                f'or Annotated[int, range(0, 101)], or give inputs such as "{name}: 0..100"'
            )
        return Field(name, type or BOOL)


def no_bool(name: str, sign: str) -> InputError:
    """The error about a parameter that would wrongly be tried with False and True alone."""
    return InputError(
        f"parameter {name!r} has no annotation, and {sign}; annotate it, "
        f'or give inputs such as "{name}: 0..100" or "{name}: bool"'
    )


def _stated(inputs: Sequence[str] | Signature) -> dict[str, Field | None]:
    """By name: the field, if a type is stated."""
    if isinstance(inputs, Signature):
        return {field.name: field for field in inputs}
    if not isinstance(inputs, str):
        return dict.fromkeys(checked_names(inputs))
    return {
        field.name: field
        if re.search(rf"(?<!\w){re.escape(quote(field.name))}\s*:", inputs) or field.type != BOOL
        else None
        for field in formats.parse_signature(inputs)
    }
