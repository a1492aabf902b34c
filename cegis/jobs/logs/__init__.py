"""The query log, and the JSON that it shares with `verify` and `serve`."""
