# PCA-CS-KELM on two pendulums of a 45 m arch dam, trained to 2009 and tested on 2010-2012.
dataset:
  name: arch-dam
  target: [CB2_236_196, CB3_195_161]
features: {name: hst, level: Water_Level, datum: 196} # the toe is at level 196
reducer: {name: pca, variance: 0.95}
learner: kelm
optimizer: {name: cuckoo, population: 20, iterations: 50}
split: {name: time, test_from: 2010-01-01}
seeds: 1
learning_curve: true # ten lengths of training history
compare_with:
  - stepwise
  - bp
  - svm
  - elm
  - label: as published # the scores of z-scored inputs go to the kernel as they are
    reducer: {name: pca, variance: 0.95, rescale: false}
    learner: {name: kelm, shrinkage: 0}
    optimizer: {name: cuckoo, population: 20, iterations: 50}
  # Measured air temperature, a linear model to carry the trend, and a kernel on its residuals.
  # Its C and width are tuned within the training years.
  - label: HTT trend + KELM
    features: {name: htt, level: Water_Level, datum: 196, temperature: Tb}
    trend: true
    learner: kelm
  - reducer: {name: pca, variance: 0.95}
    learner: kelm
    optimizer: {name: pso, population: 20, evaluations: 2020} # as many as the cuckoos spend
labels: # for a paper, and for `--lang zh`
  PCA-CUCKOO-KELM: PCA-CS-KELM
  as published: {zh: 原文设置}
  HTT trend + KELM: {zh: HTT 趋势 + KELM}
