# The comparison that a paper needs, on 294 measured metro sections in Changsha: PCA-HHO-ELM against
# the other optimizers at equal evaluations, XGBoost and two formulas.
# It needs XGBoost: pip install "geoml[xgboost]"
dataset: {name: changsha}
reducer: &pca {name: pca, variance: 0.80}
learner: &elm {name: elm, hidden: 20}
optimizer: {name: hho, population: 30, evaluations: 1500}
split: {name: kfold, folds: 5}
seeds: 2
compare_with:
  - {reducer: *pca, learner: *elm, optimizer: {name: pso, population: 30, evaluations: 1500}}
  - {reducer: *pca, learner: *elm, optimizer: {name: woa, population: 30, evaluations: 1500}}
  - label: PCA-CS-ELM
    reducer: *pca
    learner: *elm
    optimizer: {name: cuckoo, population: 30, evaluations: 1500}
  - {reducer: *pca, learner: *elm, optimizer: {name: gwo, population: 30, evaluations: 1500}}
  - {reducer: *pca, learner: *elm, optimizer: {name: ssa, population: 30, evaluations: 1500}}
  - {reducer: *pca, learner: *elm, optimizer: {name: ga, population: 30, evaluations: 1500}}
  - {reducer: *pca, learner: *elm, optimizer: {name: de, population: 30, evaluations: 1500}}
  - label: Random search
    reducer: *pca
    learner: *elm
    optimizer: {name: random, population: 30, evaluations: 1500}
  - label: XGBoost
    learner: xgboost
    optimizer: {name: random, evaluations: 6, bounds: {rate: [0.01, 0.2], depth: [1, 4]}}
  - label: Peck # H is the cover above a tunnel of 6 m; the volume loss is fitted
    learner: {name: peck, depth: H + 3, diameter: 6}
  - label: Formula # an example, from no publication: less settlement with depth and face pressure
    learner:
      name: formula
      expression: a * exp(-b * FP / 100) / (H + 3)
      start: {a: 100, b: 0.5}
labels: # for `geoml report --lang zh`
  Random search: {zh: 随机搜索}
  Formula: {zh: 经验公式}
