# Final settlement.
"Asaoka's plot. Settlement ends where the fitted line meets the diagonal.": "浅冈（Asaoka）图。拟合直线与对角线的交点即最终沉降。"
"At equal steps": "等时距读数"
"At worst": "最迟"
"Earliest": "最早"
"Expected": "预计"
"Fill or load": "填土高度或荷载"
"Final range": "最终值范围"
"Final settlement, in the units of {target}": "最终沉降（单位同 {target}）"
"Goal": "目标"
"No method gives a final settlement for {points}.": "各方法均无法给出 {points} 的最终沉降。"
"Diagonal": "对角线"
"Final settlement": "最终沉降"
"Only one method gives a final settlement for {points}, so nothing checks it.": "只有一种方法能给出 {points} 的最终沉降，无法相互校核。"
"Range": "范围"
"Settlement of {point}, with each curve extended. The marks at the right edge are the final values.":
  "{point} 的沉降及各曲线的外推。右端的标记为最终值。"
"The chosen model does not apply to {points}, so `auto` forecasts them.": "所选模型不适用于 {points}，改由 `auto` 预测。"
"The load on {point} has gone from {then:g} to {now:g}, so its curve no longer holds. After {count} readings under the new load, `auto` takes over.":
  "{point} 的荷载已由 {then:g} 变为 {now:g}，原曲线不再适用。新荷载下满 {count} 次读数后，改由 `auto` 预测。"
"The methods disagree on the final settlement of {points}. Decide by the whole range, not by one method.":
  "各方法给出的最终沉降不一致：{points}。请依据整个范围决策，不要只看一种方法。"
"The same, {days:.3g} days before": "{days:.3g} 天前的值"
"When it is reached": "达到目标的时间"
"over a century": "百年以上"
"reached {time}": "{time} 已达到"
"{amount:g} to come": "剩余沉降 {amount:g}"
"{share:.4g}% settled": "完成 {share:.4g}%"
"Final is the methods' median. The range spans them all, widened by their recent change. It holds while the load stays, and leaves out creep that the readings do not yet show.":
  "最终值取各方法的中位数。范围涵盖所有方法，并按其近期变幅放宽。该范围仅在荷载不变时成立，且不含读数尚未反映的次固结沉降。"
"Recent change: how far the estimate moved in the last quarter of the time.":
  "近期变幅：最后四分之一时段内估计值的极差。"
"Recent change": "近期变幅"
