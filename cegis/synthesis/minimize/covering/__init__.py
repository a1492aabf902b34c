"""Weighted set covering: choose the cheapest columns that meet every row."""
