# The kernels of KPCA and of KELM, on the synthetic rockburst table.
dataset:
  path: ../../data/synthetic_rockburst.csv
  target: Intensity
  classes: [I, II, III, IV]
features: rockburst
reducer: {name: kpca, variance: 0.85}
learner: kelm
split: {name: kfold, folds: 5}
seeds: 2
interval: none
sweep:
  reducer.kernel: [mixed, gaussian, polynomial]
  learner.kernel: [gaussian, laplacian, linear]
