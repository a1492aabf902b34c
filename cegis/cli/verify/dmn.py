"""What an answer about DMN models leaves open."""

from cegis.cli.summary import values_text
from cegis.cli.verify.request import Report
from cegis.core.answers import Counterexample, Verified
from cegis.oracles.dmn_verdicts import ModelCheck


def add_caveats(report: Report, check: ModelCheck) -> None:
    caveats, record = check.caveats, report.record
    if isinstance(report.answer, Verified) and caveats.scope:
        record["scope"] = "; ".join(filter(None, [record.get("scope"), caveats.scope]))
        report.text += f" for {caveats.scope}"
    if isinstance(report.answer, Counterexample) and check.beside:
        record["beside"] = check.beside
        report.add_line(f"the two differ with {values_text(check.beside)}")
    if isinstance(report.answer, Counterexample) and caveats.doubt:
        record["doubt"] = caveats.doubt
        report.add_line(f"this input may be impossible, since {caveats.doubt}")
