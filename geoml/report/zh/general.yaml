# Chinese for every Note in the package, by its English template. Keep the {fields} as they are.
"'{load}' shows no change in the training rows of {point}, so the curve starts at the first of them.":
  "在 {point} 的训练数据中“{load}”没有变化，因此曲线从第一个训练读数起算。"
"95% interval": "95% 置信区间"
"A class is tested in a fold that has no training rows of it.":
  "某一折的测试集中含有训练集中没有的类别。"
"A gain is the rise in accuracy, in percentage points.": "增益指准确率的提高量，单位为百分点。"
"Abnormal readings at {point}: {times}. Check them, since forecasts build on them.":
  "{point} 有异常读数：{times}。预测以这些读数为基础，请核查。"
"Accuracy": "准确率"
"Accuracy (%)": "准确率 (%)"
"Accuracy of {model} minus the other's, in percentage points.":
  "差值为 {model} 的准确率减去对比模型的准确率，单位为百分点。"
"Accuracy on contiguous blocks": "连续分块下的准确率"
"Against": "对比模型"
"Ageing": "时效分量"
"All {count} points are in final_settlement.csv.":
  "全部 {count} 个测点见 final_settlement.csv。"
"Best fitness (scaled MSE)": "最优适应度（标准化 MSE）"
"better": "更优"
"Bias": "偏差"
"Blocks": "连续分块"
"cannot tell": "无法区分"
"Checksum: {checksum}": "校验和：{checksum}"
"Class": "类别"
"Classes along the test rows: {model}, first seed. An empty ring is a miss.":
  "各测试样本的类别：{model}，第一个随机种子。空心圆表示误判。"
"Column": "列名"
"Column '{column}' has {count} failed formula(s), read as gaps: {cell} in {where}.":
  "列“{column}”中有 {count} 个公式出错，已按缺失值读取：{where} 中的 {cell}。"
"Columns": "各列概况"
"Columns that are empty, hold dates or have no name are not inputs: {columns}.":
  "空列、日期列和无名列不作为输入：{columns}。"
"Compared only where both have predictions: {models}.":
  "仅在双方都有预测值的样本上比较：{models}。"
"Component": "主成分"
"Contribution (%)": "贡献率 (%)"
"Contributions of the components, with their eigenvalues: {model}, first trial.":
  "各主成分的贡献率，所注数字为特征值：{model}，第一次试验。"
"Coverage": "覆盖率"
"Cumulative": "累计贡献率"
"Data": "数据"
"Date": "日期"
"date": "日期"
"Difference": "差值"
"Distinct": "不同值个数"
"Dropped": "舍弃"
"Elapsed days": "历时（天）"
"Error in {target}": "{target} 误差"
"Evaluations": "适应度评价次数"
"Failed with {error}": "失败：{error}"
"Fall in accuracy (percentage points)": "准确率下降（百分点）"
"Figures": "图"
"Final": "最终值"
"Final settlement from all readings, in the units of {target}":
  "由全部读数推算的最终沉降，单位同 {target}"
"first": "第一名"
"Further scores": "其他指标"
"Gain": "增益"
"Gaps": "缺失数"
"group": "分组"
"in {folder}": "位于 {folder}"
"incomplete history": "历史数据不全"
"input": "输入"
"A run has `balance`, so all are ranked by the mean recall of the classes. Intervals are of that minus the first's, in percentage points.":
  "有运行设置了 `balance`，故全部按各类别的平均召回率排名。区间针对该模型与第一名的平均召回率之差，单位为百分点。"
"Intervals are of accuracy minus the first's, in percentage points.":
  "区间针对该模型与第一名的准确率之差，单位为百分点。"
"Intervals are of RMSE minus the first's, in the target's units.":
  "区间针对该模型与第一名的 RMSE 之差，单位同目标变量。"
"Intervals rest on held-out errors up to {steps} steps ahead. Further on they widen at the same rate, and their coverage is untested.":
  "预测区间依据的是 {steps} 步以内的留出误差。更远的区间按相同速率加宽，其覆盖率未经检验。"
"Kept": "保留"
"Learning curve: the same test rows, with ever less history to train on.":
  "学习曲线：测试样本不变，逐步缩短训练数据。"
