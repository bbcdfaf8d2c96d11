# KPCA-WOA-KELM for rockburst intensity, with the study's settings: a mixed kernel against each of
# its parts. This table is synthetic (see data/README.md); real/rockburst_woa.yaml has real cases.
dataset:
  path: ../data/synthetic_rockburst.csv
  target: Intensity
  classes: [I, II, III, IV]
features: rockburst
scale: minmax # the inputs, and then the scores, as in the study; it is kpca's default
reducer: {name: kpca, kernel: mixed, sigma: 1.81, degree: 3, mix: 0.7, variance: 0.85}
learner: {name: kelm, kernel: gaussian}
optimizer: &whales
  {name: woa, population: 30, iterations: 150, bounds: {C: [30, 500], width: [0.2, 0.7]}}
split: {name: random, test: 30}
seeds: 10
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
  Intensity: {zh: 岩爆烈度}
  Depth: {zh: 埋深}
  Gaussian KPCA: {zh: 高斯核 KPCA}
  polynomial KPCA: {zh: 多项式核 KPCA}
