# For the pre-commit framework; see docs/hooks.md. Both hooks read git's index themselves, so they take no file list.
- id: gitmem
  name: gitmem policy
  description: Refuses secrets, edits to immutable notes, and whatever else the vault's policy forbids.
  entry: gitmem git-hook pre-commit
  language: python
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
- id: gitmem-message
  name: gitmem trailers
  description: Checks supersession trailers, and adds those that the commit's frontmatter calls for.
  entry: gitmem git-hook commit-msg
  language: python
  stages: [commit-msg]
  always_run: true
- id: gitmem-check
  name: gitmem check
  description: Checks the whole vault for conflict markers, invalid frontmatter and more.
  entry: gitmem check -C .
  language: python
  stages: [pre-push, manual]
  pass_filenames: false
  always_run: true
