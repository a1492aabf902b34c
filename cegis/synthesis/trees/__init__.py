"""Decision trees as guesses at a function that is known through counterfactuals."""
