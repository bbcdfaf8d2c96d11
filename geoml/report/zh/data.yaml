"'{column}' starts again, so the rows are read as {count} drives. If that is wrong, name the drives' column in dataset.drive.":
  "“{column}”有重新起算，因此数据按 {count} 个掘进区间读取。如不正确，请在 dataset.drive 中指定区间所在的列。"
"'{column}' falls down the file, so that is taken for the order of driving. If the newest ring stands first, set dataset.direction to rising.":
  "“{column}”在文件中自上而下递减，已按此作为掘进顺序。若文件是最新的环排在最前，请将 dataset.direction 设为 rising。"
"{rows} rows lie at {rings} positions. Exact repeats were dropped, and the inputs and logged values of each position averaged.":
  "{rows} 行数据位于 {rings} 个位置。已去除完全重复的行，同一位置的输入和掘进记录值取平均值。"
"'{target}' has several measurements at {positions}, and the worst of each counts. If the machine logs it and a mean is wanted, list it in dataset.logged.":
  "“{target}”在位置 {positions} 有多个实测值，各取最不利值。如果它是盾构机记录的参数且需要平均值，请列入 dataset.logged。"
"'{target}' has readings that differ at one time, and the largest in size counts. If that one is wrong, remove it. Not used: {values}, in row(s) {rows}.":
  "“{target}”在同一时间有不同的读数，取绝对值最大者。如果该读数有误，请将其删除。未采用：{values}，位于第 {rows} 行。"
"{count} row(s) without a position were left out: row(s) {rows}.":
  "{count} 行没有位置，已排除：第 {rows} 行。"
"{count} of {total} values of '{target}' are interpolated: they lie on straight lines between surveys. Only the surveyed rows train and score. If all were measured, set dataset.interpolated to false. Left out: row(s) {rows}.":
  "“{target}”的 {total} 个值中有 {count} 个是插值：它们位于两次实测之间的直线上。仅用实测行训练和评分。若全部为实测值，请将 dataset.interpolated 设为 false。已排除：第 {rows} 行。"
"Ids say nothing of new rows, so they are not inputs unless dataset.inputs lists them: {columns}.":
  "编号对新数据没有意义，除非在 dataset.inputs 中列出，否则不作为输入：{columns}。"
"'{column}' gives positions along a drive, so neighbouring rows are not shuffled. Name it in dataset.along to predict each ring from those before it.":
  "“{column}”是沿掘进方向的位置，因此不打乱相邻的行。在 dataset.along 中指定该列，即可用之前各环预测每一环。"
? "'{column}' is many times larger or smaller in row(s) {rows} than in the others. If those are in another unit, correct them: the model learns them as they are."
: "“{column}”在第 {rows} 行比其他各行大或小许多倍。若这些行用了别的单位，请更正：模型会照原值学习。"