"Loadings, the correlation of each input with each component: {model}, first trial.":
  "载荷，即各输入与各主成分的相关系数：{model}，第一次试验。"
"MAE of {target}": "{target} 的 MAE"
"MAPE and relative errors are undefined where a measured value is zero.":
  "实测值为零时，MAPE 和相对误差无定义。"
"Max": "最大值"
"Max error": "最大误差"
"Max relative error": "最大相对误差"
"Mean": "均值"
"Mean weight": "平均权重"
"Measured": "实测值"
"Measured {target}": "实测 {target}"
"Measured, less the constant": "实测值（扣除常数项）"
"Member": "成员模型"
"Method": "方法"
"Min": "最小值"
"Min relative error": "最小相对误差"
"missing input": "缺少输入"
"Model": "模型"
"Neighbouring rows are alike, so a shuffled split would flatter the scores. Tuning and calibration use contiguous blocks, as does the default split.":
  "相邻样本彼此相似，随机划分会使指标虚高。调参、区间校准和默认划分均采用连续分块。"
"Neighbouring rows are alike, so expect the blocked score on new ground.":
  "相邻样本彼此相似，用于新区段时应以连续分块的指标为准。"
"Neighbouring rows are alike, so this shuffled split flatters the scores. Those on contiguous blocks stand beside them, and the saved model is tuned and calibrated on blocks.":
  "相邻样本彼此相似，本次随机划分使指标虚高。连续分块的指标已一并列出，保存的模型按连续分块调参和校准。"
"No figures were drawn for {targets}.": "未绘图的目标变量：{targets}。"
"no target": "无目标值"
"None.": "无。"
"not applicable": "不适用"
"Not applicable to {points}: a grey model needs values that are all of one sign.":
  "不适用于 {points}：灰色模型要求所有数值同号。"
"Not applicable to {points}: less than a quarter of the curve has been measured.":
  "不适用于 {points}：已观测部分不足整条曲线的四分之一。"
"Not applicable to {points}: the final value falls short of the latest reading.":
  "不适用于 {points}：推算的最终值小于最新读数。"
"Not applicable to {points}: the load has changed since the latest reading.":
  "不适用于 {points}：最近一次读数之后荷载已有变化。"
"Not applicable to {points}: the readings do not level off as the curve does.":
  "不适用于 {points}：读数没有像该曲线那样趋于稳定。"
"Not applicable to {points}: there are too few readings for the lags.":
  "不适用于 {points}：读数太少，不足以构造滞后项。"
"Not applicable to {points}: there are too few readings since the curve's start.":
  "不适用于 {points}：曲线起点之后的读数太少。"
"Not applicable to {points}: there is no movement since the curve's start.":
  "不适用于 {points}：曲线起点之后没有变形。"
"not paired": "未配对"
"Not paired with the first, having other test rows or another split: {models}. Their places may owe as much to the rows as to the models.":
  "以下模型的测试样本或划分方式与第一名不同，无法配对：{models}。其名次既可能取决于模型，也可能取决于样本。"
"Not taken for predictions: {columns}.": "未当作预测值的列：{columns}。"
"number": "数值"
"On {rows} held-out rows, the limit ({limit}) gave {hits} hits, {misses} misses and {false_alarms} false alarms.":
  "在 {rows} 个留出样本上，控制值 {limit} 命中 {hits} 次，漏报 {misses} 次，误报 {false_alarms} 次。"
"other": "其他"
"Part": "组成部分"
"Partial dependence: the mean prediction of {model} as each of its most important inputs is varied alone.":
  "部分依赖图：逐一改变最重要的几个输入时，{model} 的平均预测值。"
"Pearson r is undefined where predictions are constant.":
  "预测值为常数时，Pearson r 无定义。"
"Permutation importance: what {model} loses on test rows when one input is shuffled. It describes the model, and proves no cause.":
  "置换重要性：打乱某一输入后 {model} 在测试样本上的精度损失。它描述的是模型，不能证明因果关系。"
"Point": "测点"
"point": "测点"
"Point {point} has too few training rows.": "测点 {point} 的训练样本太少。"
"Precision": "精确率"
"Predicted class": "预测类别"
"Predicted so (%)": "判为该类的比例 (%)"
"Predicted {target}": "预测 {target}"
"R2 and Pearson r are undefined where the measured values are constant.":
  "实测值为常数时，R2 和 Pearson r 无定义。"
