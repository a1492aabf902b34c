site_name: cegis
site_description: Counterexample-guided synthesis whose learner knows how counterexamples are chosen
strict: true
exclude_docs: "*.py"
hooks: [docs/generated.py]
validation:
  anchors: warn
  omitted_files: warn
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences:
        - name: mermaid
          class: mermaid
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_source: false
            show_bases: false
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            filters: ["!^_"]
nav:
  - index.md
  - tutorial.md
  - Guides:
      - guides/review-a-change.md
      - guides/prove-a-rewrite.md
      - guides/explain-a-model.md
      - guides/embed-the-verifier.md
      - guides/compare-policies.md
      - guides/extend-cegis.md
  - Reference:
      - What cegis reads:
          - reference/spec-language.md
          - reference/fields.md
          - reference/tables.md
          - reference/dmn.md
          - reference/python-functions.md
          - reference/sygus.md
          - reference/formats.md
      - Jobs:
          - reference/commands.md
          - reference/minimizing.md
          - reference/rule-lists.md
          - reference/changes-and-cases.md
          - reference/repair.md
          - reference/generated-code.md
          - reference/counterfactuals.md
      - Research:
          - reference/rules.md
          - reference/comparing.md
          - reference/learning.md
      - From Python:
          - reference/embedding.md
          - reference/oracles.md
          - reference/extending.md
      - reference/flags.md
      - reference/api.md
  - Explanation:
      - explanation/the-idea.md
      - explanation/which-rule-wins.md
      - explanation/minimality.md
      - explanation/theory.md
      - explanation/architecture.md
      - explanation/benchmarks.md
  - glossary.md
