# Addresses are pinned to a commit. The files belong to their authors and are not redistributed.

changsha:
  description: Surface settlement at 294 sections of an EPB metro tunnel in Changsha
  credit: Zhang, Wu, Chen & Chan 2020, doi:10.1016/j.tust.2020.103383; curated by umgeotech
  settings:
    sheet: Data
    target: MSS
    units: {H: m, MUCS: kPa, GWC: m, FP: kPa, GV: m³, PR: mm/min, TH: kN, TO: kN m, MSS: mm}
  not_inputs: [Ring No, MSS]
  labels:
    MSS: {en: Maximum surface settlement, zh: 最大地表沉降}
    FP: {en: Face pressure, zh: 掌子面压力}
    PR: {en: Penetration rate, zh: 掘进速度}
    H: {en: Cover depth, zh: 覆土厚度}
    MDPT: {en: Modified DPT blow count, zh: 修正动探击数}
    MSPT: {en: Modified SPT blow count, zh: 修正标贯击数}
    MUCS: {en: Modified compressive strength, zh: 修正单轴抗压强度}
    ST: {en: Ground at the face, zh: 掌子面地层}
    GWC: {en: Groundwater level from the crown, zh: 地下水位距拱顶}
    GV: {en: Grout volume, zh: 注浆量}
    TH: {en: Thrust, zh: 推力}
    TO: {en: Torque, zh: 扭矩}
    SS: {en: Shield stoppage, zh: 盾构停机状态}
    soil: {zh: 土层}
    gravel: {zh: 砾石}
    rock: {zh: 岩层}
    mixed ground: {zh: 复合地层}
    stop: {zh: 停机}
    advancing: {zh: 掘进}
  address: https://raw.githubusercontent.com/umgeotech/Database/6188be3e5dc68a0a17bbda0425e7ae9ed589efce/Surface%20Settlement
  files:
    Data Set 3.xlsx: afe8016ef7112032ad09a8070ee30e1f1ef908e8838f0011a1ab23f8731ee59a

bangkok:
  description: Surface settlement at 49 sections of an EPB metro tunnel in Bangkok
  credit: Suwansawat & Einstein 2006, doi:10.1016/j.tust.2005.06.007; curated by umgeotech
  settings:
    sheet: Data
    target: MSS
    units: {DLS: m, Z: m, GWI: m, FP: kPa, GF: "%", GP: kPa, PR: mm/min, PA: deg, MSS: mm}
  not_inputs: [MSS]
  labels:
    MSS: {en: Maximum surface settlement, zh: 最大地表沉降}
    FP: {en: Face pressure, zh: 掌子面压力}
    PR: {en: Penetration rate, zh: 掘进速度}
    DLS: {en: Distance from the launching station, zh: 距始发站距离}
    Z: {en: Tunnel depth, zh: 隧道埋深}
    GWI: {en: Groundwater level from the invert, zh: 地下水位距拱底}
    STC: {en: Soil at the crown, zh: 拱顶土类}
    STI: {en: Soil at the invert, zh: 拱底土类}
    GF: {en: Grout filling, zh: 注浆率}
    GP: {en: Grout pressure, zh: 注浆压力}
    PA: {en: Pitching angle, zh: 俯仰角}
    soft clay: {zh: 软黏土}
    stiff clay: {zh: 硬黏土}
    sand: {zh: 砂土}
  address: https://raw.githubusercontent.com/umgeotech/Database/6188be3e5dc68a0a17bbda0425e7ae9ed589efce/Surface%20Settlement
  files:
    Data Set 1.xlsx: c33ebf64dfb8832fc61989783c87e7b049932c6d8b0f277dfb79d33ccc381a7e

rockburst:
  description: 246 rockburst cases, graded from 0 (none) to 3 (strong)
  credit: Zhou, Li & Mitri 2016, doi:10.1061/(ASCE)CP.1943-5487.0000553
  settings:
    target: MR
    task: classification
    classes: ["0", "1", "2", "3"]
    categories: [No.]  # the authors' test cases end in #
    units: {σθ: MPa, σc: MPa, σt: MPa, H: m}
  not_inputs: [No., MR]
  labels:
    MR: {en: Rockburst grade, zh: 岩爆等级}
    H: {en: Depth, zh: 埋深}
    σθ: {en: Tangential stress σθ, zh: 切向应力 σθ}
    σc: {en: Compressive strength σc, zh: 抗压强度 σc}
    σt: {en: Tensile strength σt, zh: 抗拉强度 σt}
    SCF: {en: Stress concentration factor, zh: 应力集中系数}
    B1: {en: Brittleness B1, zh: 脆性指数 B1}
    B2: {en: Brittleness B2, zh: 脆性指数 B2}
    Wet: {en: Elastic energy index, zh: 弹性能量指数}
    "0": {en: None, zh: 无岩爆}
    "1": {en: Light, zh: 轻微}
    "2": {en: Moderate, zh: 中等}
    "3": {en: Strong, zh: 强烈}
  address: https://raw.githubusercontent.com/lamauamal/RockBurst/67069286a213663b923f896a30c63796ad163a85/static/data
  files:
    supplemental_data_cp.1943-5487.0000553_zhou.csv: 6a1a4720f930a9264b54ab80c71aa73eacb7a59156d7e276ff994498bf5a830c

