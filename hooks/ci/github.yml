# Checks the notes in each pull request, and posts what it does to them. Save it as .github/workflows/notes.yml.
# Set the repository variable GITMEM_PACKAGE to what pip should install, such as git+https://HOST/gitmem.git@TAG.
name: Notes

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  notes:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # Authors, agents and overrides are in the commits.
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install gitmem
        env:
          GITMEM_PACKAGE: ${{ vars.GITMEM_PACKAGE }}
        run: pip install "${GITMEM_PACKAGE:?Set this repository variable.}"
      - name: Summarise
        run: |
          gitmem -C . review "origin/$GITHUB_BASE_REF...HEAD" --markdown > "$RUNNER_TEMP/notes.md"
          cat "$RUNNER_TEMP/notes.md" >> "$GITHUB_STEP_SUMMARY"
      - name: Comment
        # It keeps one comment up to date, and starts none that has nothing to say.
        continue-on-error: true # The token of a pull request from a fork cannot write.
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.type == "Bot" and (.body | startswith("### Notes:"))) | .id'
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent -X PATCH "$issues/comments/$id" -F "body=@$RUNNER_TEMP/notes.md"
          elif [ "$(wc -l < "$RUNNER_TEMP/notes.md")" -gt 1 ]; then
            gh api --silent -X POST "$issues/$NUMBER/comments" -F "body=@$RUNNER_TEMP/notes.md"
          fi
      - name: Check
        run: gitmem -C . check --base "origin/$GITHUB_BASE_REF" --format github
