# KPCA-WOA-KELM with the study's settings, on the 246 case histories that its data came from.
# Every case is tested, not just 30. To keep each rock on one side of the split, add:
#   --set "dataset.group=[σc, σt, Wet]"
dataset: {name: rockburst}
scale: minmax # the inputs, and then the scores, as in the study; it is kpca's default
reducer: {name: kpca, kernel: mixed, sigma: 1.81, degree: 3, mix: 0.7, variance: 0.85}
learner: {name: kelm, kernel: gaussian}
optimizer: &whales
  {name: woa, population: 30, iterations: 150, bounds: {C: [30, 500], width: [0.2, 0.7]}}
split: {name: kfold, folds: 5}
seeds: 4
compare_with:
  - label: Gaussian KPCA
    reducer: {name: kpca, kernel: gaussian, sigma: 1.81, variance: 0.85}
    learner: kelm
    optimizer: *whales
  - label: polynomial KPCA
    reducer: {name: kpca, kernel: polynomial, degree: 3, variance: 0.85}
    learner: kelm
    optimizer: *whales
  - thresholds
  - random_forest
labels: # for `geoml report --lang zh`
  Gaussian KPCA: {zh: 高斯核 KPCA}
  polynomial KPCA: {zh: 多项式核 KPCA}
