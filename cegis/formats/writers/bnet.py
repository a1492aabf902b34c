"""Programs as the rules of a Boolean network."""

from collections import deque

from attrs import evolve

from cegis.formats.bnet import RESERVED
from cegis.formats.limits import MAX_WRITTEN_NODES
from cegis.formats.naming import renaming_comments
from cegis.formats.writers.common import Programs, banner, lines_text, spellings
from cegis.logic.formula import Formula, all_of, any_of, ite, walk
from cegis.logic.notation import SPEC_LANGUAGE, plain, write_unfolded
from cegis.logic.programs import Expression
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError


def write(spec: Spec, programs: Programs) -> str:
    read = [name for output in programs for name in spec.parameters_of(output)]
    names = spellings([*programs, *read], rf"(?!(?i:{'|'.join(RESERVED)})$)[A-Za-z_][A-Za-z0-9_]*")
    notation = evolve(SPEC_LANGUAGE, name=names.__getitem__, constants=("0", "1"))
    lines = [banner("#"), *renaming_comments(names.items()), "targets, factors"]
    for name, program in programs.items():
        formula = _without_xor(program.formula)
        if Expression(program.inputs, formula).size > MAX_WRITTEN_NODES:
            cause = f"as a network rule, {name!r} takes more than {MAX_WRITTEN_NODES:,} nodes"
            raise InputError(f"{cause}; choose another format")
        lines.append(f"{names[name]}, {write_unfolded(formula, notation)}")
    return lines_text(lines)


def _without_xor(formula: Formula) -> Formula:
    (root,) = plain([formula])
    new: dict[Formula, Formula] = {}
    for node in walk([root]):
        args = deque(new[arg] for arg in node.args)
        if node.op == "xor":
            while len(args) > 1:  # a balanced tree grows with the square, not exponentially
                left, right = args.popleft(), args.popleft()
                args.append(ite(left, ~right, right))
            new[node] = args[0]
        elif node.op in ("and", "or"):
            new[node] = (all_of if node.op == "and" else any_of)(args)
        else:
            new[node] = ~args[0] if args else node
    return new[root]
