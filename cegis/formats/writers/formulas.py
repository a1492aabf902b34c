"""Write programs in the spec language, SMT-LIB, SyGuS and `.bnet`."""

from collections import deque
from collections.abc import Mapping

from attrs import evolve

from cegis.formats.limits import MAX_WRITTEN_NODES
from cegis.formats.naming import renaming_comments
from cegis.formats.writers.common import Programs, banner, lines_text, spellings
from cegis.logic.formula import Formula, all_of, any_of, ite, walk
from cegis.logic.names import SMT_RESERVED, is_smt_reserved, quote, smt_symbol
from cegis.logic.notation import SMT_LIB, SPEC_LANGUAGE, plain, write, write_unfolded
from cegis.logic.programs import Expression
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError

_SMT_NAME = rf"(?!(?:{SMT_RESERVED})$)[^|\\\x00-\x1f]+"


def write_cegis(spec: Spec, programs: Programs) -> str:
    texts = {name: str(program) for name, program in programs.items()}
    # Programs that come with definitions are written again together, to name each part once.
    shared = [name for name, text in texts.items() if "\n" in text]
    taken = {*spec.inputs, *(name for names in spec.parameters.values() for name in names)}
    definitions, bodies = write([programs[name].formula for name in shared], taken=taken)
    texts.update(zip(shared, bodies, strict=True))
    lines = [f"define {name} = {text}" for name, text in definitions]
    lines += [f"{quote(name)} = {text}" for name, text in texts.items()]
    return lines_text([banner("#"), *lines])


def write_smt2(spec: Spec, programs: Programs) -> str:
    from cegis.formats.sygus.writer import function_symbols, parameter_list

    lines, symbols = [banner(";")], function_symbols(spec)
    for name, program in programs.items():
        parameters = spellings(spec.parameters_of(name), _SMT_NAME)
        renamed = renaming_comments(parameters.items(), ";")
        # A SyGuS answer may use the problem's macros, which are not defined here.
        if renamed or spec.format == "sygus" or isinstance(program, Expression):
            body = smt_body(program.formula, parameters)
        else:
            body = program.smt2
        signature = f"{smt_symbol(symbols[name])} {parameter_list(parameters.values())}"
        renamed += renaming_comments([(name, symbols[name])] * is_smt_reserved(name), ";")
        lines += [*renamed, f"(define-fun {signature} Bool {body})"]
    return lines_text(lines)


def smt_body(formula: Formula, names: Mapping[str, str]) -> str:
    notation = evolve(SMT_LIB, name=lambda name: smt_symbol(names[name]))
    definitions, (body,) = write([formula], notation, set(names.values()))
    opened = "".join(f"(let (({part} {text})) " for part, text in definitions)
    return opened + body + ")" * len(definitions)


def write_sygus(spec: Spec, programs: Programs) -> str:
    """The problem itself, for another solver."""
    from cegis.formats.sygus import write_problem

    return lines_text([banner(";")]) + write_problem(spec)


def write_bnet(spec: Spec, programs: Programs) -> str:
    from cegis.formats.bnet import RESERVED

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
