"""Stand-ins for numbers and electronic addresses: the same shape, in a reserved range where there is one."""

import re
from collections.abc import Iterable
from string import ascii_lowercase, digits, hexdigits

from epicrisis_deid.dates import in_case_of
from epicrisis_deid.surrogates.chance import Chooser, Dice
from epicrisis_deid.surrogates.people import People, compound
from epicrisis_deid.terms import fold, key_of

_CHARACTER = re.compile(r"[^\W_]")
_DIGIT = re.compile(r"\d")
_DIGITS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d_]+")
_EMAIL = re.compile(r"(mailto:)?([^@\s]+) ?@ ?([^@\s]+\.[^@\s]+)", re.I)
_URL = re.compile(
    r"((?:[a-z]+://)?(?:www\.)?)((?:\d{1,3}\.){3}\d{1,3}|(?:[\w-]+\.)+[a-z]{2,})([:/?#].*)?", re.I | re.S
)
_MAC = re.compile(r"[0-9a-f]{2}(?:[:-][0-9a-f]{2}){5}", re.I)
_IPV6 = re.compile(r"(?=.*::|(?:.*:){7})[0-9a-f:.]+", re.I)
_PHONE = re.compile(r"([^\W\d]{0,9}[.:]? ?)([\d\s()+*#./-]+?)((?:,? ?[^\W\d]{1,10}[.:]? ?\d+)?)")
_COUNTRY_CODE = re.compile(r"\(?(?:\+|00) ?(1|34|4[1349]|61|)")
_DOMAINS = ["example.com", "example.org", "example.net"]
_NETWORKS = ["192.0.2", "198.51.100", "203.0.113"]


class Codes:
    def __init__(self, chooser: Chooser, language: str, people: People) -> None:
        self._chooser, self._language, self._people = chooser, language, people

    def contact(self, original: str) -> str | None:
        if url := _URL.fullmatch(original):
            return url[1] + self._host(url[2]) + self.scramble(url[3] or "")
        if phone := _PHONE.fullmatch(original):
            return phone[1] + self._phone(phone[2]) + self.new_digits(phone[3])
        return self.identifier(original)

    def identifier(self, original: str) -> str | None:
        if email := _EMAIL.fullmatch(original):
            return (email[1] or "") + self._email(email[2], email[3])
        # Without more to show for it, ann.lee is a login and not a host.
        if (url := _URL.fullmatch(original)) and (url[1] or url[2][-1].isdecimal()):
            return self.contact(original)
        if _MAC.fullmatch(original):
            return _fill(_CHARACTER, original, "00005e0053" + self._hex(original, 2))
        if _IPV6.fullmatch(original):
            return f"2001:db8::{self._hex(original, 4)}:{self._hex(original, 3)}"
        key = key_of(original)
        if key.isalpha() and " " in original and not original.isupper():
            return None  # Words, such as a number spelt out, have no shape to keep.
        # No social security number or ITIN begins 9xx-0.
        return self.scramble(original, "9__0" if len(key) == 9 and key.isdecimal() else "")

    def postcode(self, original: str) -> str:
        is_spanish = self._language in ("es", "ca") and len(original) == 5 and original.isdecimal()
        province = self._chooser.dice("province", original).pick("1234") if is_spanish else ""
        return self.scramble(original, province)

    def new_digits(self, text: str) -> str:
        return _DIGITS.sub(lambda match: self.scramble(match[0]), text)

    def scramble(self, original: str, start: str = "") -> str:
        """Another digit for each digit and letter for each letter, except those fixed by `start`."""
        old = [fold(character)[:1] for character in _CHARACTER.findall(original)]

        def make(dice: Dice) -> str:
            template = start.ljust(len(old), "_")
            return "".join(
                _other(dice, c, i) if template[i] == "_" else template[i] for i, c in enumerate(old)
            )

        return _fill(_CHARACTER, original, self._chooser.choose(f"code {start}", "".join(old), make))

    def _phone(self, original: str) -> str:
        """The national number alone decides the stand-in, so +1 617... and (617)... agree."""
        number = "".join(_DIGIT.findall(original))
        code = _COUNTRY_CODE.match(original)
        lead = len(_DIGIT.findall(code[0])) if code else 0
        country = code[1] if code else self._likely_country(number)
        if number.startswith("0", lead) or (
            country == "1" and len(number) - lead == 11 and number[lead] == "1"
        ):
            lead += 1
        national = number[lead:]
        return _fill(
            _DIGIT, original, number[:lead] + self.scramble(national, self._fiction(country, national))
        )

    def _likely_country(self, number: str) -> str:
        if self._language != "en":
            return "49" if self._language == "de" else "34"
        return "1" if not number.startswith("0") else "61" if len(number) == 10 else "44"

    def _fiction(self, country: str, national: str) -> str:
        """How the numbers begin that the country's regulator keeps for films and books."""
        match country, len(national):
            case "1", 10:
                return self._chooser.dice("area", national).pick("2345678") + "__55501"
            case "1", 7:
                return "55501"
            case "44", 10:
                return "7700900" if national[0] == "7" else _unlike(national, "1632960", "2079460")
            case "61", 9:
                return "25550"
            case "49", 10 if national[0] == "1":
                return _unlike(national, "17139200", "17604069")
            case "49", 11 if national[0] == "1":
                return _unlike(national, "17604069", "17139200")
            case "49", 9 | 10 | 11:
                return "6990009" if national.startswith("30") else "3023125"
            case "34", 9:
                return national[0]  # No reserved range, so only the kind of line is kept.
            case _:
                return ""

    def _email(self, user: str, domain: str) -> str:
        user = _LETTERS.sub(lambda match: in_case_of(match[0], fold(self._people.word(match[0]))), user)
        reserved = self._chooser.dice("domain", domain.lower()).pick(_DOMAINS)
        return f"{self.new_digits(user)}@{in_case_of(domain, reserved)}"

    def _host(self, host: str) -> str:
        def make(dice: Dice) -> str:
            if host[-1].isdecimal():
                networks = [network for network in _NETWORKS if not host.startswith(network)]
                return f"{dice.pick(networks)}.{dice.pick(range(1, 255))}"
            return f"{fold(compound(dice, self._language, 'town_endings'))}.{dice.pick(_DOMAINS)}"

        return in_case_of(host, self._chooser.choose("host", key_of(host), make))

    def _hex(self, original: str, length: int) -> str:
        dice = self._chooser.dice(f"hex {length}", original.lower())
        return "".join(dice.pick(hexdigits[:16]) for _ in range(length))


def _unlike(number: str, usual: str, other: str) -> str:
    return other if number[:3] == usual[:3] else usual


def _other(dice: Dice, character: str, position: int) -> str:
    alphabet = ascii_lowercase if not character.isdecimal() else digits if position else digits[1:]
    return dice.pick(alphabet.replace(character, ""))


def _fill(slot: re.Pattern[str], shape: str, characters: Iterable[str]) -> str:
    """Writes the characters into the slots of `shape`, in its case."""
    supply = iter(characters)
    return slot.sub(lambda old: next(supply).upper() if old[0].isupper() else next(supply), shape)
