# Checks the notes in each merge request, and links what it does to them from its page. Add it to .gitlab-ci.yml.
# Set the CI/CD variable GITMEM_PACKAGE to what pip should install, such as git+https://HOST/gitmem.git@TAG.
notes:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # Authors, agents and overrides are in the commits.
  before_script:
    - pip install "${GITMEM_PACKAGE:?Set this CI/CD variable.}"
  script:
    # Only a pipeline for merged results has the first of these.
    - base="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    # The dot keeps the summary from counting as a note, where the vault is the whole repository.
    - mkdir -p .notes-report
    - gitmem -C . review "$base...HEAD" --markdown > .notes-report/summary.md
    - cat .notes-report/summary.md
    - gitmem -C . check --base "$base" --format gitlab > .notes-report/findings.json || { cat .notes-report/findings.json; exit 1; }
  artifacts:
    when: always
    expose_as: What this does to the notes
    paths:
      - .notes-report/summary.md
    reports:
      codequality: .notes-report/findings.json
