"""The order of classes that are grades, such as None, Slight, Moderate and Intense."""

import re
from collections.abc import Iterable
from unicodedata import normalize

# Each scale lists its steps from the least severe. Words joined by | mean the same step, so labels
# that use two of them have no order that is sure.
_SCALES = [
    "0 1 2 3 4 5 6 7 8 9 10",
    "i ii iii iv v vi vii viii",
    "零 一 二 三 四 五 六 七",
    "n l m h|s",
    "none|no|non|nil|not negligible|veryslight|verylow|veryweak|verylight "
    "weak|slight|light|low|minor|mild|small moderate|medium|intermediate "
    "high|strong|heavy|major|large intense|intensive|serious severe "
    "veryhigh|verystrong|verysevere|veryheavy|violent extreme|extremelyintense|extremelystrong|"
    "extremelyhigh|extremelysevere|catastrophic",
    "无|不|非|未 微|微弱|极低 轻微|轻|轻度|弱|低|小 较低|较弱 中|中等|中度|一般 较高|较强|较大 "
    "强|强烈|高|大|重|重度 严重 剧烈|极强|极高|极强烈|极严重",
    "stable|safe marginal|critical|potentiallyunstable|transitional unstable failed|failure|caved",
    "稳定 基本稳定 欠稳定 不稳定 失稳|破坏",
    "no|non|none|not|false yes|true|",  # of "Rockburst" and "No rockburst", one word is left
    "否|无|不|非|未 是|有|",
]
_STEPS = [
    {word: rank for rank, step in enumerate(scale.split()) for word in step.split("|")}
    for scale in _SCALES
]
# What is graded, and the words for a grade, say nothing of its rank.
_FILLER = re.compile(
    r"rock\s*bursts?|burst|squeezing|liquefaction|damage|risk|grade|class|level|"
    r"岩爆|挤压|大变形|液化|风险|围岩|等级|[第级类]|[\s_\-]"
)


def in_order_of_severity(labels: Iterable[str]) -> tuple[str, ...]:
    """The labels from least to most severe. It is empty unless each is its own step of a scale."""
    plain = {label: normalize("NFKC", label).casefold() for label in labels}
    words = {label: _FILLER.sub("", text) for label, text in plain.items()}
    readings = [
        words,
        {label: re.split(r"[(:.,/]", word)[0] for label, word in words.items()},  # II (slight)
    ]
    for reading in readings:
        for steps in _STEPS:
            ranks = {steps.get(word, -1): label for label, word in reading.items()}
            if len(ranks) == len(plain) and -1 not in ranks:
                return tuple(ranks[rank] for rank in sorted(ranks))
    return ()