rockburst-letters:
  description: The rockburst cases without depth, graded N, L, M, H
  credit: Zhou, Li & Mitri 2016, doi:10.1061/(ASCE)CP.1943-5487.0000553; copy by xuruibaba
  settings:
    target: Burst_Ranking
    task: classification
    classes: [N, L, M, H]
  not_inputs: [Burst_Ranking]
  labels:
    Burst_Ranking: {en: Rockburst grade, zh: 岩爆等级}
    σθ: {en: Tangential stress σθ, zh: 切向应力 σθ}
    σc: {en: Compressive strength σc, zh: 抗压强度 σc}
    σt: {en: Tensile strength σt, zh: 抗拉强度 σt}
    SCF: {en: Stress concentration factor, zh: 应力集中系数}
    B1: {en: Brittleness B1, zh: 脆性指数 B1}
    B2: {en: Brittleness B2, zh: 脆性指数 B2}
    Wet: {en: Elastic energy index, zh: 弹性能量指数}
    N: {en: None, zh: 无岩爆}
    L: {en: Light, zh: 轻微}
    M: {en: Moderate, zh: 中等}
    H: {en: Strong, zh: 强烈}
  address: https://raw.githubusercontent.com/xuruibaba/seaborn-data/677c2c5248506be97c2f477e4ca63b16c7960638
  files:
    rockburst.csv: 2a6545e5cb67e2db3d5b2474561ba1f22b10c42514d4b2a564b58a38fc49e33d

slump:
  description: Slump, flow and strength of 103 concrete mixes
  credit: Yeh 2007, UCI Machine Learning Repository
  settings:
    target: Compressive Strength (28-day)(Mpa)
  not_inputs: ["No", SLUMP(cm), FLOW(cm), Compressive Strength (28-day)(Mpa)]
  labels:
    Compressive Strength (28-day)(Mpa): {en: 28-day strength, zh: 28 天抗压强度}
    SLUMP(cm): {en: Slump, zh: 坍落度}
    FLOW(cm): {en: Flow, zh: 扩展度}
    Cement: {zh: 水泥}
    Slag: {zh: 矿渣}
    Fly ash: {zh: 粉煤灰}
    Water: {zh: 水}
    SP: {en: Superplasticiser, zh: 减水剂}
    Coarse Aggr.: {en: Coarse aggregate, zh: 粗骨料}
    Fine Aggr.: {en: Fine aggregate, zh: 细骨料}
  address: https://raw.githubusercontent.com/Alexis-Ribat/Data_Mining_Alexis_Ribat_Slump_Test_Analysis/9f1b94535f108aa736f48b68778a6d0dcf608006
  files:
    slump_test.data: 9da600e23a290719300d4c7e2190bc7d02936e7e4f05fb17615cb3e8bdfd9997

compaction:
  description: Optimum water content and maximum dry density from 226 Proctor tests
  credit: Compiled from 33 sources by royewu
  settings:
    target: Wopt
    units: {Wopt: "%", Pdmax: g/cm³}
  not_inputs: [No., References, Wopt, Pdmax]
  labels:
    LL: {en: Liquid limit, zh: 液限}
    PL: {en: Plastic limit, zh: 塑限}
    Wopt: {en: Optimum water content, zh: 最优含水率}
    Pdmax: {en: Maximum dry density, zh: 最大干密度}
    Cg: {en: Gravel content, zh: 砾粒含量}
    Cs: {en: Sand content, zh: 砂粒含量}
    Cf: {en: Fines content, zh: 细粒含量}
    Type: {en: Soil type, zh: 土类}
    E: {en: Compaction energy, zh: 击实功}
  address: https://raw.githubusercontent.com/royewu/MARS-Soil-Compaction/f9335f1f09c0e298eed3a2dee729a00a8277db52
  files:
    Soil_dataset.csv: 02a09338a76b185b6ca731da9f1d35c42e81f3b56040a7478ad255a75ba9c65f

squeezing:
  description: 117 tunnel cases, graded for squeezing from 1 to 3
  credit: Sudip Adhikari (MIT licence)
  settings:
    target: Class
    task: classification
    classes: ["1", "2", "3"]
  not_inputs: ["No", ε (%), Class]  # the class is read off the strain
  labels:
    Class: {en: Squeezing grade, zh: 挤压变形等级}
    D: {en: Diameter, zh: 洞径}
    H: {en: Depth, zh: 埋深}
    Q: {en: Rock mass quality Q, zh: 岩体质量 Q}
    K: {en: Support stiffness, zh: 支护刚度}
  address: https://raw.githubusercontent.com/zexxr/tunnel-squeezing-classification/bc3ea607cc1d4871166eeb019eba5ab64e461b32
  files:
    tunnel.csv: e6d0919e269042d96afb830d955b314d2869b831c6b482d3f24c3b2117abfc70

