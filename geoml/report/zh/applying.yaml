# Predicting, judging limits and updating.
"'{column}' is not known": "“{column}”未知"
"'{column}' is outside the training range": "“{column}”超出训练范围"
"Nothing is new, so the model stays as it is.": "没有新数据，模型保持不变。"
"Recent errors are clearly worse than the run promised: a mean of {error:.3g} over the last {count} checks, against {promised:.3g}. Look for what has changed.":
  "近期误差明显大于训练时的评估：最近 {count} 次校核的平均误差为 {error:.3g}，而评估值为 {promised:.3g}。请查明有何变化。"
"Recent errors are clearly worse than the run promised: {wrong} of the last {count} classes were wrong, against {promised:.0%}. Look for what has changed.":
  "近期误差明显大于训练时的评估：最近 {count} 次判别中有 {wrong} 次错误，而评估的错误率为 {promised:.0%}。请查明有何变化。"
"The model is updated. Its checks are in {path}": "模型已更新，校核结果见 {path}"
"The new data has no later readings of {points}, so their forecasts start from the stored ones. If it should have, check the names in it.":
  "新数据中没有 {points} 的后续读数，其预测从已存读数起算。如果本应有，请核对测点名称。"
"This model has no intervals, so no row can be called clear.": "该模型没有预测区间，因此不能判定任何一行未超限。"
"'{column}' is blank": "“{column}”为空"
"at least {value}": "不低于 {value}"
"at most {value}": "不超过 {value}"
"{value} either way": "±{value}"
"milder than {name}": "轻于 {name}"
"every input is blank": "所有输入均为空"
"a cell holds a gap code, such as -9999": "有单元格为缺测代码（如 -9999）"
"the latest measurements have broken the model's band": "最近的实测值已突破模型的预测区间"
"a row in its window has an input that is blank or out of range": "窗口内有一行的输入为空或超出训练范围"
"the rings in its window do not follow on: give them all, in order of driving": "窗口内的环不连续：请按掘进顺序给出所有环"
"the window lacks rows ahead: add them, or train with `after: 0`": "窗口缺少前方各行：请补充，或以 `after: 0` 训练"
"there is no interval": "没有预测区间"
"there is no prediction": "没有预测值"
"there is no model of this point": "该测点没有模型"
"{count} input cells are blank. Their rows get wider intervals, and are never called clear. A row without any input has no prediction.":
  "有 {count} 个输入单元格为空。相应各行的区间已加宽，且不会判为未超限；没有任何输入的行不作预测。"
"{count} measurements lie far outside their intervals.": "有 {count} 个实测值远超其预测区间。"
"{count} rows are training rows: the model has learned their measurements, so they are no check of it.":
  "有 {count} 行是训练数据：模型已学习过其实测值，不能用于校核。"
"{count} rows were corrected, and replace the stored ones: {rows}.": "有 {count} 行已更正，并取代原记录：{rows}。"
"{points} were read up to {until} already, so they are forecast for their next step.":
  "{points} 已有截至 {until} 的读数，因此给出其下一步的预测。"
"{count} rows have no prediction: {reason}.": "{count} 行没有预测：{reason}。"
