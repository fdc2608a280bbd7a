"""Every choice of a stand-in, as a function of a key. HMAC gives the same on any Python, unlike `random`."""

import hmac
import secrets
from collections.abc import Callable, Iterable, Sequence

from epicrisis_deid.terms import key_of

_TRIES = 16
_MOST_DISTINCT = 2000


class Dice:
    """A stream of choices that the key and the labels determine."""

    def __init__(self, key: bytes, *labels: str) -> None:
        self._seed = _sign(key, "\0".join(labels))
        self.throws = 0

    def pick[T](self, options: Sequence[T]) -> T:
        self.throws += 1
        return options[int.from_bytes(_sign(self._seed, str(self.throws))) % len(options)]


class Chooser:
    """Makes the choices for one note."""

    def __init__(self, secret: bytes | None, patient_id: str | None, identifiers: Iterable[str]) -> None:
        if patient_id is None:
            self._key = secrets.token_bytes(32)
        elif secret:
            self._key = _sign(secret, f"surrogates\0{patient_id}")
        else:
            raise ValueError("Stable stand-ins need a secret.")
        # A patient's stand-in must not depend on what else a note holds, so only a fresh key avoids clashes.
        self.is_stable = patient_id is not None
        self._taken = set(map(key_of, identifiers))
        self._chosen: dict[tuple[str, str], str] = {}

    def dice(self, *labels: str) -> Dice:
        return Dice(self._key, *labels)

    def choose(self, kind: str, original: str, make: Callable[[Dice], str]) -> str:
        """The one stand-in for `original`, a key without case or accents: what `make` offers that is new."""
        if (kind, original) not in self._chosen:
            self._chosen[kind, original] = self._first_new(self.dice(kind, original), original, make)
        return self._chosen[kind, original]

    def _first_new(self, dice: Dice, original: str, make: Callable[[Dice], str]) -> str:
        # In a very long note the lists run out, and more tries would only cost time.
        avoids = not self.is_stable and len(self._chosen) < _MOST_DISTINCT
        best = ""
        for _ in range(_TRIES):
            offer = make(dice)
            key = key_of(offer)
            if not _resembles(key, original):
                best = offer
                if not avoids or key not in self._taken:
                    break
        self._taken.add(key_of(best or offer))
        return best or offer


def _resembles(one: str, other: str) -> bool:
    """Ford is still there in Bradford."""
    shorter, longer = sorted([one, other], key=len)
    return shorter == longer or (len(shorter) > 2 and shorter in longer)


def _sign(key: bytes, message: str) -> bytes:
    return hmac.digest(key, message.encode(errors="surrogatepass"), "sha256")