arch-dam:
  description: Displacements of a 45 m arch dam, 2000-2012, with daily water level and weather
  credit: EDF; ICOLD 16th Benchmark Workshop 2022, Theme A
  settings:
    target: CB2_236_196
    time: Date
    units: {CB2_236_196: mm, CB3_195_161: mm, Water_Level: m, Ta: °C, Tb: °C, Rainfall: mm}
  not_inputs: [C4_C5, Seepage, CB2_236_196, CB3_195_161, PZCB2, PZCB3]
  labels:
    CB2_236_196: {en: Displacement CB2, zh: 位移 CB2}
    CB3_195_161: {en: Displacement CB3, zh: 位移 CB3}
    Water_Level: {en: Water level, zh: 库水位}
    Ta: {en: Air temperature Ta, zh: 气温 Ta}
    Tb: {en: Air temperature Tb, zh: 气温 Tb}
    Rainfall: {zh: 降雨量}
    Date: {zh: 日期}
  address: https://raw.githubusercontent.com/fersa/Dam_LLM_Applications/a9c7597ba5b459495076ce50cb564852b756876e
  files:
    ThemeA_data_fmt03.xlsx: e360ea9b14ed992a91b5b20dae77aec77a2f125879c77c9e5aa3a7395943778d

rods:
  description: Settlement of 2 rods under staged fill (column 7, positive down; column 8 is the fill)
  credit: CEMS, BAEC (MIT licence)
  settings:
    header: none
    target: "7"
    time: "2"
    date_format: "%m/%d/%Y"
    units: {"7": m, "8": m}
  not_inputs: ["1", "3", "4", "5", "6", "7", "9", "10", "11"]  # all but the fill
  labels:
    "7": {en: Settlement, zh: 沉降}
    "8": {en: Fill height, zh: 填土高度}
    "2": {en: Date, zh: 日期}
  address: https://raw.githubusercontent.com/cemsbv/BAEC/da2102ea944b0e66786e6a0e2135d820759fff85
  files:
    docs/_static/data/E790M.csv: c0683636a963996162a4909eed9b22a7a8cb80cb9bd1ac5d63d1840fea161f73
    tests/measurements/io/data/E990M.csv: 9cf88231d0f5a8d4162b2a47730fa027091bd9c5a5d8eb60fb3e7ffc6d5878ad

tunnel-points:
  description: Daily settlement of 30 tunnel monitoring points in 2016, negative down
  credit: Published by Cy743652, who does not say who measured it
  settings:
    target: all_time_change
    time: DATE
    units: {all_time_change: mm}
  labels:
    all_time_change: {en: Settlement, zh: 累计沉降}
    DATE: {en: Date, zh: 日期}
  address: https://raw.githubusercontent.com/Cy743652/Tunnel_Settlement_Prediction/dada7f1dd104434a5b2e7ce25931045aee3dd6ec/NB
  files:
    data-551-1.csv: 73fa61a18847e5e87f367e7d82f6183716219ec422a79ed74e7d510f7cfb8623
    data-552-1.csv: 9ce99fb94290513da1f31d70100f164b5f7f4fae159efd3fa8c0528d0bea35da
    data-553-1.csv: 10097862ad2fb80e52657594b6448bb8979596a8b3bcca65f5b799713730e596
    data-554-1.csv: 65725f969d9130e37b2821337b170790fed592dead26a59a18ce2f719a06c1e0
    data-555-1.csv: a20a98f6390734b8ba74c558699b133686d3a442d61ae205be562b4cf0ea0cc6
    data-556-1.csv: 553fa7be28094c58c50cdd22656d8b6f98ac1404beaefa8ed6e420954cf1b936
    data-557-1.csv: 40506def72fe0260974bd30e0e9e833b04cee3f132f4a6ab23aafbc811d31cc1
    data-558-1.csv: f217af236940dca08579d1d2ca047c57631a1794365e46b33524208ce5dbdb33
    data-559-1.csv: bfba4eb526cfa3c529978f0a2f90caa26318ca1ac49066278140c5d3477b82d9
    data-560-1.csv: 580ec65b0292dc5a49706dad1bbe75455fcc753ae5d02f3f309f01492c98aac5
    data-561-1.csv: a3d90fa2051b405d4acda915569a73005607c65ee8882da2c15510eb597a06ec
    data-562-1.csv: d4914c389164baae17a74355f1cfced16eb5559797ff7ad1681be6830c3501f6
    data-563-1.csv: 0b7353ffb6e91a055d93dd155a450f53896bd2315e581f16480e6edf293087e4
    data-564-1.csv: a5b936337bd485dd5198ce792248cfab44d841bc91c4b93b8909bfb8e3aaf5ec
    data-565-1.csv: ad3feb205d142e1a174fe4ddcd681d40cb1e6160a676a1bc1c6b0cf9c02c5076
    data-566-1.csv: 783b4ba6ce7e552772ad75d51b326709ed2fdade008c86ae63a25830dd38ad70
    data-567-1.csv: 1b46c835a0ce80fb9efe263eb6c10dfe82001210069635f0016a438051c67452
    data-568-1.csv: b4dd0a6b6a4eba3c379d05db3f8242fd02ea637f828f5d71e1603929b55ab24d
    data-569-1.csv: 29d718d0228b8cfa5cf901dae694a96ad7a9ad9647236c8e9ff7ba33211e0d30
    data-570-1.csv: d0774adef48b8a2770e90f3fc03aca4715cb732fde34ecc47057ebfef4382664
    data-571-1.csv: d14a26a66a34856e95f451eacafdc83d022cb18d60e14dd27d079c680179175d
    data-572-1.csv: aa0662277648acd42e61ac92ff1f486c61be63a3c7302407d979207805dbd3fd
    data-573-1.csv: f1d58a65b568c953f49f163a6f50652a3128323e0da6bff4792f48ebbf274110
    data-574-1.csv: 1b46c835a0ce80fb9efe263eb6c10dfe82001210069635f0016a438051c67452
    data-575-1.csv: 3b263e7f40c40fe4a6be94169fd9dd41226cdeab8878bbbe03e9da41250ffe25
    data-576-1.csv: 9134d5c0550dfaa33b1e1ef6a00fd74d267a0a43b5e43eca64df99e0196ea718
    data-577-1.csv: 498f6f6c72f370988cf8d1befa373f20f0f3287b371511e178a6ee66956c92bd
    data-578-1.csv: 70d5ec232472b41f3abd0d6ea9fa59c06edb20abd4b919edaff9006b54f69f6d
    data-579-1.csv: f1f70eb262d2c4828e7d74378049a0f3148f9fb2a776e7f1670d7cd32eeecb42
    data-580-1.csv: 804eebd8a2107662085b2861b50b613df0e8f52adf3c6fbd516aa5baa354c9bd

