# The strength of a cemented clay: see docs/guides/laboratory.md. These tables are synthetic.
# The same sheet, ten tests later: ../data/synthetic_more_mixes.csv
# Mixes to choose among: ../data/synthetic_usable_mixes.csv
dataset:
  path: ../data/synthetic_mixes.csv
  target: UCS (kPa)
learner: auto
