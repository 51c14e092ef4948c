site_name: pyconcept
site_description: Learn readable rules from examples, with proofs.

theme:
  name: material
  font: false  # the site loads nothing from other hosts
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
  features: [navigation.sections, navigation.footer, content.code.copy, search.highlight]

nav:
  - Home: index.md
  - Tutorials:
      - For students: tutorial-student.md
      - For analysts: tutorial-analyst.md
      - For auditors: tutorial-audit.md
      - For researchers: tutorial-researcher.md
  - Version spaces:
      - Find a version space: version-spaces.md
      - Query and explain it: queries.md
      - Audit every good rule set: audits.md
  - Rules from tables:
      - Read a table: tables.md
      - Find the best rule: best-rule.md
      - Learn a rule list: rule-sets.md
      - Write a report: reports.md
      - Use scikit-learn: scikit-learn.md
  - Rules from relations:
      - Learn relational rules: relations.md
      - Learn from a database: databases.md
      - Learn from a graph: graphs.md
      - Use Prolog files: prolog.md
  - Extending:
      - Change the logic with ASP: asp.md
      - Extend relational rules: extending.md
  - Reference:
      - The language: language.md
      - Editors and notebooks: editors.md
      - Commands: commands.md
      - JSON: json.md
      - Python: python.md
      - Python API:
          - Functions: api/functions.md
          - Tables and rules: api/tables.md
          - Version spaces: api/spaces.md
          - Relations: api/relations.md
          - scikit-learn: api/sklearn.md
          - Errors: api/errors.md
      - What a proof covers: proofs.md
      - Limits: limits.md
      - Several cores: parallel.md
      - Glossary: glossary.md
  - About:
      - Performance: performance.md
      - Architecture: architecture.md
      - Changelog: changelog.md

hooks: [docs/hooks.py]
exclude_docs: |
  hooks.py
  __pycache__/

validation:
  omitted_files: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_section_style: list
            filters: ["!^_"]
            force_inspection: true  # options are added to signatures and docstrings on import
            inherited_members: true
            members_order: alphabetical
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false
