"""Fresh values for the marked identifiers of a carrier note."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from random import Random

from faker import Faker

from epicrisis_training.documents import Document
from epicrisis_training.synthetic.dates import random_date, random_year
from epicrisis_training.synthetic.lists import REGIONS, census, local_lists, world_lists

PHI_TYPES = {
    **dict.fromkeys(["first", "last", "name", "user"], "NAME"),
    **dict.fromkeys(["date", "year", "weekday"], "DATE"),
    **dict.fromkeys(["hospital", "org", "street", "city", "state", "country", "zip"], "LOCATION"),
    **dict.fromkeys(["phone", "email", "url"], "CONTACT"),
    "age": "AGE",
    "id": "ID",
    "job": "PROFESSION",
}

_NAME_FORMS = (
    *["{first} {last}"] * 6,
    *("{first} {i}. {last}", "{first} {i} {last}", "{first} {middle} {last}", "{first} {LAST}"),
    *("{last}, {first}", "{LAST}, {first}", "{last}, {first} {i}", "{last},{first}", "{last} {first}"),
    *("{i}. {last}", "{i} {last}", "{i}.{j}. {last}", "{last}, {i}.", "{first} {i}.", "{first}", "{last}"),
)  # fmt: skip
_PARTICLES = ("van ", "van der ", "von ", "de ", "de la ", "del ", "Di", "Mc", "Mac", "O'", "Al-", "St. ")
_WORD = re.compile(r"[^\W\d_]+")


class Identifiers:
    """Draws identifiers for one language, from packaged lists and from the carriers' own examples."""

    def __init__(self, language: str, carriers: Sequence[Document], random: Random) -> None:
        self._language, self._random, self._lists = language, random, local_lists(language)
        self._fakers = [Faker(locale) for locale in REGIONS[language].locales[:2]]
        for faker in self._fakers:
            faker.random = random  # type: ignore[attr-defined]
        self._examples: dict[str, list[str]] = defaultdict(list)
        for carrier in carriers:
            for span in carrier.spans:
                self._examples[span.type].append(carrier.text[span.start : span.end])
        words = Counter(
            word
            for kind in ("hospital", "org", "street")
            for word in _WORD.findall(" ".join(self._examples[kind]))
        )
        self._generic = {word for word, count in words.items() if count >= 4 or word.islower()}
        self._proper = [word for word in words if word not in self._generic and word.istitle()]
        self._makers: dict[str, Callable[[str], str]] = {
            "first": lambda _: self._given(),
            "last": lambda _: self._surnames(),
            "name": self._name,
            "user": lambda _: self._user(),
            "date": self._date,
            "year": lambda old: str(random_year(random)) if len(old) == 4 else self._scramble(old),
            "age": self._age,
            "job": self._job,
            "hospital": lambda _: self._place("hospital"),
            "org": lambda _: self._place("org"),
            "street": lambda _: self._street(),
            "city": lambda _: self._town() if self._chance(0.8) else self.example("city"),
            "state": self._state,
            "country": lambda _: self._faker().country() if self._chance(0.5) else self.example("country"),
            "zip": lambda _: self._scramble(self.example("zip")),
            "phone": lambda old: (
                self._faker().phone_number() if self._chance(0.2) else self._scramble(old, False)
            ),
            "email": lambda _: f"{self._user()}@{self._faker().domain_name()}",
            "url": lambda old: (
                self._faker().url() + self._user() if self._chance(0.3) else self._scramble(old, False)
            ),
            "id": self._id,
        }

    def example(self, kind: str) -> str:
        return self._random.choice(self._examples[kind])

    def like(self, old: str, kind: str) -> str:
        """Another identifier of this kind that fits where `old` stood. Now and then it is `old` itself."""
        if self._chance(0.1):
            return old
        new = self._makers[kind](old) if kind in self._makers else self.example(kind)
        if old.isupper() and len(old) > 5:
            return new.upper()
        return new.lower() if old.islower() and kind not in ("job", "date") else new

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _faker(self) -> Faker:
        return self._fakers[self._chance(0.2)]

    def _ranked(self, entries: Sequence[str]) -> str:
        """Favours the head of a list but reaches all of it."""
        return entries[int(len(entries) * self._random.random() ** 3)]

    def _invented(self, entries: Sequence[str]) -> str:
        """Real names are often on no list, so the model must not lean on lists alone."""
        head, tail = self._random.choices(entries, k=2)
        return head[: len(head) // 2 + 1].strip() + tail[len(tail) // 2 :].lower().strip()

    def _given(self) -> str:
        draw = self._random.random()
        if draw < 0.06:
            return self._invented(world_lists().given)
        if draw < 0.2:
            return self._random.choice(world_lists().given)
        if draw < 0.4:
            return self.example("first")
        if draw < 0.8 and self._language == "en":
            return self._ranked(census(self._random.choice(["male.first", "female.first"])))
        return self._faker().first_name() if self._chance(0.5) else self._random.choice(self._lists.given)

    def _surname(self) -> str:
        draw = self._random.random()
        if draw < 0.13:
            return self._invented(self._random.choice([census("all.last"), self._lists.towns]))
        if draw < 0.26:
            return self._random.choice(world_lists().surnames)
        if draw < 0.38:
            return self.example("last")
        if draw < 0.41:
            return self._random.choice(_PARTICLES) + self._ranked(census("all.last"))
        if draw < (0.9 if self._language == "en" else 0.5):
            return self._ranked(census("all.last"))
        return self._random.choice(self._lists.surnames)

    def _surnames(self) -> str:
        if self._language in ("es", "ca") and self._chance(0.45):
            return self._surname() + self._random.choice([" "] * 9 + [" i ", "-"]) + self._surname()
        return self._surname() + ("-" + self._surname() if self._chance(0.06) else "")

    def _name(self, old: str) -> str:
        if sum(map(str.isalpha, old)) <= 3:
            return self._scramble(old)
        last = self._surnames()
        i, j = self._random.choices(string.ascii_uppercase, k=2)
        form = self._random.choice(_NAME_FORMS)
        return form.format(first=self._given(), middle=self._given(), last=last, LAST=last.upper(), i=i, j=j)

    def _user(self) -> str:
        given, surname = (re.sub("[^a-z]", "", name.lower()) for name in (self._given(), self._surname()))
        number = str(self._random.randrange(100)) if self._chance(0.4) else ""
        return self._random.choice([given[:1], f"{given}.", f"{given}_", given]) + surname + number

    def _date(self, old: str) -> str:
        # A date in words ("Christmas", "the 14th") has a context of its own, so it is kept more often.
        if _WORD.search(old) and self._chance(0.45):
            return old if self._chance(0.5) else self.example("date")
        if re.fullmatch(r"\d\d?/\d\d?", old) and self._chance(0.6):
            parts = [self._random.randint(1, 12), self._random.randint(1, 31)]
            return "/".join(map(str, parts if self._language == "en" else reversed(parts)))
        return random_date(self._random, self._language)

    def _age(self, old: str) -> str:
        def other(number: re.Match[str]) -> str:
            if old.endswith("0s"):
                return str(self._random.randrange(20, 100, 10))
            return str(self._random.randint(1, 19) if int(number[0]) < 16 else self._random.randint(16, 104))

        if old[0].isdigit():
            return re.sub(r"\d+", other, old)
        return self._random.choice([age for age in self._examples["age"] if age[0].isalpha()])

    def _job(self, old: str) -> str:
        draw = self._random.random()
        if draw < 0.3:
            return old if draw < 0.2 else self.example("job")
        if draw < 0.42 and self._language == "en":
            return self._fakers[0].job().split(",")[0].split("/")[0].lower()
        return self._random.choice(self._lists.jobs)

    def _town(self) -> str:
        draw = self._random.random()
        if draw < 0.15:
            return self._invented(self._lists.towns)
        return self._ranked(world_lists().towns if draw < 0.22 else self._lists.towns)

    def _state(self, old: str) -> str:
        if self._language != "en" or self._chance(0.3):
            return self.example("state")
        return str(self._fakers[0].state_abbr() if len(old) == 2 else self._fakers[0].state())

    def _place(self, kind: str) -> str:
        """An example with its generic words ("Hospital", "Road") kept and the others redrawn."""

        def redraw(word: re.Match[str]) -> str:
            if word[0] in self._generic or self._chance(0.35):
                return word[0]
            if word[0].isupper() and len(word[0]) <= 5:
                return self._scramble(word[0][:-1]) + word[0][-1]
            makers = (self._town, self._surname, lambda: self._random.choice(self._proper))
            return self._random.choice(makers)()

        return _WORD.sub(redraw, self.example(kind))

    def _street(self) -> str:
        if self._chance(0.25):
            return self._faker().street_address().replace("\n", ", ").strip()
        return self._scramble(self._place("street"), False)

    def _id(self, old: str) -> str:
        if self._chance(0.8):
            model = old if self._chance(0.5) else self.example("id")
            spelt_out = not any(map(str.isdigit, model))
            return model if spelt_out else self._scramble(model)
        groups = self._random.choices(["00", "000", "0000", "000000", "A", "AA", "AAA", "A0", "0A0"], k=3)
        return self._scramble(self._random.choice(["", "", "-", " ", "/", "."]).join([*groups[1:], "0000"]))

    def _scramble(self, old: str, letters: bool = True) -> str:
        alphabets = [string.digits, *([string.ascii_uppercase, string.ascii_lowercase] if letters else [])]
        return "".join(self._random.choice(next((a for a in alphabets if c in a), c)) for c in old)
