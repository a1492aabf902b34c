# Not every CSV file is a rule table, so give `files:` to say which of yours are.
- id: cegis-lint
  name: cegis lint
  description: Find conflicts, dead rules and gaps in rule tables.
  entry: cegis lint
  language: python
  files: '(\.dmn|rules[^/]*\.(csv|tsv))$'
- id: cegis-lint-fix
  name: cegis lint --fix
  description: Delete the rules that do nothing, and report what else is wrong.
  entry: cegis lint --fix
  language: python
  files: '(\.dmn|rules[^/]*\.(csv|tsv))$'
