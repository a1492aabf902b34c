"""Addresses, protocols and ports."""

from ipaddress import IPv4Address, IPv6Address, ip_address

from attrs import field, frozen

from cegis.logic.points import Cube
from cegis.logic.types import iana
from cegis.logic.types.base import Type, Value
from cegis.logic.types.enums import Enum
from cegis.logic.types.numbers import Number
from cegis.runtime.errors import InputError, close_match

_FIRST_IPV4 = 1 << 128  # where both families share a field, IPv4 follows all of IPv6
_IPV4_MASK = (1 << 32) - 1


@frozen
class Address(Type):
    """An IP address of one `version`, or of either if that is None. Its value is its text."""

    version: int | None = 4
    is_ordered = True

    @property
    def count(self) -> int:
        return {4: 1 << 32, 6: 1 << 128, None: _FIRST_IPV4 + (1 << 32)}[self.version]

    def address(self, code: int) -> IPv4Address | IPv6Address:
        """The code as the standard library holds it."""
        if self.version == 4 or code >= _FIRST_IPV4:
            return IPv4Address(code & _IPV4_MASK)
        return IPv6Address(code)

    def value(self, code: int) -> str:
        return str(self.address(code))

    def code(self, value: Value) -> int:
        try:
            address = ip_address(str(value))
        except ValueError:
            address = None
        if address is None or self.version not in (None, address.version):
            raise InputError(f"{value} is not an {self.family} address")
        if self.version is None and address.version == 4:
            return _FIRST_IPV4 + int(address)
        return int(address)

    def block(self, code: int, mask: str) -> Cube:
        """The addresses that agree with this one under a prefix's length, or a dotted netmask."""
        bits = 32 if self.version == 4 or code >= _FIRST_IPV4 else 128
        if "." in mask and bits == 32:
            free = Address().code(mask) ^ _IPV4_MASK
        elif mask.isdecimal() and len(mask) < 4 and int(mask) <= bits:
            free = (1 << bits - int(mask)) - 1
        else:
            raise InputError(f"the length of a prefix is from 0 to {bits}, not {mask}")
        return Cube(self.mask ^ free, code & ~free)

    def block_text(self, block: Cube) -> str:
        """An address alone, with a prefix's length, or with a netmask."""
        address = self.address(block.value)
        everything = (1 << address.max_prefixlen) - 1
        free = everything & ~block.mask
        if not free:
            return str(address)
        if free & (free + 1):
            return f"{address}/{type(address)(everything ^ free)}"
        return f"{address}/{address.max_prefixlen - free.bit_length()}"

    @property
    def family(self) -> str:
        """For messages."""
        return "IP" if self.version is None else f"IPv{self.version}"

    def __str__(self) -> str:
        return self.family.lower()


@frozen(cache_hash=True)
class Protocol(Enum):
    """An IP protocol. Its code is its number, and its value its name where it has a common one."""

    values: tuple[Value, ...] = field(
        default=tuple(iana.PROTOCOLS.get(number, number) for number in range(256)),
        init=False,
        eq=False,
        repr=False,
    )

    def code(self, value: Value) -> int:
        word = str(value).lower()
        if word in iana.PROTOCOL_NUMBERS:
            return iana.PROTOCOL_NUMBERS[word]
        if word.isdecimal() and len(word) < 4 and int(word) < self.count:
            return int(word)
        hint = close_match(word, tuple(iana.PROTOCOL_NUMBERS))
        raise InputError(f"{value!r} is no protocol's name, nor a number from 0 to 255{hint}")

    def __str__(self) -> str:
        return "protocol"


@frozen
class Port(Number):
    """A TCP or UDP port. It is given by its number, or by the name of a well-known service."""

    low: int = 0
    high: int = 65535
    scale: int = 0

    def bisect(self, constant: Value) -> tuple[int, int]:
        word = str(constant).lower()
        if word[:1].isalpha() and word not in iana.SERVICES:
            raise InputError(f"{constant!r} is no well-known service; give its port's number")
        return Number.bisect(self, iana.SERVICES.get(word, constant))

    def __str__(self) -> str:
        return "port"
