# Advice, and the explanation of predictions.
"Of {rows} rows, {keep} can keep their settings, {change} should change them, and {none} have no advice.":
  "共 {rows} 行：{keep} 行可保持现有参数，{change} 行应调整，{none} 行无法给出建议。"
"the data shows no effect of {inputs}": "数据未显示 {inputs} 有影响"
"The data shows no effect of '{input}'.": "数据未显示“{input}”有影响。"
"no setting like those in the data meets every limit with {confidence:.0%} confidence":
  "在与数据相近的参数中，没有一组能以 {confidence:.0%} 的把握满足全部限值"
"no training rows are like this one, at any setting": "无论取何参数，训练数据中都没有与此行相近的记录"
"Low value": "取值低"
"High value": "取值高"
"Category or blank": "类别或空值"
"Shapley values of the final {model}: each dot is what one input adds to one row's prediction. They describe the model, and prove no cause.":
  "最终 {model} 模型的 Shapley 值：每个点是一个输入对某一行预测的贡献。它只描述模型，不能证明因果。"
the current setting is unlike those in the data: 当前设定与数据中的设定不相似
no setting is clear of the limit, but this one just reaches the confidence: 没有能明确避开限值的设定，此设定仅刚好达到置信度
"the latest ring shows worse ground than the model expects at this setting": "最新一环显示的地层比模型在此参数下预计的更差"
"'{column}' contradicts the stresses given": "“{column}”与所给应力不符"
"exceed": "超过"
"fall below": "低于"
"exceed or fall below": "超过或低于"
"the measurement exceeds the limit": "实测值已超过限值"
"the measurement falls below the limit": "实测值已低于限值"
"the prediction exceeds the limit": "预测值超过限值"
"the prediction falls below the limit": "预测值低于限值"
"part of the interval exceeds the limit": "预测区间有一部分超过限值"
"part of the interval falls below the limit": "预测区间有一部分低于限值"
"readings {breach} the limit: {readings}": "读数已{breach}限值：{readings}"
"Of {rows} rows, {beyond} may {breach} the limit ({limit}), for {unknown} geoml cannot tell, and {clear} are clear.":
  "共 {rows} 行：{beyond} 行可能{breach}限值（{limit}），{unknown} 行无法判断，{clear} 行满足限值。"
"Site records are not experiments. Crews raise the pressure in bad ground, so the data can suggest that pressure causes settlement.":
  "现场记录不是对照试验。地层差时操作人员会提高压力，数据因此可能显示“压力导致沉降”。"
"An input that only went along with a cause in the data can look like a cause.":
  "在数据中只是伴随真正原因变化的输入，也可能看起来像是原因。"
"Follow this advice only if the directions above agree with physics. If they do not, state the right direction under `monotone`, and run the config again.":
  "只有当上述变化方向符合力学规律时才可采纳本建议；否则请在 `monotone` 中指定方向并重新运行。"
"Its values are mostly negative, so a rise means a smaller size, and a fall a larger.":
  "其数值大多为负，因此“上升”表示量值减小，“下降”表示量值增大。"
"The prediction both rises and falls with '{input}', over a span of {span:.3g}. Of {folds} fits to different rows, {agree} show that shape.":
  "预测值随“{input}”有升有降，变幅为 {span:.3g}。用不同样本拟合 {folds} 次，有 {agree} 次呈此形态。"
"The prediction {moves} with '{input}', by {change:.3g} over its usual range. Of {folds} fits to different rows, {agree} agree.":
  "预测值随“{input}”增大而{moves}，在其常用范围内变化 {change:.3g}。用不同样本拟合 {folds} 次，有 {agree} 次如此。"
"rises": "上升"
"falls": "下降"
"Among the likeliest to meet the limits, and unlike the tests above it": "满足限值的可能性居前，且与排在前面的试验不同"
"No candidate is likely to meet the limits. Try other inputs.": "各候选试验都不大可能满足限值，请尝试其他取值。"
"Only {count} untested candidates are left.": "未做过的候选试验只剩 {count} 个。"
"Promises the most gain. Its chance to match or beat {best}, the best so far: {chance:.0%}": "预期改进最大。达到或优于目前最佳结果 {best} 的概率：{chance:.0%}"
"Teaches the most: it removes about {share:.1%} of the variance that is left among the candidates": "信息量最大：可消除各候选试验剩余方差的约 {share:.1%}"
"these inputs were not tested, and the run had too few different ones to learn its errors": "这组输入未做过试验，且该运行中不同的输入组合太少，无法得知其误差"
"there are too few tests for the {share:g} quantile, which needs {needed}": "试验数量不足，{share:g} 分位值需要 {needed} 个试验"
"{count} candidates are left out, since they are tested, repeated or lack an input.": "{count} 个候选试验因已做过、重复或缺少输入而被排除。"
"{count} rows have no design value: {reason}.": "{count} 行没有设计值：{reason}。"
