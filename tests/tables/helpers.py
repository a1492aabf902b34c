"""What the tests of tables share."""


def saved(folder, text, name="table.csv"):
    """` / ` stands for a line break."""
    path = folder / name
    path.write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
    return path


def dead_rules(done):
    findings = done.json["findings"]
    return sorted(f["rules"][0] for f in findings if f["kind"] in ("unreachable", "redundant"))
