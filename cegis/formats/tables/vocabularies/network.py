"""Addresses, protocols and ports, as firewalls spell them."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import cast

from cegis.formats.tables.cells import Interval, Word
from cegis.formats.tables.columns import Column
from cegis.formats.tables.vocabularies.base import (
    ANY_WORDS,
    Part,
    Vocabulary,
    splits,
    tested_cells,
    words_in,
)
from cegis.logic.points import Cube
from cegis.logic.types import Address, Bus, Number, Port, Protocol, Type, iana
from cegis.runtime.errors import InputError

IPV4 = re.compile(r"(?<![\w.])[0-9]{1,3}(?:\.(?:[0-9]{1,3}|[*xX])){3}(?![\w*]|\.[0-9])")
IPV6 = re.compile(
    r"(?<![\w:])(?:(?:[0-9a-f]{1,4}:){7}[0-9a-f]|(?:[0-9a-f]{1,4}:)*[0-9a-f]{0,4}::(?![g-z]))",
    re.IGNORECASE,
)
PROTOCOL_HEADER = re.compile(r"(?:(?:ip|l4|transport|network) ?)?(?:proto?|proto[ck]oll?[oe]?)s?")
PORT_HEADER = re.compile(r"(?:.* )?(?:s|d|src|dst|dest)?ports?(?: (?:range|number|no)s?)?")
_ALL_PROTOCOLS = frozenset({"ip", "-1", "all traffic", "all protocols"})
_TRANSPORTS = {"tcp", "udp", "icmp"}
_WHOLE_FAMILIES = {"any4": "0.0.0.0/0", "any6": "::/0"}


class Addresses(Vocabulary):
    """A host, a range, a prefix, or an address with a netmask or a wildcard mask."""

    @classmethod
    def infer(cls, columns: Sequence[Column]) -> Type | None:
        cells = [cell for cell in tested_cells(columns) if not cell.startswith('"')]
        has_ipv6 = any(":" in cell and IPV6.search(cell) for cell in cells)
        has_ipv4 = any(IPV4.search(re.sub(r"\S*::\S*", "", cell)) for cell in cells)
        if not (has_ipv4 or has_ipv6):
            return None
        if (has_ipv4 and has_ipv6) or any(cell.lower() in _WHOLE_FAMILIES for cell in cells):
            return Address(None)
        return Address(4 if has_ipv4 else 6)

    @classmethod
    def serves(cls, type: Type, column: Column) -> bool:
        return isinstance(type, Address)

    def members(self, word: Word) -> list[Part]:
        text = word.text.lower().removeprefix("host ")
        text = _WHOLE_FAMILIES.get(text, text)
        if "*" in text or "x" in text:
            return [self._starred(text)]
        for low, high in splits(text):
            if high.isdecimal():  # 10.0.0.1-9
                high = f"{low.rpartition('.')[0]}.{high}"
            return self.between(Interval(Word(low), Word(high)))
        address, *mask = re.split(" ?/ ?| (?:(?:net)?mask )?", text, maxsplit=1)
        code = self.code(Word(address))
        if not mask:
            return [Cube.of_point(code, self.type.width)]
        # A router's `0.0.0.0 255.255.255.255` is any address. After a slash, that mask is /32.
        if text.split() == ["0.0.0.0", "255.255.255.255"]:
            return [self._address.block(code, "0")]
        return [self._address.block(code, _netmask(address, mask[0]))]

    def between(self, interval: Interval) -> list[Part]:
        ends = [interval.low, interval.high]
        families = {end and self._address.address(self.code(end)).version for end in ends}
        if self._address.version is None and len(families) > 1:
            raise InputError("a range of addresses needs two ends of one family")
        return super().between(interval)

    def code(self, word: Word) -> int:
        try:
            return self.type.code(word.text)
        except InputError as error:
            raise InputError(error.cause + self.way_out) from None

    def bisect(self, word: Word) -> tuple[int, int]:
        code = self.code(word)
        return code, code + 1

    @property
    def _address(self) -> Address:
        return cast(Address, self.type)

    def _starred(self, text: str) -> Cube:
        octets = text.split(".")
        if octets[-1] == "*":
            octets += ["*"] * (4 - len(octets))
        address = ".".join("0" if octet in ("*", "x") else octet for octet in octets)
        mask = ".".join("0" if octet in ("*", "x") else "255" for octet in octets)
        return self._address.block(self.code(Word(address)), mask)


def _netmask(address: str, mask: str) -> str:
    """A dotted mask that starts with a 0 is a wildcard mask, which marks the bits that are free."""
    if "." not in mask:
        return mask
    ipv4 = Address()
    bits = ipv4.code(mask)
    if not bits:
        return "0" if address == "0.0.0.0" else "32"
    return mask if bits >> 31 else ipv4.value(bits ^ ipv4.mask)


class Protocols(Vocabulary):
    """By name or by number. `ip` and `-1` stand for all of them."""

    wildcards = ANY_WORDS | _ALL_PROTOCOLS

    @classmethod
    def infer(cls, columns: Sequence[Column]) -> Type | None:
        is_named_so = any(PROTOCOL_HEADER.fullmatch(column.words) for column in columns)
        cells = tested_cells(columns)
        if not is_named_so and not any(re.search("(?i)tcp|udp|icmp", cell) for cell in cells):
            return None
        words = words_in(cells)
        if any(word.quoted for word in words):
            return None
        parts = {part for word in words for part in _listed(word.text)}
        are_known = all(_is_protocol(part) or part in _ALL_PROTOCOLS for part in parts)
        if is_named_so and (not parts or parts & {*_TRANSPORTS, *_ALL_PROTOCOLS, "6", "17"}):
            return Protocol()
        return Protocol() if are_known and parts & iana.PROTOCOL_NUMBERS.keys() else None

    @classmethod
    def serves(cls, type: Type, column: Column) -> bool:
        is_byte = type == Number(0, 255) and PROTOCOL_HEADER.fullmatch(column.words)
        return isinstance(type, Protocol) or bool(is_byte)

    def members(self, word: Word) -> list[Part]:
        if ends := re.fullmatch("([0-9]+) ?- ?([0-9]+)", word.text):
            return self.between(Interval(Word(ends[1]), Word(ends[2])))
        if word.text == "0" and isinstance(self.type, Protocol) and not self.column.is_declared:
            raise InputError("firewalls differ on protocol 0; write any, or hopopt")
        codes = [self.code(Word(part)) for part in _listed(word.text)]
        return [(code, code) for code in codes]

    def between(self, interval: Interval) -> list[Part]:
        return Vocabulary(Number(0, 255), self.column).between(interval)

    def code(self, word: Word) -> int:
        try:
            return Protocol().code(word.text)
        except InputError as error:
            raise InputError(error.cause + self.way_out) from None


def _listed(text: str) -> list[str]:
    """`tcp/udp` is two protocols."""
    text = text.lower()
    if text in _ALL_PROTOCOLS or text in iana.PROTOCOL_NUMBERS:
        return [text]
    parts = re.split(r" ?[/+_-] ?| ", text)
    return parts if all(part.isalnum() and not part.isdecimal() for part in parts) else [text]


def _is_protocol(text: str) -> bool:
    return text in iana.PROTOCOL_NUMBERS or (text.isdecimal() and len(text) < 4)


class Ports(Vocabulary):
    """Numbers, the names of services, and ranges such as `1024:65535` or `range 20 21`."""

    wildcards = ANY_WORDS | {"n/a", "-1"}
    range_mark = re.compile(r" ?[-:\u2013\u2014] ?")

    @classmethod
    def infer(cls, columns: Sequence[Column]) -> Type | None:
        is_named_so = any(PORT_HEADER.fullmatch(column.words) for column in columns)
        is_service = any(column.words in ("service", "services") for column in columns)
        if not (is_named_so or is_service):
            return None
        words = words_in(tested_cells(columns, cls.wildcards))
        if any(word.quoted or "." in word.text for word in words):
            return None
        has_number = any(re.fullmatch("(?:range )?[0-9:\u2013 -]+", word.text) for word in words)
        has_service = any(word.text.lower() in iana.SERVICES for word in words)
        is_port = (has_number or has_service) if is_named_so else (has_number and has_service)
        return Port() if is_port else None

    @classmethod
    def serves(cls, type: Type, column: Column) -> bool:
        is_word = type == Number(0, 65535) and PORT_HEADER.fullmatch(column.words)
        return isinstance(type, Port) or bool(is_word)

    @cached_property
    def plain(self) -> dict[str, str]:
        cells = tested_cells([self.column], self.wildcards)
        for cell in cells:
            if re.search(r"[0-9],0[0-9]|^[<>=]+ ?[0-9]{1,2},[0-9]{3}$", cell):
                raise self.column.refusal(cell, "write a port's number without grouping")
        return {cell: _as_plain_range(cell) for cell in cells if " " in cell or ":" in cell}

    def bisect(self, word: Word) -> tuple[int, int]:
        if word.text.lower().startswith("0x"):
            return self.type.bisect(Bus(16).code(word.text))
        return Port().bisect(word.text)

    def code(self, word: Word) -> int:
        first, after = self.bisect(word)
        if first == after:
            raise InputError(f"a port is a whole number from 0 to 65535{self.way_out}")
        return first


def _as_plain_range(cell: str) -> str:
    """Cisco's `range 20 21`, and the open ends of iptables, `1024:` and `:1023`."""
    cell = re.sub(r"(?i)\brange (\S+) ([^\s,]+)", r"\1..\2", cell)
    cell = re.sub(r"^:(?=[0-9])", "<=", cell)
    return re.sub(r"^([0-9]+):$", r">=\1", cell)
