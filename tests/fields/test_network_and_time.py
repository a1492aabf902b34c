"""Addresses of both families, protocols, ports and times, from the spec language to code."""

from ipaddress import ip_address, ip_network
from itertools import product

import pytest

import cegis

SPEC = """
inputs src: ip  proto: protocol  to: port  at: time
outputs verdict: {allow, deny, log}
require verdict == (if src in 2001:db8::/32 & proto in {tcp, 17} then allow
    elif src in 10.0.0.0/8 & to == ssh & at in 08:00..17:59 then allow
    elif src in {::/0, 192.168.0.1} & proto != icmp then log else deny)
"""
SOURCES = [
    "::",
    "2001:db8::1",
    "2001:db9::",
    "::ffff:10.0.0.1",
    "10.0.0.1",
    "192.168.0.1",
    "0.0.0.0",
]


def meaning(src, proto, to, at):
    address = ip_address(src)
    if address in ip_network("2001:db8::/32") and proto in ("tcp", "udp"):
        return "allow"
    if address in ip_network("10.0.0.0/8") and to == 22 and "08:00" <= at < "18:00":
        return "allow"
    return "log" if (address.version == 6 or src == "192.168.0.1") and proto != "icmp" else "deny"


@pytest.mark.parametrize("job", [cegis.synthesize, cegis.simplify])
def test_the_result_and_its_code_mean_what_the_spec_says(job):
    spec = cegis.parse_spec(SPEC)
    programs = job(spec).programs
    exec(cegis.emit("python", spec, programs), code := {})
    table = cegis.parse_spec(cegis.emit("csv", spec, programs), format="csv").stated
    for point in product(
        SOURCES, ["tcp", "icmp", "gre", 200], [22, 23], ["07:59", "08:00", "18:00"]
    ):
        found = programs["verdict"](point), code["verdict"](*point), table["verdict"](point)
        assert found == (meaning(*point),) * 3, point


def test_random_counterexamples_teach_blocks_of_either_family():
    spec = "inputs a: ip\noutputs y\nrequire y <-> a in {8000::/1, 10.0.0.0/8}"
    assert cegis.synthesize(spec, rule="random")["y"].size == 2


def test_python_takes_a_float_for_the_declared_value_beside_it():
    spec = cegis.parse_spec("inputs x: 0.0..1.0\noutputs y\nrequire y <-> x <= 0.3")
    exec(cegis.emit("python", spec, cegis.simplify(spec).programs), code := {})
    assert [code["y"](x) for x in (0.1 + 0.2, 0.7 - 0.3)] == [True, False]


def test_c_renames_the_macros_of_its_own_header():
    spec = cegis.parse_spec("inputs SIZE_MAX: 0..9\noutputs y\nrequire y <-> SIZE_MAX < 5")
    assert "int32_t SIZE_MAX_)" in cegis.emit("c", spec, cegis.simplify(spec).programs)
