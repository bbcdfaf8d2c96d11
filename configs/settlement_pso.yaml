# PSO-ELM for settlement over time, on four points with the study's 80/20 split.
# The study's data is not public, so these readings are synthetic: see data/README.md.
dataset:
  path: ../data/synthetic_points.csv
  time: Date
  target: [P1 (mm), P2 (mm), P3 (mm), P4 (mm)] # a column for each point
features: {name: lags, count: 5} # the last five changes
outliers: 4 # training readings this many robust deviations out are removed, and listed
# The study gives no settings for the network or the swarm.
learner: {name: elm, hidden: 20}
optimizer: {name: pso, population: 20, iterations: 50}
split: {name: time, test: 0.2}
horizon: 7
seeds: 3
compare_with:
  - label: plain ELM
    features: {name: lags, count: 5, levels: true}
    outliers: 4
    scale: minmax
    target_scale: minmax
    learner: {name: elm, hidden: 20, C: .inf}
  - label: as published # levels, scaled to [0, 1], no ridge, tuned on training error
    features: {name: lags, count: 5, levels: true}
    outliers: 4
    scale: minmax
    target_scale: minmax
    learner: {name: elm, hidden: 20, C: .inf}
    optimizer: {name: pso, population: 20, iterations: 50, fitness: train}
  # The load on these points never changes, so the curves may start at the first reading.
  - {learner: {name: hyperbolic, start: first}, outliers: 4}
  - {learner: {name: exponential, start: first}, outliers: 4}
  - {learner: {name: hoshino, start: first}, outliers: 4}
  - {learner: {name: asaoka, start: first}, outliers: 4}
  - {learner: {name: grey, start: first}, outliers: 4}
labels: # for `geoml report --lang zh`
  reading: {en: Settlement, zh: 沉降}
  as published: {zh: 原文设置}
  plain ELM: {zh: 标准 ELM}
