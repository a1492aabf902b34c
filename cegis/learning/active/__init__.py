"""Active learning: `sampling` picks the rows, on the beliefs of programs or of any estimator."""