wuhan3-left:
  description: Shield log of 453 rings of Wuhan metro line 3; settlement was surveyed at about 60
  credit: Published by Hamiltonxx, who does not say who measured it
  settings:
    target: 地表沉降  # negative down
    along: "[0]管片号码"
    units: {地表沉降: mm}
  not_inputs: ["[0]管片号码", 地表沉降]
  labels:
    地表沉降: {en: Surface settlement}
    "[0]管片号码": {en: Ring, zh: 环号}
    舱内土压: {en: Chamber pressure}
    推进速度: {en: Advance speed}
    "[15]刀盘旋转速度": {en: Cutter speed, zh: 刀盘转速}
    "[22]刀盘扭矩": {en: Cutter torque, zh: 刀盘扭矩}
    "[28]総推力32bit": {en: Thrust, zh: 总推力}
    同步注浆流量: {en: Grout flow}
  address: https://raw.githubusercontent.com/Hamiltonxx/dungou/9ad0fd4a7895c6f722ce42aaeaac1ab7dc7cc59f/resources/data
  files:
    312.csv: 421255ce05724f2e687c29f2067aa83d92265e9a8b7c85be77ae62cfe46e8b10

wuhan6:
  description: 447 rings of Wuhan metro line 6, left tunnel; unsigned movement in whole mm
  credit: Published by Hamiltonxx, who does not say who measured it
  settings:  # the right tunnel's file carries the same movements, so it would be a leak
    target: 地表变形
    along: 管片号码
    interpolated: true  # the rounding hides it
    encoding: gb18030
    units: {地表变形: mm}
  not_inputs: [管片号码, 地表变形]
  labels:
    地表变形: {en: Surface movement}
    管片号码: {en: Ring}
    推力指数: {en: Thrust index}
    扭矩指数: {en: Torque index}
    推进速度: {en: Advance speed}
    刀盘旋转速度: {en: Cutter speed}
    能耗: {en: Specific energy}
  address: https://raw.githubusercontent.com/Hamiltonxx/dungou/9ad0fd4a7895c6f722ce42aaeaac1ab7dc7cc59f/resources/data
  files:
    pingjia3.csv: 80a5822094275d9b9b676b41a265cc1527f9ab5c492cbe5c3808375aabbcfafb

epb-rings:
  description: Cutter torque of an EPB shield at 195 rings, with ground shares and foam settings
  credit: Published by matebearyuan (MIT licence)
  settings:
    target: cutter torque
    along: ring number
  not_inputs: [condition_id, ring number, geology_5, geology_6, cutter torque, tunneling speed]
  labels:
    cutter torque: {zh: 刀盘扭矩}
    ring number: {zh: 环号}
    cutter speed: {zh: 刀盘转速}
    total thrust: {zh: 总推力}
    grouting pressure: {zh: 注浆压力}
    sync grouting volume: {zh: 同步注浆量}
    stock solution ratio: {zh: 原液比}
    foam pressure: {zh: 泡沫压力}
    expansion rate: {zh: 发泡倍率}
    dosage: {zh: 用量}
    geology_1: {en: Share of ground 1, zh: 地层 1 占比}
    geology_2: {en: Share of ground 2, zh: 地层 2 占比}
    geology_3: {en: Share of ground 3, zh: 地层 3 占比}
    geology_4: {en: Share of ground 4, zh: 地层 4 占比}
  address: https://raw.githubusercontent.com/matebearyuan/Tunneling-Prediction-of-Shield-Machine/8b35a7ab00c5522575214613279fa5f528b8af91
  files:
    c_510_726.csv: d6ad78cdcaf6cd22f3205dea038db7bbefc144a0b654467f1b945a06a7a7d384

