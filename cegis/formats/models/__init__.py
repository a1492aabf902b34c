"""Fitted decision trees and their ensembles, exact in their own floating-point arithmetic."""
