# PCA-HHO-ELM for the settlement above a shield tunnel, with the study's settings.
# The study's data is not public, so this table is synthetic: see data/README.md.
dataset:
  path: ../data/synthetic_settlement.csv
  target: Settlement (mm)
  ignore: [Ring]
reducer: {name: pca, variance: 0.80}
learner: {name: elm, hidden: 20}
optimizer: {name: hho, population: 30, iterations: 100}
split: {name: random, test: 30}
seeds: 10
compare_with:
  - label: as published # z-scores throughout, no ridge, tuned on training error
    scale: zscore
    target_scale: zscore
    reducer: {name: pca, variance: 0.80}
    learner: {name: elm, hidden: 20, C: .inf}
    optimizer: {name: hho, population: 30, iterations: 100, fitness: train}
  - label: plain ELM
    learner: {name: elm, hidden: 20, C: .inf}
  - bp
  - rbf
labels: # for `geoml report --lang zh`
  Settlement: {zh: 地表沉降}
  Groundwater level: {zh: 地下水位}
  Buoyant density: {zh: 浮密度}
  Compression modulus: {zh: 压缩模量}
  Poisson ratio: {zh: 泊松比}
  Lateral pressure coefficient: {zh: 侧压力系数}
  Depth: {zh: 埋深}
  Earth pressure: {zh: 土仓压力}
  Thrust: {zh: 推力}
  Advance rate: {zh: 掘进速度}
  Muck volume: {zh: 出土量}
  Torque: {zh: 刀盘扭矩}
  Assembly time: {zh: 拼装时间}
  Grout volume: {zh: 注浆量}
  Grout pressure: {zh: 注浆压力}
  as published: {zh: 原文设置}
  plain ELM: {zh: 标准 ELM}