queens:
  description: Penetration rate of a hard-rock TBM at 146 stations of the Queens water tunnel
  credit: Yagiz 2008, ScienceDirect S0886779807000508; copy by kilickursat
  settings:
    target: Measured ROP (m/h)
    along: Tunnel stations (m)
  not_inputs: [Tunnel stations (m), Measured ROP (m/h)]
  labels:
    Measured ROP: {en: Penetration rate, zh: 掘进速度}
    Tunnel stations: {en: Chainage, zh: 里程}
    UCS: {en: Compressive strength, zh: 单轴抗压强度}
    BTS: {en: Tensile strength, zh: 抗拉强度}
    PSI: {en: Peak slope index, zh: 峰斜指数}
    DPW: {en: Spacing of weak planes, zh: 软弱面间距}
    Alpha angle: {en: Angle to weak planes, zh: 软弱面夹角}
    Type of rock and descriptions: {en: Rock type, zh: 岩性}
  address: https://raw.githubusercontent.com/kilickursat/WebApp/78804bd35a68fffe3a337da96022e6aff632fdb4
  files:
    TBM_Performance.xlsx: cdc8891443ccc0e260afb2ff20891f2d16a894b41fffb673ebcdce881e136e98

clay-su:
  description: Undrained strength in 3,588 clay tests worldwide (CLAY/10/7490); many inputs are blank
  credit: Ching & Phoon 2014, ISSMGE TC304; copy by Xiong et al. 2025, doi:10.1016/j.compgeo.2025.107488
  preparation: clay_sites
  settings:
    target: su(mob) (kN/m2)
    group: Site id
    inputs:  # ¢ stands for a prime. The later columns are strengths, or made from them
      [Depth (m), svo (kN/m2), s¢vo (kN/m2), s¢p (kN/m2), OCR, LL (%), PL (%), PI (%), W (%), LI,
       qc (kN/m2), qt (kN/m2), u0 (kN/m2), u2 (kN/m2), Bq]
  labels:
    LL: {en: Liquid limit, zh: 液限}
    PL: {en: Plastic limit, zh: 塑限}
    PI: {en: Plasticity index, zh: 塑性指数}
    su(mob) (kN/m2): {en: Undrained strength, zh: 不排水抗剪强度}
    Depth: {zh: 深度}
    svo: {en: Total vertical stress, zh: 竖向总应力}
    s¢vo: {en: Effective vertical stress, zh: 竖向有效应力}
    s¢p: {en: Preconsolidation stress, zh: 先期固结压力}
    OCR: {zh: 超固结比}
    W: {en: Water content, zh: 含水率}
    LI: {en: Liquidity index, zh: 液性指数}
    qc: {en: Cone resistance, zh: 锥尖阻力}
    qt: {en: Corrected cone resistance, zh: 修正锥尖阻力}
    u0: {en: Hydrostatic pressure, zh: 静水压力}
    u2: {en: Pore pressure u2, zh: 孔隙水压力 u2}
    Bq: {en: Pore pressure ratio, zh: 孔压比}
  address: https://raw.githubusercontent.com/haibin-xiong/Probabilistic-indirect-models-for-undrained-shear-strength/d5133d5112455ccdbfb7fd6cfef6bfd5b185dfa4/0_MN_prediction_model
  files:
    CLAY_10_7490_TC304.xlsx: cfbd43e5c0610d9706b9f5b6938d6d0ad48df9951d7fc2cd34f1c72b4b1da416

pile-settlement:
  description: 443 points on the load-settlement curves of 55 piles, with CPT
  credit: Nejad & Jaksa 2017, doi:10.1016/j.compgeo.2017.04.003; copy by jaChatsky (MIT licence)
  preparation: pile_curves
  settings:
    target: S-mm
    group: Pile
    units: {S-mm: mm, P-KN: kN}
  not_inputs: [S-mm, Reference, Assumption, Pile]
  labels:
    S-mm: {en: Settlement, zh: 沉降}
    P-KN: {en: Load, zh: 荷载}
    Type of test: {zh: 试验类型}
    Type of pile: {zh: 桩型}
    Type of instalation: {en: Installation, zh: 成桩方式}
    End of Pile: {en: Pile tip, zh: 桩端形式}
    EA or EA effec: {en: Axial rigidity, zh: 轴向刚度}
  address: https://raw.githubusercontent.com/jaChatsky/pile-settlement-model/97f74bb852214846b384a59388b34d9b58fb8521/data/raw
  files:
    pile_data.xlsx: 7803dac9ed7bdaf1f5b3767422e8330f8b57a0e2c327168cf3eb7542053713d2

