"""Any spec as a SyGuS-IF 2.1 problem."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from attrs import evolve

from cegis.formats.naming import Namer, renaming_comments
from cegis.logic.formula import TRUE, Formula
from cegis.logic.grammar import Grammar
from cegis.logic.names import is_smt_reserved, smt_symbol
from cegis.logic.notation import SMT_LIB, write
from cegis.logic.spec import Spec
from cegis.logic.terms import Sort, Term, macros_in, smt_text, sort_text, subterms, term_of
from cegis.runtime.errors import InputError

_SHORT = 8  # a shared term of fewer nodes is written again instead of being named
Symbol = Callable[[str], str]


def replacements(spec: Spec) -> dict[str, str]:
    """A new name for each reserved one: input, output, parameter, macro or nonterminal."""
    names = [*spec.inputs, *spec.outputs, *(x for xs in spec.parameters.values() for x in xs)]
    names += [name for grammar in spec.grammars.values() for name in grammar.rules]
    for macro in macros_in(grammar_terms(spec)):
        names += [macro.name, *dict(macro.parameters)]
    namer = Namer(names)
    reserved = filter(is_smt_reserved, dict.fromkeys(names))
    return {name: namer.fresh(_unreserved(name)) for name in reserved}


def _unreserved(name: str) -> str:
    stem = re.sub(r"\W", "_", name) + "_"
    return stem if stem[0].isalpha() and not is_smt_reserved(stem) else f"n{stem}"


def function_symbols(spec: Spec) -> dict[str, str]:
    """By output. An output and an input cannot share a name here, as they may in a circuit."""
    new, inputs = replacements(spec), set(spec.inputs)
    namer = Namer((*spec.inputs, *spec.outputs, *new.values()))
    stems = {name: new.get(name, name) for name in spec.outputs}
    return {name: namer.fresh(stem) if name in inputs else stem for name, stem in stems.items()}


def smt_body(formula: Formula, names: Mapping[str, str]) -> str:
    notation = evolve(SMT_LIB, name=lambda name: smt_symbol(names[name]))
    definitions, (body,) = write([formula], notation, set(names.values()))
    opened = "".join(f"(let (({part} {text})) " for part, text in definitions)
    return opened + body + ")" * len(definitions)


def parameter_list(names: Iterable[str], symbol: Symbol = smt_symbol) -> str:
    return _sorted_list(((name, "Bool") for name in names), symbol)


def grammar_terms(spec: Spec) -> list[Term]:
    grammars = dict.fromkeys(spec.grammars[name] for name in spec.outputs if name in spec.grammars)
    return [term for grammar in grammars for terms in grammar.rules.values() for term in terms]


def write_problem(spec: Spec) -> str:
    symbols, patterns = function_symbols(spec), grammar_terms(spec)
    if any(node.op in ("let", "bound") for node in subterms(patterns)):
        raise InputError("SyGuS-IF 2 cannot express a grammar with let", spec.source)
    macros, new = macros_in(patterns), replacements(spec)

    def symbol(name: str) -> str:
        return smt_symbol(new.get(name, name))

    taken = [*spec.inputs, *new.values(), *symbols.values(), *(macro.name for macro in macros)]
    parts = spec.constraint.args if spec.constraint.op == "and" else [spec.constraint]
    stated = [("assume", term_of(spec.assume))] if spec.assume is not TRUE else []
    whole = term_of(spec.constraint)
    separate = len(parts) > 1 and not _worth_naming(whole)
    stated += [("constraint", term) for term in (whole.args if separate else [whole])]
    everything = subterms([*patterns, *(m.body for m in macros), *(term for _, term in stated)])
    lines = renaming_comments(new.items(), ";")
    lines.append(f"(set-logic {'UF' if all(n.sort == 'Bool' for n in everything) else 'ALL'})")
    for macro in macros:
        body = _shared_text(macro.body, [*taken, *dict(macro.parameters)], symbols, symbol)
        signature = f"{_sorted_list(macro.parameters, symbol)} {sort_text(macro.body.sort)}"
        lines.append(f"(define-fun {symbol(macro.name)} {signature} {body})")
    for output, name in symbols.items():
        grammar = _grammar_text(spec.grammars[output], symbol) if output in spec.grammars else ""
        parameters = parameter_list(spec.parameters_of(output), symbol)
        lines.append(f"(synth-fun {smt_symbol(name)} {parameters} Bool{grammar})")
    lines += [f"(declare-var {symbol(name)} Bool)" for name in spec.inputs]
    lines += [f"({word} {_shared_text(term, taken, symbols, symbol)})" for word, term in stated]
    return "\n".join([*lines, "(check-synth)", ""])


def _sorted_list(pairs: Iterable[tuple[str, Sort]], symbol: Symbol) -> str:
    return f"({' '.join(f'({symbol(name)} {sort_text(sort)})' for name, sort in pairs)})"


def _grammar_text(grammar: Grammar, symbol: Symbol) -> str:
    nodes = subterms(term for terms in grammar.rules.values() for term in terms)
    used = {node.data: node.sort for node in nodes if node.op == "nonterminal"}
    sorts = {
        n: terms[0].sort if terms else used.get(n, "Bool") for n, terms in grammar.rules.items()
    }
    groups = []
    for name, terms in grammar.rules.items():
        alternatives = " ".join(smt_text(term, symbol=symbol) for term in terms)
        alternatives = alternatives or symbol(name)  # which derives nothing
        groups.append(f"({symbol(name)} {sort_text(sorts[name])} ({alternatives}))")
    return f"\n  {_sorted_list(sorts.items(), symbol)}\n  (" + "\n   ".join(groups) + ")"


def _worth_naming(root: Term) -> set[Term]:
    nodes = subterms([root])
    uses = Counter(arg for node in nodes for arg in node.args)
    sizes: dict[Term, int] = {}
    for node in nodes:
        sizes[node] = min(_SHORT, 1 + sum(sizes[arg] for arg in node.args))
    return {node for node in nodes if uses[node] > 1 and sizes[node] == _SHORT}


def _shared_text(
    root: Term, taken: Sequence[str], symbols: Mapping[str, str], symbol: Symbol
) -> str:
    """The term with a `let` for what it shares, one for each layer of the graph."""
    named = _worth_naming(root)
    namer = Namer(taken if named else ())
    layers: list[dict[str, Term]] = []
    new: dict[Term, Term] = {}
    depths: dict[Term, int] = {}
    for node in subterms([root]):
        data = symbols[node.data] if node.op == "call" else node.data
        new[node] = Term(node.op, tuple(new[arg] for arg in node.args), data, node.sort)
        depths[node] = max((depths[arg] for arg in node.args), default=0)
        if node in named:
            if depths[node] == len(layers):
                layers.append({})
            name = namer.fresh("t")
            layers[depths[node]][name] = new[node]
            new[node], depths[node] = Term("bound", (), name, node.sort), depths[node] + 1
    term = new[root]
    for layer in reversed(layers):
        term = Term("let", (*layer.values(), term), tuple(layer), term.sort)
    return smt_text(term, symbol=symbol)
