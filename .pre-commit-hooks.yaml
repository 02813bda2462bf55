# ctxgate reads the index itself, and a commit that only deletes a file can break an import. So both
# hooks always run, and take no file names. Without `verbose`, warnings would never be shown.
- id: ctxgate
  name: ctxgate
  description: Reports what the commit makes worse in Claude Code's instructions. Built from source.
  entry: ctxgate check --staged --quiet
  # maturin builds the versions in Cargo.lock, which `language: rust` would ignore.
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: ctxgate-system
  name: ctxgate
  description: The same check, with the ctxgate that is on PATH.
  entry: ctxgate check --staged --quiet
  language: system
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
  verbose: true
  minimum_pre_commit_version: "3.2.0"
