"{count} readings are stored but not checked: they lack a recent record of {inputs}, or a model of their point.":
  "{count} 个读数已保存但未校核：缺少近期的 {inputs} 记录，或该测点尚无模型。"
"hydrostatic, seasonal, time and thermal (HSTT) factors": "水压、季节、时效和温度滞后（HSTT）因子"
"RMSE of the next reading": "下一次读数的 RMSE"
"With the last residuals": "计入近期残差"
"Loads alone": "仅用环境量"
"No change": "沿用上次读数"
