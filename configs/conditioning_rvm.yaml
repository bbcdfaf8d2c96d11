# A relevance vector machine for soil conditioning, against a BP network, as in the study: 40 tests
# in order, 24 to train, 8 to tune and 8 to test. This table is synthetic: see data/README.md.
dataset:
  path: ../data/synthetic_conditioning.csv
  target: [Slump (mm), Permeability after (cm/s), Friction angle after (deg)]
scale: minmax
learner: rvm
split: {name: ordered, validation: 8, test: 8}
seeds: 5
compare_with:
  - label: as published # Tipping's re-estimation, with inputs and target scaled to [0, 1]
    learner: {name: rvm, method: reestimation}
    scale: minmax
    target_scale: minmax
  - {learner: bp, scale: minmax}
  # Permeability spans decades, so its logarithm is the better thing to learn.
  - {label: rvm on logarithms, learner: rvm, scale: minmax, log_target: true}
labels: # for `geoml report --lang zh`
  Slump: {zh: 坍落度}
  Permeability after: {zh: 改良后渗透系数}
  Friction angle after: {zh: 改良后内摩擦角}
  Permeability: {zh: 渗透系数}
  Friction angle: {zh: 内摩擦角}
  Resistivity: {zh: 电阻率}
  Foam: {zh: 泡沫浓度}
  Bentonite: {zh: 膨润土浓度}
  as published: {zh: 原文设置}
  rvm on logarithms: {zh: 对数 RVM}
