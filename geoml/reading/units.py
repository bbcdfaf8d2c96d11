"""Units of measure as headers and cells write them, and whether two spellings mean the same.

Pint is not used, because it refuses everyday spellings such as KN, Bar, m3 and 米, and takes kn for
a knot.
"""

import cmath
import math
import re
from unicodedata import normalize

_SYMBOL = (
    r"(?:[kcdmμu]?m|[kmg]?pa|[km]?n|[km]?g|[km]?j|[km]?w|m?l|t|m?bar|psi|[kpt]sf|pcf|ksi|ft|in"
    r"|s|sec|min|h|hr|hours?|d|days?|weeks?|months?|a|yr|years?|r|rev|rpm|hz|m?rad|deg(?:rees?)?c?"
    r"|°[cf]?|%|‰|ohm|ω|[μu]ε|ppm|blows?|rings?|毫米|厘米|米|天|度|环"
    r"|[千兆][牛帕]|小时|分钟)(?:\^?[-−]?[1-4])?"
)
UNIT = re.compile(rf"(?:1/)?{_SYMBOL}(?:[/·⋅.*\-]?{_SYMBOL}){{0,2}}", re.IGNORECASE)
_PRODUCT = re.compile(r"[a-z]{4,}", re.IGNORECASE)
_TRAILING = re.compile(r"(.+?)\s*(?:[(（\[]([^()（）\[\]]{1,20})[)）\]]|/\s*([^()（）]{1,20}))")


# A unit is one complex number: its modulus is its scale, and its angle its dimension. The base
# units have unrelated angles, so the ratio of two units is real only if one converts to the other.
_M, _KG, _S, _TURN, _DEGREE, _FAHRENHEIT = (cmath.rect(1, n**0.5 / 5) for n in (2, 3, 5, 7, 11, 13))
_N = _KG * _M / _S**2
_PA = _N / _M**2
_SECONDS = {
    "ms 毫秒": 1e-3,
    "s sec secs second seconds 秒": 1,
    "min mins minute minutes 分 分钟": 60,
    "h hr hrs hour hours 时 小时 小时数": 3600,
    "d day days doy 天 日 天数": 86400,
    "wk week weeks 周 周数": 7 * 86400,
    "month months 月 月份 月数": 365.25 / 12 * 86400,
    "a yr year years 年 年份": 365.25 * 86400,
}
_OTHERS = {
    "μm um 微米": 1e-6 * _M,
    "mm 毫米": 1e-3 * _M,
    "cm 厘米": 1e-2 * _M,
    "m 米": _M,
    "km 千米 公里": 1e3 * _M,
    "in": 0.0254 * _M,
    "ft": 0.3048 * _M,
    "l 升": 1e-3 * _M**3,
    "立方米": _M**3,
    "g 克": 1e-3 * _KG,
    "kg 千克": _KG,
    "t 吨": 1e3 * _KG,
    "n 牛": _N,
    "kn 千牛": 1e3 * _N,
    "mn 兆牛": 1e6 * _N,
    "pa 帕": _PA,
    "mbar": 1e2 * _PA,
    "kpa 千帕": 1e3 * _PA,
    "bar 巴": 1e5 * _PA,
    "mpa 兆帕": 1e6 * _PA,
    "gpa": 1e9 * _PA,
    "psf": 47.88 * _PA,
    "ksf": 47880 * _PA,
    "tsf": 95760 * _PA,
    "psi": 6894.8 * _PA,
    "ksi": 6894800 * _PA,
    "pcf": 16.018 * _KG / _M**3,
    "j": _N * _M,
    "kj": 1e3 * _N * _M,
    "mj": 1e6 * _N * _M,
    "w": _N * _M / _S,
    "kw": 1e3 * _N * _M / _S,
    "r rev 转": _TURN,
    "rpm": _TURN / (60 * _S),
    "° °c deg degc degree degrees 度": _DEGREE,  # 度 is said of angles and temperatures alike
    "°f": _FAHRENHEIT,
    "rad": math.degrees(1) * _DEGREE,
    "mrad": math.degrees(1e-3) * _DEGREE,
    "%": 1e-2,
    "‰": 1e-3,
}
_TIMES = {words: seconds * _S for words, seconds in _SECONDS.items()}
_SIZES = {word: size for words, size in (_TIMES | _OTHERS).items() for word in words.split()}
_WORDS = "|".join(sorted(_SIZES, key=len, reverse=True))
FACTOR = re.compile(rf"(/?)[ ·⋅.*\-]*({_WORDS})(?:\^?(-?[1-4]))? *")
# The same as real numbers, for the calculator, which only asks whether two units differ.
SIZES = {word: abs(size) * math.exp(cmath.phase(size)) for word, size in _SIZES.items()}


def as_unit(text: str) -> str | None:
    """The unit that a cell holds, without its brackets."""
    unit = text.strip("()（）[] ")
    # Words such as "sand" can be spelled from symbols, but units are not run together so long.
    for word in _PRODUCT.findall(unit):
        if not re.fullmatch(_SYMBOL, word, re.IGNORECASE):
            return None
    return unit if UNIT.fullmatch(normalize("NFKC", unit).replace(" ", "")) else None


def split_unit(name: str) -> tuple[str, str | None]:
    """`Depth (m)`, `Depth [m]` or `Depth/m` as the quantity and its unit."""
    if (match := _TRAILING.fullmatch(name)) and (unit := as_unit(match[2] or match[3])):
        return match[1], unit
    return name, None


def units_conflict(one: str, other: str) -> bool:
    """True only if both are understood, and differ."""
    first, second = _size(one), _size(other)
    return bool(first and second and not cmath.isclose(first, second, rel_tol=1e-3))


def conversion(unit: str, wanted: str) -> float | None:
    """The factor from one unit to another; None unless they are known to measure the same."""
    if normalize("NFKC", unit).casefold() == normalize("NFKC", wanted).casefold():
        return 1.0
    ratio = (_size(unit) or math.nan) / (_size(wanted) or math.nan)
    return float(f"{ratio.real:.12g}") if abs(cmath.phase(ratio)) < 1e-9 else None


def slope_of(unit: str) -> float | None:
    """The rise over the run that one of a unit such as mm/m, ‰ or mrad stands for."""
    return conversion(unit, "m/m") or conversion(unit, "rad")


def unit_like(unit: str, factor: float) -> str | None:
    """A common unit that is about so many times as large as another."""
    size = _size(unit) or math.nan
    common = ("mm", "cm", "m", "Pa", "kPa", "bar", "MPa", "N", "kN", "MN", "L", "m3", "g", "kg")
    return next((own for own in common if cmath.isclose(_size(own) or 0, size * factor)), None)


def days_in(unit: str) -> float:
    """The length of a unit of time, in days; 0 for any other word."""
    return sum(size / 86400 for words, size in _SECONDS.items() if unit.casefold() in words.split())


def time_unit_in(name: str) -> str | None:
    """The unit of time that a name such as `Time [min]` or `Hours elapsed` holds."""
    *others, last = re.split(r"[\W_]+", name.rstrip(")）] "))
    words = [last, *(word for word in others if len(word) > 2 or not word.isascii())]
    return next(filter(days_in, words), None)


def _size(unit: str) -> complex | None:
    text = normalize("NFKC", unit).casefold().replace("−", "-").replace("每", "/")
    if not text or FACTOR.sub("", text):
        return None
    factors = FACTOR.findall(text)
    return math.prod(
        _SIZES[word] ** (int(power or 1) * (-1 if per else 1)) for per, word, power in factors
    )