"Reached": "已完成"
"Read the warnings below ({count}).": "请阅读下文的 {count} 条警告。"
"Readings cannot be marked at the {level} level: that needs {needed} held-out errors.":
  "无法按 {level} 水平标记读数：这需要 {needed} 个留出误差。"
"Recall": "召回率"
"remarks or totals": "备注或合计"
"Row {row}, at {time}, is across a gap of {gap:g} days, where readings are usually {usual:g} apart. Check that its time is typed correctly.":
  "第 {row} 行（{time}）与相邻读数相隔 {gap:g} 天，而通常间隔为 {usual:g} 天。请检查该时间是否录入有误。"
"The last line of {source}, row {row}, looks half written, so it is not used. If it is whole, end it with a line break.":
  "{source} 的最后一行（第 {row} 行）似未写完，故未采用。若该行完整，请在行末换行。"
"Remarks, totals or repeated headers were left out: {source}, row(s) {rows}.":
  "已略去备注、合计或重复的表头：{source}，第 {rows} 行。"
"Rise in RMSE of {target}": "{target} 的 RMSE 增量"
"RMSE by point": "各测点的 RMSE"
"RMSE by steps ahead": "各预测步数的 RMSE"
"RMSE of {target}": "{target} 的 RMSE"
"RMSE on contiguous blocks": "连续分块下的 RMSE"
"Role": "用途"
"Rows used and left out, of {count} read": "共读取 {count} 行，使用和略去的行数"
"Runs compared": "多次运行对比"
"Score (%)": "指标 (%)"
"scored on {count} of {planned} trials.":
  "指标基于 {planned} 次试验中的 {count} 次。"
"Scores": "评价指标"
"Scores against {target}, on {count} rows":
  "以 {target} 为实测值的评价指标，共 {count} 个样本"
"Seconds a fit": "单次拟合（秒）"
"Settings": "设置"
"Sheets without the named columns were left out: {sheets}.":
  "已略去不含指定列的工作表：{sheets}。"
"Shuffled": "随机划分"
"Skipped {path}: a sweep; its runs are taken.":
  "已跳过 {path}：这是参数扫描，其各次运行已纳入。"
"Skipped {path}: it has no scores.": "已跳过 {path}：没有评价指标。"
"Skipped {path}: not a run folder.": "已跳过 {path}：不是运行文件夹。"
"Skipped {path}: nothing has that name.": "已跳过 {path}：找不到该名称。"
"Skipped {path}: unfinished. `geoml resume` finishes it.":
  "已跳过 {path}：尚未完成，可用 `geoml resume` 继续。"
"Skipped: {reason}": "已跳过：{reason}"
"Some trials failed. The scores rest on the others.": "部分试验失败，指标仅基于其余试验。"
"Some values lie off the scale": "部分数值超出坐标范围"
"Source: {credit}": "来源：{credit}"
"Steps ahead": "预测步数"
"Synthetic data": "合成数据"
"Target": "目标变量"
"target": "目标"
"Temperature": "温度分量"
"Test": "测试集"
"Test errors, predicted minus measured: {model}, first seed.":
  "测试误差（预测值减实测值）：{model}，第一个随机种子。"
"Test row, in file order": "测试样本（按文件顺序）"
"Test scores": "测试集指标"
"Test scores by point.": "各测点的测试指标。"
"Test scores by steps ahead.": "各预测步数的测试指标。"
"text": "文本"
"The best of {count} settings was picked on the test rows, so its score is optimistic. Confirm it on new data.":
  "{count} 组设置中的最优者是按测试集选出的，其指标偏于乐观。请用新数据确认。"
"The best {setting} of {learner} sits on its lower bound. A better value may lie below it: widen optimizer.bounds to see.":
  "{learner} 的最优 {setting} 位于搜索下界上。更优值可能在下界之下，可放宽 optimizer.bounds 再试。"
"The best {setting} of {learner} sits on its upper bound. A better value may lie above it: widen optimizer.bounds to see.":
  "{learner} 的最优 {setting} 位于搜索上界上。更优值可能在上界之上，可放宽 optimizer.bounds 再试。"
"The data is synthetic: these scores say nothing about a real site.":
  "数据为合成数据：这些指标不能说明任何实际工程的情况。"
