"""A number that is sometimes null, written as SMT-LIB."""

import z3

import cegis


def test_smt_lib_says_where_the_outcome_is_null(tmp_path):
    path = tmp_path / "fee.csv"
    path.write_text("a: 0..5,fee: 0..5?\n<=2,null\nany,4\n")
    result = cegis.simplify(path)
    assert result.to_json()["outputs"][0]["smt2"] is None
    definitions = cegis.emit("smt2", cegis.read_spec(path), result.programs)
    solver = z3.Solver()
    solver.from_string(f"""{definitions}
        (declare-const a Int)
        (assert (<= 0 a 5))
        (assert (not (ite (<= a 2) (|fee is null| a) (and (not (|fee is null| a)) (= (fee a) 4)))))
    """)
    assert solver.check() == z3.unsat
