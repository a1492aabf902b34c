"""Every limit on what is read or written. The table in docs/reference/formats.md repeats them."""

from cegis.runtime.errors import InputError

MAX_FILE_BYTES = 64 << 20
MAX_PARSED_CHARACTERS = 8 << 20  # formula languages, whose syntax trees cost more than rows do
MAX_INPUTS = 100_000
MAX_OUTPUTS = 100_000
MAX_INPUTS_TIMES_OUTPUTS = 25_000_000
MAX_NESTING = 20_000
MAX_GATES = 1_000_000  # also the clauses of a DIMACS file
MAX_TABLE_BITS = 200_000_000  # rows times bits
MAX_RULES = 100_000  # of a rule table
MAX_BUS_BITS = 256  # sums of such words stay within what the arithmetic takes
MAX_SHEET_CELLS = 20_000_000  # of a workbook's sheet, the empty ones between included
MAX_UNPACKED_BYTES = 256 << 20  # of a workbook
MAX_XML_DEPTH = 200
MAX_FEEL_CHARACTERS = 1_000_000  # of one entry or expression
MAX_FEEL_DEPTH = 100
MAX_FEEL_NODES = 100_000  # of an expression, with the decisions that it uses written out
MAX_DECISION_VALUES = 4096  # of one decision or expression of a DMN model
MAX_CALLS = 2000  # of the business knowledge models of one DMN file
MAX_THRESHOLDS = 1000  # of a table whose tests each get a bit
MAX_CLASSES = 32  # of a label that gets one output for each
MAX_WRITTEN_TERMS = 10_000  # for one output of a PLA that is worked out from another form
MAX_WRITTEN_NODES = 1_000_000  # where nothing can be shared: a network's rule, a grammar's leaf
MAX_FUNCTION_STEPS = 100_000  # of a Python function, with loops unrolled and calls inlined
MAX_CALL_DEPTH = 24  # of Python functions, and of business knowledge models
MAX_OPEN_ITERATIONS = 64  # of a `while` loop whose end depends on the inputs
MAX_FUNCTION_OUTCOMES = 2000
MAX_LEAF_CELLS = 100_000_000  # leaves times features of a model: 800 MB
MAX_Z3_CASES = 50_000  # splits of the arithmetic in one Z3 expression


def check_limit(amount: int, limit: int, what: str, source: str, line: int | None = None) -> None:
    if amount > limit:
        found = f"{amount:,}" if amount < 10**18 else "over a quintillion"
        raise InputError(f"too many {what}: {found}; the limit is {limit:,}", source, line)


def check_signals(inputs: int, outputs: int, source: str, line: int | None = None) -> None:
    check_limit(inputs, MAX_INPUTS, "inputs", source, line)
    check_limit(outputs, MAX_OUTPUTS, "outputs", source, line)
    check_limit(inputs * outputs, MAX_INPUTS_TIMES_OUTPUTS, "inputs times outputs", source, line)
