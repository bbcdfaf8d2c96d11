# PSO-ELM on 30 settlement points of a tunnel, read daily, with one model a point.
dataset: {name: tunnel-points}
features: {name: lags, count: 5} # the last five changes
# The study gives no settings for the network or the swarm.
learner: {name: elm, hidden: 20}
optimizer: {name: pso, population: 20, iterations: 30}
split: {name: time, test: 0.2}
horizon: 7
seeds: 1
compare_with:
  - label: plain ELM # on levels, as published
    features: {name: lags, count: 5, levels: true}
    scale: minmax
    target_scale: minmax
    learner: {name: elm, hidden: 20, C: .inf}
labels: # for `geoml report --lang zh`
  plain ELM: {zh: 标准 ELM}
