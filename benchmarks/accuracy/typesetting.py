"""Gives Western text the punctuation and signs that a word processor or a publisher would."""

import re
from random import Random

_QUOTES = {
    "en": "“{}”",
    "de": "„{}“",
    "fr": "«\xa0{}\xa0»",
    "es": "«{}»",
    "it": "«{}»",
    "nl": "‘{}’",
    "pt": "“{}”",
    "sv": "”{}”",
}
LANGUAGES = tuple(_QUOTES)

_CONTRACTIONS = (
    (r"\b(do|does|did|is|are|was|has|have|could|should) not\b", r"\1n't"),
    (r"\bcannot\b", "can't"),
    (r"\b([Yy]ou|[Ww]e|[Tt]hey) are\b", r"\1're"),
    (r"\b([Yy]ou|[Ww]e|[Ii]t) will\b", r"\1'll"),
    (r"\b([Ii]t|[Tt]hat|[Tt]here) is\b", r"\1's"),
)
_SIGNS = (
    *("{word}®", "{word}™", "{word}…", "{word} –", "{word} —", "{word} ·", "{word} •", "{word}†", "{word} »"),
    *("{word} £{number}", "{word} €{number}", "{word} {number}\xa0€", "{word} {number}¢", "{word} ¥{number}"),
    *("{word} {number}°C", "{word} {number}°", "{word} {number}½", "{word} ±{number}", "{word} {number} m²"),
    *("{word} {number}–99", "{word} {number}×4", "{word} {number} µm", "{word} §\xa0{number}", "{word} © 20{number}"),
)


def typeset(text: str, language: str, random: Random) -> str:
    """Curls what is there, and adds a sign or quotation marks to some sentences and to all that stay ASCII."""
    if language == "en":
        for pattern, contraction in _CONTRACTIONS:
            text = re.sub(pattern, contraction, text)
    text = re.sub(r"""(?<!\w)(["'])(\S.*?)\1(?!\w)""", lambda found: _QUOTES[language].format(found[2]), text)
    text = re.sub(r"(?<=\w)'", "’", text).replace("...", "…").replace(" - ", " – ")
    if text.isascii() or random.random() < 0.3:
        words = text.split(" ")
        if places := [place for place, word in enumerate(words) if word.isalpha()]:
            place = random.choice(places)
            form = _QUOTES[language].format("{word}") if random.random() < 0.2 else random.choice(_SIGNS)
            words[place] = form.format(word=words[place], number=random.randint(10, 29))
        text = " ".join(words)
    return text
