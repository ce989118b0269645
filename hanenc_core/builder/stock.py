"""The stock model's recipe: which text teaches which language, and how much each source counts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import numpy as np
import opencc
import wordfreq

from hanenc_core.builder.alphabets import alphabet_tables
from hanenc_core.builder.assemble import assemble
from hanenc_core.builder.codes import code_page_letters, code_tables, encoder
from hanenc_core.builder.costs import IMPOSSIBLE, Array, normalised, to_costs
from hanenc_core.builder.counts import Counts
from hanenc_core.builder.inputs import SOURCES, Inputs
from hanenc_core.builder.scripts import script_table, slots_of, symbol_floors
from hanenc_core.encodings import ENCODINGS
from hanenc_core.model.file import ModelFile
from hanenc_core.scan import layout
from hanenc_core.scan.layout import CANDIDATES, CJK_LANES, LANES, NAT, SLOTS

Words = Mapping[str, float]

# Nats against each alphabetic language, roughly by its share of the web.
LANGUAGE_PRIORS = {
    **dict.fromkeys(("en", "de", "es", "fr", "ru", "pt", "it"), 1.0),
    **dict.fromkeys(("nl", "pl", "tr", "cs", "ar", "fa", "vi", "uk", "el", "he", "th", "hu", "sv", "ro"), 2.0),
    **dict.fromkeys(("bg", "ca", "da", "fi", "nb", "sh", "sk", "sl", "sr", "lt", "lv", "et"), 3.0),
    **dict.fromkeys(("is", "mk", "ur", "be", "cy", "ga", "eo", "he-visual", "vi-decomposed"), 4.0),
}
FROM_MESSAGES = ("th", "sr", "et", "be", "cy", "ga", "eo")  # wordfreq lacks these
WESTERN = ("windows-1252", "ISO-8859-15", "macintosh")  # a language that fits these seldom comes in another

# Nats against zh-Hans, zh-Hant, ja and ko in each encoding that was made for one of them.
CJK_AFFINITY = {
    "gb18030": (0, 1.5, 8, 20),
    "HZ-GB-2312": (0, 4, 8, 20),
    "Big5": (8, 0, 9, 20),
    "Shift_JIS": (9, 9, 0, 20),
    "EUC-JP": (9, 9, 0, 20),
    "ISO-2022-JP": (9, 9, 0, 20),
    "EUC-KR": (9, 8, 10, 0),
    "ISO-2022-KR": (9, 8, 10, 0),
}


def build(inputs: Inputs) -> ModelFile:
    words = [_alphabetic_words(inputs, language) for language in LANGUAGE_PRIORS]
    letters = _letters(words)
    scripts = script_table(letters)
    alphabets = alphabet_tables(letters, words)
    tables = {
        **code_tables(),
        **alphabets.tables,
        "script": scripts.tobytes(),
        "prior": bytes(round(encoding.prior * NAT) for encoding in ENCODINGS[:CANDIDATES]),
        "affinity": _affinity(alphabets.frequencies).tobytes(),
    }
    languages = _cjk_counts(inputs, scripts)
    return assemble(languages, tables, _other_rarity(inputs, scripts, alphabets.frequencies, languages), SOURCES)


def _cjk_counts(inputs: Inputs, scripts: Array) -> list[Counts]:
    """Word lists are broad, so they weigh most. Running text adds punctuation and the chains between words."""

    def of_words(words: Words, convert: Callable[[str], str] = str) -> Counts:
        converted: Counter[str] = Counter()
        for word, frequency in zip(convert("\n".join(words)).split("\n"), words.values(), strict=True):
            converted[word] += frequency  # type: ignore[assignment]
        return Counts.of_words(converted, scripts)

    def of_lines(*sources: Iterable[str]) -> Counts:
        lines = dict.fromkeys(line for source in sources for line in source)
        return Counts.of_lines(
            (line for line in lines if np.count_nonzero(scripts[slots_of(line)] >= layout.HAN) > len(line) / 2), scripts
        )

    simplified, taiwanese, hong_kong = (opencc.OpenCC(name).convert for name in ("t2s", "s2tw", "s2hk"))
    chinese, japanese, korean = (wordfreq.get_frequency_dict(language) for language in ("zh", "ja", "ko"))
    essay, cantonese = inputs.rime_words("essay.txt"), inputs.rime_words("essay-cantonese.txt")
    literature = list(inputs.fortunes())
    katakana = {word: frequency for word, frequency in japanese.items() if re.fullmatch("[ァ-ー]+", word)}
    return [
        Counts.mix(parts)
        for parts in (
            [
                (55, of_words(chinese)),
                (20, of_words(essay, simplified)),
                (1, of_words(cantonese, simplified)),
                (10, of_lines(inputs.help_pages("zh-CN"), inputs.messages("zh_CN"), inputs.handbook("zh-CN"))),
                (14, of_lines(map(simplified, literature))),
            ],
            [
                (36, of_words(chinese, taiwanese)),
                (6, of_words(chinese, hong_kong)),
                (24, of_words(essay)),
                (10, of_words(cantonese)),
                (10, of_lines(inputs.help_pages("zh-TW"), inputs.messages("zh_TW"), inputs.handbook("zh-TW"))),
                (14, of_lines(map(taiwanese, literature))),
            ],
            [
                (80, of_words(japanese)),
                (0.5, of_words(katakana, _half_width)),
                (20, of_lines(inputs.help_pages("ja"), inputs.messages("ja"), inputs.handbook("ja-JP"))),
                (0.1, of_lines(map(_half_width, inputs.messages("ja")))),
            ],
            [(75, of_words(korean)), (25, of_lines(inputs.help_pages("ko"), inputs.messages("ko")))],
        )
    ]


def _half_width(text: str) -> str:
    narrow = {ord(unicodedata.normalize("NFKC", chr(point))): point for point in range(0xFF66, 0xFFA0)}
    return re.sub("[ァ-ー]+", lambda word: unicodedata.normalize("NFD", word[0]).translate(narrow), text)


def _alphabetic_words(inputs: Inputs, language: str) -> Words:
    if language in FROM_MESSAGES:
        return _words_in(inputs.messages(language))
    words: dict[str, float] = wordfreq.get_frequency_dict(language[:2], "small")
    # wordfreq folds case and normalises, which hides some letters that pages do use.
    match language:
        case "de":
            return Counter(words) + Counter(_words_in(inputs.messages("de"), 0.3))
        case "el":
            return {re.sub("σ$", "ς", word): frequency for word, frequency in words.items()}
        case "ro":
            cedillas = str.maketrans("șț", "şţ")
            return Counter(words) + Counter({word.translate(cedillas): share for word, share in words.items()})
        case "he-visual":
            return {word[::-1]: frequency for word, frequency in words.items()}
        case "vi-decomposed":
            return {"".join(map(_with_tone_apart, word)): frequency for word, frequency in words.items()}
    return words


def _words_in(lines: Iterable[str], total: float = 1) -> Words:
    counts = Counter(word for line in set(lines) for word in line.lower().split())
    return {word: count * total / counts.total() for word, count in sorted(counts.items())}


def _with_tone_apart(letter: str) -> str:
    """As windows-1258 spells it."""
    if letter.encode("cp1258", "ignore"):
        return letter
    tones = "\u0300\u0301\u0303\u0309\u0323"
    parts = unicodedata.normalize("NFD", letter)
    vowel = unicodedata.normalize("NFC", "".join(part for part in parts if part not in tones))
    return vowel + "".join(part for part in parts if part in tones)


def _letters(languages: list[Words]) -> str:
    letters = code_page_letters()
    for words in languages:
        slots = slots_of("".join(words))
        shares = normalised(np.bincount(slots, np.repeat(list(words.values()), [len(word) for word in words]), SLOTS))
        letters |= {chr(slot) for slot in np.flatnonzero(shares > 1e-4) if chr(slot).isalpha() and slot < 0x2000}
    return "".join(sorted(letter for letter in letters if letter == letter.lower() and letter not in "ªº"))


def _affinity(frequencies: Array) -> Array:
    """The cost of each language in each encoding: its prior, and more where the encoding lacks its letters."""
    nats = np.full((CANDIDATES, LANES), IMPOSSIBLE / NAT)
    non_ascii = normalised(frequencies * (np.arange(SLOTS) >= 0x80))
    priors = np.array(list(LANGUAGE_PRIORS.values()))
    for number, encoding in enumerate(ENCODINGS[:CANDIDATES]):
        alphabetic = nats[number, CJK_LANES : CJK_LANES + len(priors)]
        if number >= layout.SINGLE_BYTE:
            missing = 1 - non_ascii[:, list(encoder(number))].sum(axis=1)
            alphabetic[:] = priors + np.minimum(20 * np.maximum(missing - 0.04, 0), 8)
            beyond_western = non_ascii[:, list(encoder(number).keys() - encoder(layout.SINGLE_BYTE))].sum(axis=1)
            alphabetic += 3 * ((beyond_western < 0.02) & (encoding.name not in WESTERN))
        else:
            nats[number, :CJK_LANES] = CJK_AFFINITY.get(encoding.name, (0, 0.5, 0.5, 0.5))
            alphabetic[:] = priors + 6 * (encoding.name in CJK_AFFINITY)
    return np.asarray(np.rint(nats * NAT), np.uint8)


def _other_rarity(inputs: Inputs, scripts: Array, frequencies: Array, cjk: list[Counts]) -> bytes:
    """The cost of each character that the CJK lanes don't model, and of the punctuation that alphabets share."""
    likeliest = np.where(scripts <= layout.MARK, np.exp(-symbol_floors()), 0)
    is_symbol = np.isin(scripts, (layout.SYMBOL, layout.MARK)) & (np.arange(SLOTS) >= 0xA0) & (likeliest > np.exp(-14))
    for language in ("en-US", "de-DE", "fr-FR", "es-ES", "it-IT", "pt-BR", "ru-RU"):
        text = slots_of("\n".join(inputs.handbook(language)))
        likeliest = np.maximum(likeliest, is_symbol * normalised(np.bincount(text, minlength=SLOTS)))
    for counts in cjk:
        likeliest = np.maximum(likeliest, is_symbol * np.minimum(counts.chars, np.exp(-9)))
    likeliest = np.where(scripts == layout.LETTER, frequencies.max(axis=0), likeliest)
    source = normalised(np.bincount(np.frombuffer(inputs.handbook_source(), np.uint8))[:0x80])
    likeliest[:0x80] = np.where(scripts[:0x80] == layout.SYMBOL, likeliest[:0x80], 0.6 * source + 0.4 / 96)
    return to_costs(likeliest).tobytes()