footing:
  description: Bearing capacity in 169 load tests of shallow footings on granular soil
  credit: Published by hamza19901990, who does not state the source
  settings:
    target: qu
  not_inputs: [qu]
  labels:
    qu: {en: Bearing capacity, zh: 极限承载力}
    B: {en: Width, zh: 基础宽度}
    D: {en: Depth, zh: 基础埋深}
    LoverB: {en: Length over width, zh: 长宽比}
    gamma: {en: Unit weight, zh: 重度}
    degree: {en: Friction angle, zh: 内摩擦角}
  address: https://raw.githubusercontent.com/hamza19901990/shallow-foundation-bearing-capacity/3260fe8f9429a3618517318572ca6a369676543a
  files:
    foundation1.csv: 8907fe7e0f41108cfafcbed207026841162a6582b6047591357b302d687efdf2

geopolymer:
  description: Strength of 283 specimens of three clays stabilised with geopolymer
  credit: Mozumder & Laskar 2015, doi:10.1016/j.compgeo.2015.05.021; copy by LGoliatt
  settings:
    target: UCS
    units: {UCS: MPa}
  not_inputs: ["#", ST, UCS]
  labels:
    UCS: {en: Unconfined strength, zh: 无侧限抗压强度}
    LL: {en: Liquid limit, zh: 液限}
    PI: {en: Plasticity index, zh: 塑性指数}
    S: {en: Slag, zh: 矿渣掺量}
    FA: {en: Fly ash, zh: 粉煤灰掺量}
    M: {en: Alkali molarity, zh: 碱液浓度}
  address: https://raw.githubusercontent.com/LGoliatt/forecasting-3934429/abd3ad27db99732cf8909528a9ab9f74527b1d98/data/data_mozumder
  files:
    mozumder.csv: a9f636781ec24d699d816c4b8391101a997d69a94e3652a16066915bf8dc6541

lime-cement:
  description: Strength of 237 specimens of 46 US soils treated with lime or cement
  credit: Gajurel et al. 2021, doi:10.1016/j.trgeo.2020.100506; copy by LGoliatt
  settings:
    target: UCS.psi
    group: [Sand, Silt, Clay, LL, PL]  # one soil
    blank: {Lime: zero, Cement: zero}
    units: {UCS.psi: psi}
  not_inputs:
    [Name of Soil, Clay2, UCS.psi, UCS_std_Soaked_7Days, UCS_std_Unsoaked_7Days,
     UCS_std_Soaked_28Days, UCS_std_Unsoaked_28Days, Source]
  labels:
    UCS.psi: {en: Unconfined strength, zh: 无侧限抗压强度}
    LL: {en: Liquid limit, zh: 液限}
    PL: {en: Plastic limit, zh: 塑限}
    PI: {en: Plasticity index, zh: 塑性指数}
    Classification (USCS): {zh: 土类}
    Organic.Content: {en: Organic content, zh: 有机质含量}
    Sand: {zh: 砂粒含量}
    Silt: {zh: 粉粒含量}
    Clay: {zh: 黏粒含量}
    Gravel: {zh: 砾粒含量}
    Lime: {zh: 石灰掺量}
    Cement: {zh: 水泥掺量}
  address: https://raw.githubusercontent.com/LGoliatt/forecasting-3934429/abd3ad27db99732cf8909528a9ab9f74527b1d98/data/data_gajurel
  files:
    US Soil Stabilization Database - Lime and Cement-1.xlsx: 7d096369ebc63273eb0c9770c008bf409c2260eabb69af8075cc0416f5203320

rha:
  description: Strength of 137 specimens of two soils with cement, lime and rice-husk ash
  credit: Tabarsa et al. 2021, doi:10.1007/s11709-021-0689-9; copy by LGoliatt
  settings:
    target: q_u (kPa)
  not_inputs: [test no., q_u (kPa)]
  labels:
    q_u: {en: Unconfined strength, zh: 无侧限抗压强度}
    soil type: {zh: 土类}
    gamma_d: {en: Dry unit weight, zh: 干重度}
    curing time: {zh: 养护龄期}
    C: {en: Cement, zh: 水泥掺量}
    L: {en: Lime, zh: 石灰掺量}
    R: {en: Rice-husk ash, zh: 稻壳灰掺量}
  address: https://raw.githubusercontent.com/LGoliatt/forecasting-3934429/abd3ad27db99732cf8909528a9ab9f74527b1d98/data/data_tabarsa
  files:
    tabarsa.csv: e70fb2d4dd83d1ef46674ae43bae722dde371bf24428f0f529c0035127bfe261

fragmentation:
  description: Mean fragment size after 101 bench blasts
  credit: Published by cs-heibao, who does not state the source
  preparation: stack_files
  settings:
    target: X50
    units: {X50: m}
  not_inputs: [ID, X50]
  labels:
    X50: {en: Mean fragment size, zh: 平均块度}
    Pf: {en: Powder factor, zh: 炸药单耗}
    XB: {en: In-situ block size, zh: 原岩块度}
    E: {en: Elastic modulus, zh: 弹性模量}
  address: https://raw.githubusercontent.com/cs-heibao/Rock-fragmentation-prediction/3ef81e30acff17e8419558f98addfcf62256c4eb
  files:
    train_0827.csv: b8c895e804bf5a58829c52ebe95077b2d2c0723da5fc5b1766e3c47df99fd56e
    test1.csv: 599e95631ef08f61578dbcf569f6b10ae6faf4cfadcc650ac5122afd08ead8d4

