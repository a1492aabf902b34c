"""Models of DMN 1.1 to 1.5, read as engines run them.

`document` parses the XML, and `model` finds its decisions. `tables` reads each decision table as a
rule table, which is all that one table with one result needs. Anything more is evaluated on all
inputs at once (`cases`, `expressions`, `hits`, `decisions`), and `composition` makes a spec of it.
`editing` changes a table's rules and leaves every other byte.
"""