"The final value that each method gave from the readings up to each time.":
  "各方法根据截至各时刻的读数推算的最终值。"
"The input '{column}' gives the target '{target}' away. Unless it is known before the target is, it is a leak: list it under dataset.ignore.":
  "输入“{column}”几乎直接给出了目标“{target}”。除非它先于目标可知，否则属于信息泄漏，请将其列入 dataset.ignore。"
"The input '{column}' is constant.": "输入“{column}”是常数。"
"The input '{column}' looks like a row id, which says nothing of new rows. List it under dataset.ignore.":
  "输入“{column}”像是样本编号，对新样本没有意义。请将其列入 dataset.ignore。"
"The driver '{column}' gives the target '{target}' away. Unless it is known before the reading is, it is a leak and the scores are false: remove it from `drivers`.":
  "驱动量“{column}”泄露了目标“{target}”。除非它在读数之前就已知，否则属于数据泄漏，评分不可信：请将其从 `drivers` 中删除。"
"The test period of {points} is shorter than the horizon, so step {horizon} has no score there. Test on more rows, or lower `horizon`.":
  "{points} 的测试期短于预测步数，因此第 {horizon} 步没有评分。请增加测试行数，或减小 `horizon`。"
"The methods differ by {range} on {point}.": "{point} 各方法的结果相差 {range}。"
"The models train on later readings than they are tested on.": "模型训练所用的读数晚于测试读数。"
"The optimizer": "优化算法"
"The optimizer, over random search": "优化算法（相对随机搜索）"
"The points {points} have identical readings: one may be a copy.":
  "测点 {points} 的读数完全相同，其中可能有重复数据。"
"The reducer": "降维"
"The search, as the median over trials. Fitness is no test score, and one taken on training rows cannot be compared with one taken by validation.":
  "收敛曲线，取各次试验的中位数。适应度不是测试指标；按训练样本和按验证样本计算的适应度不可相互比较。"
"The searches had unequal budgets: from {least:.0f} evaluations a fit for {poorest} to {most:.0f} for {richest}.":
  "各次搜索的预算不等：每次拟合的评价次数从 {poorest} 的 {least:.0f} 次到 {richest} 的 {most:.0f} 次。"
"The water, temperature and ageing parts of linear HST, fitted on all readings.":
  "线性 HST 模型的水压、温度和时效分量，按全部读数拟合。"
"The {shown} worst of {count} points.":
  "{count} 个测点中误差最大的 {shown} 个。"
"This holds only if no model was fitted or tuned on these rows.":
  "此结论的前提是各模型均未用这些样本拟合或调参。"
"This model was trained on synthetic data.": "该模型是用合成数据训练的。"
"thresholds needs the classes from mildest to most severe, and their order is not given. List them under dataset.classes.":
  "thresholds 需要由轻到重的类别顺序，但配置中未给出。请在 dataset.classes 中依次列出。"
"time": "时间"
"To come": "剩余沉降"
"too few rows": "样本太少"
"Too few rows for {level} intervals, which need {needed} held-out errors; they are left blank. Add rows, or lower `interval`.":
  "样本太少：{level} 预测区间需要 {needed} 个留出误差，区间已留空。请增加样本或降低 `interval`。"
"Too low": "低估率"
"Too low: cases put in a milder class, the unsafe error.":
  "低估率：被判为较轻等级的比例，这是偏于不安全的误判。"
"Training": "训练集"
"Training rows": "训练样本数"
"Trials": "试验次数"
"True class": "实际类别"
"Tuned settings, median over trials": "调参结果（各次试验的中位数）"
"Type": "类型"
"undefined": "无定义"
"Used": "使用"
"Verdict": "结论"
"Verdict on {model}": "关于 {model} 的结论"
"Warnings": "警告"
"Water": "水压分量"
"What auto chose": "集成模型的组成"
"What each part gained": "各组成部分的增益"
"Width": "区间宽度"
"Without intervals, no reading is marked as abnormal.": "没有预测区间，因此不标记异常读数。"
"worse": "更差"
"{count} blank input cells are filled from the training rows.":
  "{count} 个空白的输入单元格已根据训练样本填补。"