slope:
  description: 390 slopes that stood or failed
  credit: Published by nidewang666, who does not state the source
  settings:
    target: Status
    task: classification
    classes: [Stable, Failure]
    group: [Slope Height, Slope Angle, Density, Cohesion, Friction Angle]  # one slope, wet or dry
  not_inputs: [Status]
  labels:
    Status: {zh: 边坡状态}
    Stable: {zh: 稳定}
    Failure: {zh: 破坏}
    Slope Height: {zh: 坡高}
    Slope Angle: {zh: 坡角}
    Density: {en: Unit weight, zh: 重度}
    Cohesion: {zh: 黏聚力}
    Friction Angle: {zh: 内摩擦角}
    Pressure Ratio: {en: Pore pressure ratio, zh: 孔压比}
  address: https://raw.githubusercontent.com/nidewang666/Slope-stability-prediction/ef56568fd2983daa5c664e993c189e2118f36760/DATA
  files:
    DATA.xlsx: 82f081f719a503e71e7d6bbea72146eb856080a8f9a1ed8a72bb721b0e9e3ca1

liquefaction-cpt:
  description: 322 CPT case histories, with liquefaction (1) or without (0)
  credit: Published by mychen1995, who does not state the source
  settings:
    target: liquefaction
    task: classification
    classes: ["0", "1"]
  not_inputs: [liquefaction]
  labels:
    liquefaction: {en: Liquefaction, zh: 液化判别}
    "0": {en: Not liquefied, zh: 未液化}
    "1": {en: Liquefied, zh: 液化}
    M: {en: Magnitude, zh: 震级}
    qc: {en: Cone resistance, zh: 锥尖阻力}
    Rf: {en: Friction ratio, zh: 摩阻比}
    visual stress: {en: Effective stress, zh: 有效应力}
    stress: {en: Total stress, zh: 总应力}
    a: {en: Peak acceleration, zh: 峰值加速度}
  address: https://raw.githubusercontent.com/mychen1995/Soil-liquefaction/6d87950d075024620688fc5965f5623924d5dc6a
  files:
    Dataset.xlsx: 928ac7c20324f493760a25c8fbafa97835f5a27e88b6bba87031a7c14230e828

stope:
  description: 426 open stopes of the extended Mathews database, stable (0) or not (1)
  credit: Mathews, Potvin, Nickson, Trueman and others; copy by HuangBuddy
  settings:
    target: Stability
    task: classification
    classes: ["0", "1"]
  not_inputs: [Stability, "Unnamed: 9", Location, Source]
  labels:
    Stability: {zh: 稳定性}
    "0": {en: Stable, zh: 稳定}
    "1": {en: Unstable, zh: 不稳定}
    Q: {en: Rock mass quality Q, zh: 岩体质量 Q}
    Jn: {en: Joint set number, zh: 节理组数}
    Ja: {en: Joint alteration, zh: 节理蚀变系数}
    A: {en: Stress factor, zh: 应力系数}
    B: {en: Joint orientation factor, zh: 节理方位系数}
    C: {en: Gravity factor, zh: 重力系数}
    HR: {en: Hydraulic radius, zh: 水力半径}
    N: {en: Stability number, zh: 稳定数}
  address: https://raw.githubusercontent.com/HuangBuddy/User-Interface-for-Stope-Stability-Analysis/2cd64a8be1a453938dde981420eb7bc80ce7a7ef
  files:
    Extended Mathews.csv: 8cfd932beac6f1e15128179fd52b75c79ff0ac1a732a223fe6000a647de54b84

baishuihe:
  description: Monthly displacement of 3 points on the Baishuihe landslide, with rain and reservoir level
  credit: Hubei Three Gorges landslide national field observation station; copy by Hong Wang
  preparation: baishuihe_months
  settings:
    target: ΔF(mm)
    time: Month
    point: Point
  labels:
    ΔF: {en: Displacement, zh: 累计位移}
    Rain: {zh: 降雨量}
    Level: {en: Reservoir level, zh: 库水位}
    Month: {zh: 月份}
    Point: {zh: 测点}
  address: https://raw.githubusercontent.com/wanghong17/DES-VMD-LSTM-GPR/d31e98e4f703b3cb30eca37f108e799e1e90db1b
  files:
    BSH diaplacement data (2007-2012).xls: b1dae8a404adf3515dda691dae51adfc8009db1c611789db6ee2a2e27298727f
    BSH reservoir water level and rainfall data (2007-2012).xls: 94e14d4a8434dcd549510c983965273cf0c37f557c0c25984911ad66751f4988

