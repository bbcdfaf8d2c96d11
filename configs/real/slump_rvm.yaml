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
  - {learner: bp, scale: minmax}
  - random_forest
