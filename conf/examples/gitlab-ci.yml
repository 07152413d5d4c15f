# Four shards side by side, then one job that merges them and gives the verdict. The jobs' image has
# opvet installed, and kernels.ini is your suite.
stages: [verify, report]

variables:
  OPVET_ISA: avx2 # so that runners with different CPUs plan the same cases

shard:
  stage: verify
  parallel: 4
  script:
    - opvet run kernels.ini --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --json "shard-$CI_NODE_INDEX.jsonl"
  artifacts:
    when: always
    paths: [shard-*.jsonl]

report:
  stage: report
  when: always
  script:
    - opvet report shard-*.jsonl --html report.html --junit report.xml
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: report.xml
