# PCA-HHO-ELM on 294 measured metro sections in Changsha, with the tunnel study's settings.
# The rows run along the tunnel, so the scores on contiguous blocks are shown as well.
dataset: {name: changsha}
reducer: {name: pca, variance: 0.80}
learner: {name: elm, hidden: 20}
optimizer: {name: hho, population: 30, iterations: 100}
split: {name: random, test: 0.15}
seeds: 10
compare_with:
  - label: as published # z-scores throughout, no ridge, tuned on training error
    scale: zscore
    target_scale: zscore
    reducer: {name: pca, variance: 0.80}
    learner: {name: elm, hidden: 20, C: .inf}
    optimizer: {name: hho, population: 30, iterations: 100, fitness: train}
  - label: plain ELM
    learner: {name: elm, hidden: 20, C: .inf}
  - bp
  - rbf
  - random_forest
labels: # for `geoml report --lang zh`
  as published: {zh: 原文设置}
  plain ELM: {zh: 标准 ELM}
