# The soil-conditioning study's RVM against BP, on 103 measured concrete mixes. No public table of
# conditioned soil is known, and these too give several outcomes of one mix.
dataset:
  name: slump
  target: [SLUMP(cm), FLOW(cm), Compressive Strength (28-day)(Mpa)]
scale: minmax
learner: rvm
split: {name: kfold, folds: 5}
seeds: 2
compare_with:
  - label: as published # Tipping's re-estimation, with inputs and target scaled to [0, 1]
    learner: {name: rvm, method: reestimation}
    scale: minmax
    target_scale: minmax
  - {learner: bp, scale: minmax}
  - random_forest
labels: # for `geoml report --lang zh`
  as published: {zh: 原文设置}
