# Scores, verdicts and comparisons over several data sets.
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
"{data} counts once: ranks on its {count} targets, horizons or splits are averaged.":
  "{data} 只计为一个数据集：其 {count} 个目标、预测步长或划分上的秩已取平均。"
"{target}: the class is right in {share} of cases.": "{target}：判别正确率为 {share}。"
"{target}: predictions are off by {mae} on average, and by no more than {most} nine times in ten. The RMSE is {rmse}.":
  "{target}：预测值平均相差 {mae}，九成的误差不超过 {most}。均方根误差（RMSE）为 {rmse}。"
"No rows were held out for testing, so the model's error is not known.":
  "没有留出测试数据，因此模型的误差未知。"
"drawn at random and hidden from the model in training": "这些样本随机抽取，预测它们的模型在训练时未见过它们"
"in unbroken stretches that were hidden from the model in turn": "这些样本分成连续的区段，轮流留出，不参与训练"
"which were set apart for testing": "这些样本是事先留出的测试集"
"which come after the rows that the model learned from": "这些样本都在模型所学的样本之后"
"They run from {first} to {last}.": "测试时段为 {first} 至 {last}。"
"Each forecast looked one step ahead.": "每次向前预测 1 步。"
"Each forecast looked {steps} steps ahead.": "每次向前预测 {steps} 步。"
"Neighbouring rows are alike, which flatters that figure. On new ground, expect {expected}.":
  "相邻样本彼此相似，因此上述结果偏于乐观。在新的地段，预计{expected}。"
"an accuracy of {share}": "正确率为 {share}"
"an RMSE of {rmse}": "均方根误差为 {rmse}"
"it always predicts the average of the training rows.": "总是以训练样本的平均值作为预测。"
"it always predicts the commonest class.": "总是判为最常见的类别。"
"it fits a straight line to the same inputs.": "用同样的输入作线性拟合。"
"it draws straight borders between the classes.": "用线性边界划分各类别。"
"it predicts that the latest reading will not change.": "认为最新读数保持不变。"
"it repeats the latest measurement along the drive.": "沿用掘进方向上最近一次的实测值。"
"it is the customary linear formula for such data.": "此类数据常用的线性公式。"
"The error is known only for cases like these. Outside them it may be far larger.":
  "上述误差只适用于此范围内的情形，范围之外误差可能大得多。"
"The range that it holds for": "适用范围"
"Range in the data": "数据范围"
"A model is worth using only if it beats these simple ones:": "模型须优于以下简单模型，才值得采用："
"The run's folder has each figure, and the numbers behind it, in {folder}.":
  "各图及其数据保存在运行文件夹的 {folder} 中。"
"The config and versions with which this run can be repeated": "重复本次运行所需的配置与版本"
"About {rows} more test rows would be needed to tell it from {other}.": "大约还需 {rows} 个测试样本，才能与 {other} 分出优劣。"
"Paired tests on {count} test rows, allowing for neighbouring errors being alike.":
  "基于 {count} 个测试样本的配对检验，已考虑误差的自相关。"
"Even {times} times as many test rows would not tell it from {models}.":
  "即使测试样本增至 {times} 倍，也难以与 {models} 分出优劣。"
"The intervals are widened for {count} comparisons (Bonferroni), except those against the simple models.":
  "除简单模型外，置信区间已按 {count} 项比较作 Bonferroni 校正。"
"The difference is the RMSE of {model} minus the other's, so a negative one favours {model}.":
  "差值为 {model} 的 RMSE 减去对比模型的 RMSE，负值表示 {model} 更好。"
"A gain is the fall in RMSE.": "收益指 RMSE 的降低量。"
"{name} ({unit})": "{name} ({unit})"
"{first}, {second}": "{first}、{second}"
"(baseline)": "（基线）"
"without monotone": "（无单调约束）"
"without other drives": "（不用其他区间）"
"{count} of the {used} rows": "{used} 个样本中的 {count} 个"
"all {count} rows": "全部 {count} 个样本"
"This was measured on {rows}, {how}.": "以上结果由{rows}测得，{how}。"
"{count} categories": "{count} 类"
"A gain is the rise in balanced accuracy, in percentage points.": "收益指平衡准确率的提高量，单位为百分点。"
"Balanced accuracy (the mean recall of the classes) of {model} minus the other's, in percentage points.":
  "{model} 的平衡准确率（各类召回率的平均值）减去对方的平衡准确率，单位为百分点。"
"Mixed: the more accurate model catches fewer of the worst class.": "各有优劣：准确率较高的模型对最严重类别的检出数较少。"
"Neither {model} nor {others} is better: the more accurate catches clearly fewer cases of the class that matters most.":
  "{model} 与 {others} 各有优劣：准确率较高者对最关键类别的检出数明显较少。"
"No test row is of the class {name}, so it is untested.": "测试样本中没有“{name}”类，该类未经检验。"
"The test rows are those of {file}. Nothing is fitted or tuned on them: the saved model is trained on {data} alone.":
  "测试样本取自 {file}，不参与任何拟合或调参；保存的模型仅用 {data} 训练。"
"The test rows that repeat training rows flatter the scores: row(s) {rows}.":
  "与训练样本重复的测试样本会使指标偏于乐观：第 {rows} 行。"
"holding out a separate file": "以另一文件为测试集"
"mixed": "各有优劣"
"{model} cannot be saved, as that would take a pickle, which can run code. The run gives its scores, but no model to predict with.":
  "{model} 无法保存：保存它须用 pickle，而 pickle 可执行代码。本次运行给出评价指标，但不保存用于预测的模型。"
"{model} caught {caught} of {count} cases of the rarest class, {name}.": "最少见的类别“{name}”共 {count} 例，{model} 检出 {caught} 例。"
"{model} caught {caught} of {count} cases of the worst class, {name}.": "最严重的类别“{name}”共 {count} 例，{model} 检出 {caught} 例。"
"This was measured on the {count} rows of another file.": "以上结果由另一文件中的 {count} 个样本测得。"
"'{model}'": "{model}"
"The test shows no clear difference between {model} and {others}.":
  "现有测试样本不足以判断 {model} 与 {others} 孰优孰劣。"
"{setting} {value}": "{setting} {value}"
"BP networks": "BP 神经网络"
"Gaussian process": "高斯过程"
"Laplacian and linear": "拉普拉斯核加线性核"
"Laplacian on ranks": "拉普拉斯核（按秩）"
"Matern": "马特恩核"
"Matern and linear": "马特恩核加线性核"
"Matern, unskewed": "马特恩核（去偏态）"
"zero": "零"
"{model}, then {other}": "{model}，再用{other}"
"Published by {who}, who does not say who measured it": "由 {who} 发布，未说明观测单位"
"Published by {who}, who does not state the source": "由 {who} 发布，未说明来源"
"Published by {who}": "由 {who} 发布"
"copy by {who}": "副本由 {who} 提供"
"curated by {who}": "由 {who} 整理"
"In row {rows}, '{column}' contradicts the stresses given. Check those cells.":
  "第 {rows} 行：“{column}”与所给应力不符。请核对这些单元格。"
"step in days": "步长（天）"
