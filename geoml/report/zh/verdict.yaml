# Scores, verdicts and comparisons over several data sets.
"Baselines apart, intervals allow for {count} comparisons (Bonferroni).":
  "除基线模型外，置信区间已按 {count} 项比较作 Bonferroni 校正。"
"Critical difference in mean rank: {value:.2f} (Nemenyi, 5%).":
  "平均秩的临界差：{value:.2f}（Nemenyi 检验，显著性水平 5%）。"
"Critical difference {value:.2f}": "临界差 {value:.2f}"
"Data sets: {names}.": "数据集：{names}。"
"Different files of one name count as separate sets: {names}. If they share rows, give only one of them.":
  "同名但内容不同的文件按不同数据集计：{names}。若其中有相同的样本，请只保留一个。"
"Each bar spans one critical difference. Models whose bars overlap cannot be told apart.":
  "每条横线的长度为一个临界差；横线重叠的模型无法区分。"
"Each model here is scored without the {count} test predictions that one of them did not make.":
  "有模型缺少 {count} 个测试预测值，表中各模型评分时均不计这些样本。"
"Friedman's test: chi-square = {value:.2f}, p = {p}.": "Friedman 检验：卡方 = {value:.2f}，p = {p}。"
"Left out, having no full score on some sets: {models}.":
  "以下模型在部分数据集上没有完整的评分，未参与排名：{models}。"
"Left out: {target} in {data}, which has no full score for {models} on one split.":
  "{data} 的 {target} 未计入：在其一种划分下，{models} 没有完整的评分。"
"Mean rank": "平均秩"
"Mean ranks over {count} data sets": "{count} 个数据集上的平均秩"
"Mean ranks, the best on the left. A thick line joins models that cannot be told apart.":
  "各模型的平均秩，越靠左越好。粗线相连的模型无法区分。"
"Mean ± standard deviation over {count} seeds, each scored on all its test rows.":
  "{count} 个随机种子的均值 ± 标准差，每个种子按其全部测试样本评分。"
"No mean ranks: two data sets must share a model and a rival to it.":
  "未计算平均秩：至少须有两个数据集包含相同的模型及其对比模型。"
"On shared rows, against the first": "共同样本上（本模型 : 第一名）"
"Paired tests on {count} test rows and on their contiguous folds.":
  "基于 {count} 个测试样本及其所在连续分块的配对检验。"
"Paired tests on {count} test rows, allowing for errors that drift.":
  "基于 {count} 个测试样本的配对检验，已考虑误差的自相关。"
"Paired tests on {count} test rows, allowing for splits that overlap.":
  "基于 {count} 个测试样本的配对检验，已考虑各次划分的重叠。"
"Runs of one model on one data set are averaged: {models}. To rank them apart, give each its own label.":
  "同一模型在同一数据集上的多次运行已取平均：{models}。如需分别排名，请为其设置不同的 label。"
"Scored on only some of the test rows, so not comparable with the others: {models}.":
  "以下模型只在部分测试样本上评分，不可与其他模型直接比较：{models}。"
"Sign test: p = {p}.": "符号检验：p = {p}。"
"Some measured values are near zero, where relative errors say little.":
  "部分实测值接近零，相对误差的参考意义不大。"
"Synthetic data: {names}.": "合成数据：{names}。"
"Test scores by class: {model}, mean over seeds.": "各类别的测试指标：{model}，各随机种子的均值。"
"Test scores on the rows of {models}": "{models} 所预测样本上的测试指标"
"The test score of each seed.": "每个随机种子的测试指标。"
"These data sets cannot tell any of the models apart.": "现有数据集无法区分各模型的优劣。"
"Too close to settle even with {times} times as many rows: {models}.":
  "差异过小，即使样本增至 {times} 倍也难以区分：{models}。"
"If the difference is real, about this many more test rows would show it: {rows}.":
  "若差异确实存在，大约再增加以下数量的测试样本即可区分：{rows}。"
"{data} counts once: ranks on its {count} targets, horizons or splits are averaged.":
  "{data} 只计为一个数据集：其 {count} 个目标、预测步长或划分上的秩已取平均。"
