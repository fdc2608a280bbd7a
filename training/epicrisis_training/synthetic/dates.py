"""Dates as people write them."""

from datetime import date, timedelta
from random import Random

from babel.dates import format_date

# CLDR patterns. `o` stands for the day as an English ordinal.
_EVERYWHERE = "yyyy-MM-dd|dd/MM/yyyy|dd/MM/yy|d/M/yy|d/M/yyyy|dd.MM.yyyy|dd-MM-yyyy|MM/yyyy|MM/yy|LLLL"
_IBERIAN = (
    "d/M|dd/MM|d/MM|d-M-yy|d.M.yy|d MMMM|d 'de' LLLL|d 'de' LLLL 'de' yyyy|d 'de' LLLL 'del' yyyy|"
    "LLLL 'de' yyyy|LLLL 'del' yyyy|LLLL yyyy|d LLL yyyy|dd-LLL-yy|LLL/yy"
)
_PATTERNS = {
    "en": "M/d|M/d|M/d|M/d|MM/dd|M/d/yy|M/d/yyyy|MM/dd/yyyy|MM/dd/yy|M-d-yy|MM-dd-yyyy|M.d.yy|M/yy|M/yyyy|"
    "d/M|yyyy/MM/dd|yyyyMMdd|MMMM d|MMM d|MMM. d|MMMM o|MMM o|MMMM d, yyyy|MMM d, yyyy|MMM d yyyy|"
    "MMMM o, yyyy|o MMMM|o MMM|o 'of' MMMM|o MMMM yyyy|d MMMM yyyy|d MMM|d MMM yy|dd-MMM-yyyy|dd-MMM-yy|"
    "ddMMMyyyy|ddMMMyy|MMMM yyyy|MMM yyyy|MMMM 'of' yyyy|MMM ''yy|MMM|MMMM|EEEE, MMMM d|EEE M/d|EEE d MMM",
    "es": _IBERIAN,
    "ca": _IBERIAN.replace("d 'de' LLLL", "d MMMM"),
    "de": "dd.MM.|d.M.|dd.MM.|d.M.yy|dd.MM.yy|d.M.yyyy|dd.MM.yyyy|dd.MM|M/yy|M/yyyy|d. MMMM|d. MMMM yyyy|"
    "d. MMM yy|MMMM yyyy|MMM yyyy",
}


def random_year(random: Random) -> int:
    return random.randint(1915, 2005) if random.random() < 0.3 else random.randint(2005, 2035)


def random_date(random: Random, language: str) -> str:
    day = date(random_year(random), 1, 1) + timedelta(random.randrange(365))
    pattern = random.choice(f"{_PATTERNS[language]}|{_EVERYWHERE}".split("|"))
    if language == "en":
        suffix = "th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
        pattern = " ".join(f"d'{suffix}'{part[1:]}" if part[0] == "o" else part for part in pattern.split())
    return format_date(day, pattern, locale=language)