"{count} of {planned}": "{count}/{planned}"
"{count} row(s) repeat a time, first {time}, and were joined with the later row: row(s) {rows}.":
  "{count} 行的时间重复，首个为 {time}，已与靠后的行合并：第 {rows} 行。"
"{count} row(s) repeat an earlier row in every input and target: row(s) {rows}.":
  "{count} 行的全部输入和目标与前面的行相同：第 {rows} 行。"
"{count} row(s) without a time were left out: row(s) {rows}.":
  "已略去 {count} 行没有时间的数据：第 {rows} 行。"
"{count} rows have inputs beyond the training range, or of an unseen category ({inputs}). Trust neither their predictions nor their intervals.":
  "{count} 个样本的输入超出训练范围或属于未见过的类别（{inputs}），其预测值和区间均不可信。"
"{count} rows have no measurement and are left out.": "{count} 行没有实测值，已略去。"
"{count} rows lack a full history and are left out.":
  "{count} 行的历史数据不全，已略去。"
"{count} rows lack an input and are left out.": "{count} 行缺少输入，已略去。"
"{count} rows with a blank are left out for every model.":
  "{count} 行含有空白，所有模型均不计这些行。"
"{count} test rows share their group, or all their inputs, with a training row.":
  "{count} 个测试样本与训练样本同组，或输入完全相同。"
"{data}, run on {started}": "{data}，运行于 {started}"
"{level:g}% interval": "{level:g}% 预测区间"
"{level:g}% prediction intervals": "{level:g}% 预测区间"
"{model} has {ratio} times the RMSE of {other} (geometric mean over {count} points).":
  "{model} 的 RMSE 是 {other} 的 {ratio} 倍（{count} 个测点的几何平均）。"
"{model} is better than {others}.": "{model} 优于 {others}。"
"{model} is worse than {others}.": "{model} 不如 {others}。"
"{point} is fitted from {start}; its latest reading is {latest}.":
  "{point} 自 {start} 起拟合，最新读数为 {latest}。"
"{reducer} could keep only {kept} of the {asked} components asked for: the training rows vary in no more directions than that.":
  "要求保留 {asked} 个主成分，但 {reducer} 只能保留 {kept} 个：训练样本只在这么多个方向上有变化。"
"{target} in {data}": "{data} 中的 {target}"
"{target} in {data}, horizon {horizon}":
  "{data} 中的 {target}，向前 {horizon} 步"
"{target}, horizon {horizon}": "{target}，向前 {horizon} 步"
"{count} of {rows} measured rows lie outside the {level} interval.":
  "{rows} 行实测值中有 {count} 行超出 {level} 区间。"
"{count} rows lie in a run of errors on one side.": "有 {count} 行的误差连续偏向同一侧。"
"The split leaves these points without training or test rows, so they have no scores: {points}.":
  "按此划分，以下测点没有训练行或测试行，因此没有评分：{points}。"
"With under {needed} cases each, these classes may be ruled out wrongly: {classes}.":
  "以下类别的样本均少于 {needed} 个，可能被错误地排除：{classes}。"
"The {level:.0%} intervals held only {coverage:.0%} of the test rows. Do not rely on them.":
  "{level:.0%} 预测区间只覆盖了 {coverage:.0%} 的测试样本，请勿依赖这些区间。"
"The label for '{key}' is not used: nothing in this run has that name.": "“{key}”的显示名称未被使用：本次运行中没有这个名称。"
"{level:g}% prediction sets": "{level:g}% 预测类别集合"
"Its values span orders of magnitude, so the model learns their logarithm.":
  "其数值跨越多个数量级，因此模型学习其对数。"
"Its values span orders of magnitude, so the largest decide the fit, and small ones may be predicted as 0. Use `learner: auto`, or set `log_target: true`.":
  "其数值跨越多个数量级，拟合由最大的几个值决定，较小的值可能被预测为 0。请改用 `learner: auto`，或设置 `log_target: true`。"
"Its values span orders of magnitude, but some are not above 0, so no logarithm can be learned, and small ones may be predicted as 0. Give the least measurable value in their place.":
  "其数值跨越多个数量级，但有的不大于 0，无法学习对数，较小的值可能被预测为 0。请用可测的最小值代替它们。"
"the model learns logarithms, and it is not above 0": "模型学习的是对数，而该值不大于 0"
