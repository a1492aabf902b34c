"""Explain a forest's refusal: why it refused, and the least change that it would accept."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier

import cegis

INPUTS = "age: 18..90  years_employed: 0..50  income: 0..200  debt: 0..100"  # money in thousands

# Generated applicants, and a model that learns how they were decided.
rows = np.random.default_rng(0).integers([18, 0, 0, 0], [91, 51, 201, 101], size=(2000, 4))
_, years, income, debt = rows.T
labels = np.where((income > 40 + debt) | (years >= 8) & (debt < 50), "approved", "refused")
model = RandomForestClassifier(20, max_depth=5, random_state=0).fit(rows, labels)

applicant = {"age": 21, "years_employed": 3, "income": 35, "debt": 40}
with cegis.Verifier(model, inputs=INPUTS) as verifier:
    print("refused because of", verifier.reason(applicant))
    for fixed in (["age"], ["age", "years_employed"], ["age", "years_employed", "debt", "income"]):
        match verifier.contrast(applicant, to="approved", fixed=fixed, timeout=30):
            case cegis.Counterexample(inputs=nearest):
                assert model.predict([list(nearest.values())])[0] == "approved"
                changes = {name: v for name, v in nearest.items() if v != applicant[name]}
                print(f"with {fixed} fixed, approved at {changes}")
            case cegis.NoneNearby():
                print(f"with {fixed} fixed, no applicant is approved")
            case cegis.Unknown(reason=reason):
                print(f"with {fixed} fixed, undecided: {reason}")
