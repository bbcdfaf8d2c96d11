# The number of hidden nodes of PCA-HHO-ELM, on the synthetic settlement table.
dataset:
  path: ../../data/synthetic_settlement.csv
  target: Settlement (mm)
  ignore: [Ring]
reducer: {name: pca, variance: 0.80}
learner: {name: elm, hidden: 20}
optimizer: {name: hho, population: 30, iterations: 100}
split: {name: kfold, folds: 5}
seeds: 2
interval: none
sweep:
  learner.hidden: [5, 10, 20, 40]
