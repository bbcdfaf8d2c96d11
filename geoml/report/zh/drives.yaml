"By their positions, these rows lie on the drive {drives}. If that is wrong, name each row's drive in a column '{column}'.":
  "根据位置判断，这些行属于掘进区间 {drives}。如不正确，请在“{column}”列中注明每行所属的区间。"
"These rows begin a new drive, which starts from what the others share: {drives}. If that is wrong, name each row's drive in a column '{column}'.":
  "这些行属于新的掘进区间，模型从其他区间的共同规律起步：{drives}。如不正确，请在“{column}”列中注明每行所属的区间。"
"Starting from the other drives": "借助其他掘进区间"
"With a reducer, trend or outliers, it is refitted at each ring as on a table. That is slow, and it does not use the position.":
  "设置了 reducer、trend 或 outliers 时，模型在每一环按普通表格重新拟合，速度较慢，且不使用位置。"
"it lies too far from any measurement": "距离任何实测点都太远"
"its position is blank": "位置为空"
"nothing has been measured on this drive yet": "该掘进区间尚无实测值"
"Along the drive: what {model} said of each ring before it was measured, {ahead} ahead.":
  "沿掘进方向：{model} 在各环实测之前给出的预测（超前 {ahead} 行）。"
"Drive": "掘进区间"
"Drive {name}": "区间 {name}"
"RMSE by drive": "各掘进区间的 RMSE"
"drive": "掘进区间"
"no position": "缺少位置"
"position": "位置"
