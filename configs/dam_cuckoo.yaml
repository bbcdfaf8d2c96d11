# PCA-CS-KELM for a gravity dam's displacement in two directions, with the study's settings.
# The study's data is not public, so this record is synthetic: see data/README.md.
dataset:
  path: ../data/synthetic_dam.csv
  time: Date
  target: [X (mm), Y (mm)] # along the axis, and downstream
features: {name: hst, level: Water level (m), datum: 100}
reducer: {name: pca, variance: 0.95}
learner: kelm
optimizer: {name: cuckoo, population: 20, iterations: 50}
split: {name: time, test: 200} # 1,000 days to train on, 200 to test on
seeds: 1
learning_curve: true # 100 to 1,000 days of training history
compare_with:
  - stepwise
  - bp
  - svm
  - elm
  - label: as published # the scores of z-scored inputs go to the kernel as they are
    reducer: {name: pca, variance: 0.95, rescale: false}
    learner: {name: kelm, shrinkage: 0}
    optimizer: {name: cuckoo, population: 20, iterations: 50}
  - reducer: {name: pca, variance: 0.95}
    learner: kelm
    optimizer: {name: pso, population: 20, evaluations: 2020} # as many as the cuckoos spend
labels: # for a paper, and for `--lang zh`
  PCA-CUCKOO-KELM: PCA-CS-KELM
  X: {zh: X 向位移}
  Y: {zh: Y 向位移}
  Water level: {zh: 库水位}
  as published: {zh: 原文设置}
