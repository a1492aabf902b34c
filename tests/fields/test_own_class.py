"""A user's program class on fields, against enumeration."""

import pytest

import cegis

SPEC = """
inputs age: 0..20 member
outputs fare: {child, full, free}
require fare == (if age < 7 then free else full)
"""


class Listed(cegis.ProgramClass):
    takes_fields = True

    def members(self):
        for bound in range(21):
            for low in self.type.values:
                text = f"if age < {bound} then {low} else full"
                yield cegis.parse_program(text, self.signature, type=self.type)


class Fitted(cegis.ProgramClass):
    takes_fields = True

    def fit(self, examples, max_size):
        for member in Listed.members(self):
            fits = all(member(point) == self.type.value(code) for point, code in examples.items())
            if fits and (max_size is None or member.size <= max_size):
                return member


@pytest.mark.parametrize("kind", [Listed, Fitted])
@pytest.mark.parametrize("rule", ["smallest", "l1", "random"])
def test_it_learns_a_typed_output(kind, rule):
    program = cegis.synthesize(SPEC, program_class=kind, rule=rule)["fare"].program
    found = [program({"age": age, "member": False}) for age in range(21)]
    assert found == ["free"] * 7 + ["full"] * 14


def test_only_a_listed_class_proves_that_nothing_fits():
    spec = SPEC.replace("age < 7", "member")
    assert cegis.synthesize(spec, program_class=Listed).status == "unrealizable"
    assert cegis.synthesize(spec, program_class=Fitted).status == "unknown"