piezometers:
  description: Daily heads at 20 piezometers in an embankment dam, 2012-2021
  credit: Pan Liao & Xiaoqing Li (MIT licence)
  settings:
    target:
      [P01, P02, P03, P04, P05, P06, P07, P08, P09, P10,
       P11, P12, P13, P14, P15, P16, P17, P18, P19, P20]
    time: 时间
  not_inputs:
    [P01, P02, P03, P04, P05, P06, P07, P08, P09, P10,
     P11, P12, P13, P14, P15, P16, P17, P18, P19, P20]
  address: https://raw.githubusercontent.com/oklbuy331/Embankment-Dam-Monitroting-Data-Imputation/36652c5a93e4dd43d06c0f44fa89ee389c41449d/spin/datasets
  files:
    data.csv: 0415fccd9fefd7b345122dee596a9065c134ac8d881c65224655c7d60d4599ec

kabasan:
  description: Three extensometers on a slope that was sprinkled until it failed, read every second
  credit: Reid & Ochiai, USGS, doi:10.5066/P18XMZPC; copy by gabrielmontufar
  preparation: kabasan_until_failure
  settings:
    target: [Ext.3_corr_(m), Ext.4_corr_(m), Ext.5_corr_(m)]
    time: Time
  labels:
    Time: {zh: 时间}
    Ext.3_corr_(m): {en: Extensometer 3, zh: 位移计 3}
    Ext.4_corr_(m): {en: Extensometer 4, zh: 位移计 4}
    Ext.5_corr_(m): {en: Extensometer 5, zh: 位移计 5}
    reading: {en: Displacement, zh: 位移}
  address: https://raw.githubusercontent.com/gabrielmontufar/spectral-dynamic-consolidation-supplementary/a6e64ba94ca31691e5c61bb6e2fece5b0968bdf9/external_data/mount_kabasan
  files:
    Japan_exp_complete_period_data.csv: 88e61a4a9d8338ea482fe5cbffc95a005e403de0491787306c1f8efb1fc8ce62

cleveland:
  description: Daily movement (cm) at 11 extensometers on a landslide that surged and stopped, 1997-2018
  credit: Reid, Brien & LaHusen, USGS, doi:10.5066/P1P9DMFX; copy by gabrielmontufar
  preparation: cleveland_years
  settings:  # the piezometers are in the table too, as mid_P1, toe_P7_B and so on
    target:
      [mid_E1, mid_E2_A, mid_E2_B, toe_E3, toe_E4_A, toe_E4_B, toe_E5_A, toe_E5_B, toe_E5_C,
       upp_E6, upp_E7]
    time: date
  labels:  # the readings get none, since they may be of the piezometers
    date: {en: Date, zh: 日期}
  address: https://raw.githubusercontent.com/gabrielmontufar/spectral-dynamic-consolidation-supplementary/a6e64ba94ca31691e5c61bb6e2fece5b0968bdf9/external_data/cleveland_corral/daily/Cleveland_Corral_Daily_Data
  files:
    CCmiddle_daily_1997_2002.csv: 2e26e9b8b06c68f12e1a2238973665ce217eea943d2c4a3279839d1fb16dd0a7
    CCmiddle_daily_2002_2018.csv: 189b129ad7a13c444be844c7f310d09526b829f5b09b5162fa274dc9309fe65e
    CCtoe_daily_1997_2001.csv: 905e1227cd96629cd10144f35f60ef7aec00f2b95df06da11522efcc7841b570
    CCtoe_daily_2001_2017.csv: 5733b307a6a6dcf85cf1fc9acc8d01af3d6f1322164fad161b0934cb33327f2a
    CCupper_daily_1998_1999.csv: 82031a73694e2bf59e18e7e72925bae78101e6d006b8db2f6f70b504cc2a3c58

wall:
  description: Daily deflection of 15 inclinometers in the wall of a deep excavation, 2013-2015
  credit: Published by zenmeder, who does not say who measured it
  preparation: wall_tubes
  settings:  # the other columns are the depths
    target: Largest
    time: Date
    point: Tube
    units: {Largest: mm}
  labels:
    Largest: {en: Largest deflection, zh: 最大水平位移}
    Tube: {en: Inclinometer, zh: 测斜管}
    Date: {zh: 日期}
  address: https://raw.githubusercontent.com/zenmeder/jikeng/f54b5dc53b15c56fbe4f3385da23521413a47bb0/src/main/webapp
  files:
    dataSample.xls: 968522451ca73511ef3f47ee4c5c69962d4c9d514fa39df9a8c0acc5cbe1ae70

outang:
  description: Monthly displacement of 8 points on the Outang landslide, with rain and reservoir level
  credit: Published by wcqqq1214, who does not state the source
  preparation: outang_months
  settings:
    target: [MJ9/mm, MJ1/mm, MJ3/mm, ATU1/mm, ATU2/mm, ATU3/mm, ATU4/mm, ATU5/mm]
    time: Date
  labels:
    reading: {en: Displacement, zh: 位移}
    Date: {zh: 日期}
    Rainfall/mm: {en: Rain in 30 days, zh: 30 天降雨量}
    RWL/m: {en: Reservoir level, zh: 库水位}
  address: https://raw.githubusercontent.com/wcqqq1214/Landslide-Warning/a5fdaff2e4b80f73f504ee8bfb0c846b27515390/data
  files:
    monitoring_data.csv: ee63480ad9b8065dea359d49873182b1554013f910bec1c6988c0b152bede118
