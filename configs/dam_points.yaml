# PCA-CS-KELM at ten points of a dam, against SVM and stepwise regression, as the study ends with.
# This record is synthetic: see data/README.md.
dataset:
  path: ../data/synthetic_dam_points.csv
  time: Date
  point: Point
  target: Y (mm)
features: {name: hst, level: Water level (m), datum: 100}
reducer: {name: pca, variance: 0.95}
learner: kelm
optimizer: {name: cuckoo, population: 20, iterations: 50}
split: {name: time, test_from: 2008-02-26} # the last 200 days
seeds: 1
compare_with: [svm, stepwise]
labels: # for a paper, and for `--lang zh`
  PCA-CUCKOO-KELM: PCA-CS-KELM
  Y: {zh: Y 向位移}
  Water level: {zh: 库水位}
