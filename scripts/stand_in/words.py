"""The invented words that names and texts are made of."""

import random

PLACES = ["Ashfall", "Brine", "Cinder", "Drift", "Ember", "Frost", "Gloam", "Hollow", "Ion", "Jade"]
THINGS = ["Stalker", "Spire", "Drone", "Brute", "Crate", "Warden", "Pod", "Gate", "Leech", "Vent"]
ROLES = ["Melee", "Ranged", "Elite", "Boss", "Minion", "Large", "Small", "Broken", "Idle", "Glow"]

# Each is invalid as UTF-8 once it is stored, and two of them would read differently as Latin-1.
WINDOWS_1252_TEXTS = ["Warden\u2019s caf\xe9", "\u20ac5 \u2013 Spire\u2122", "na\xefve"]
CONTROL_TEXTS = ["bell\x07", "\x01start", "esc\x1b[0m", "tab\tand\rreturn", "del\x7f"]
AWKWARD_TEXTS = ['Tom & "Jerry" <3', "it's ]]> here", "back\\slash", "two\nlines", "Élan ñ 日本", " pad ", ""]


def word(rng: random.Random) -> str:
    return rng.choice(PLACES) + rng.choice(THINGS)


def stored_text(text: str) -> bytes:
    return text.encode("cp1252" if text in WINDOWS_1252_TEXTS else "utf-8")
