"""Says which text teaches which language, and keeps some back for fitting."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from random import Random

import opencc
import wordfreq

from hanenc_core.builder import assumptions
from hanenc_core.builder.classes import Words
from hanenc_core.builder.inputs import Inputs
from hanenc_core.builder.spellings import SPELLINGS, with_plain_jamo

HELD_OUT_PACKAGE = "ckan"  # only decisions are fitted on its messages and binary files
_WITHOUT_TONOS = str.maketrans("άέήίόύώ", "αεηιουω")  # as Greek is written in capitals
_TO_CORNER_BRACKETS, _TO_QUOTES = str.maketrans("“”‘’", "「」『』"), str.maketrans("「」『』", "“”‘’")


class Corpus:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.web_pieces = inputs.web_pieces()
        self._simplified, self._taiwanese, self._hong_kong = (
            opencc.OpenCC(name).convert for name in ("t2s", "s2tw", "s2hk")
        )
        sources = {name: inputs.messages(name) for name in ("weblate", "plone.app.locales")}
        sources |= {"handbook": inputs.handbook(), "literature": {"zh-Hans": list(dict.fromkeys(inputs.fortunes()))}}
        self.lines: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
        """Running text, by language and source."""
        self.held_out: defaultdict[str, list[str]] = defaultdict(list, inputs.messages(HELD_OUT_PACKAGE))
        """By language: text that no table learns from."""
        for source, languages in sources.items():
            for language, lines in self._in_both_scripts(languages).items():
                self.held_out[language] += lines[:: assumptions.HELD_OUT]
                self.lines[language][source] = [line for at, line in enumerate(lines) if at % assumptions.HELD_OUT]
        for code, (language, respell) in SPELLINGS.items():
            self.held_out[code] = list(map(respell, self.held_out[language]))
            self.lines[code] = {source: list(map(respell, lines)) for source, lines in self.lines[language].items()}

    def _in_both_scripts(self, languages: dict[str, list[str]]) -> dict[str, list[str]]:
        """Both learn from the same text, so that what reads the same in both is as likely in either."""
        simplified, traditional = languages.get("zh-Hans", []), languages.get("zh-Hant", [])
        return languages | {
            "zh-Hans": [self._simplified(line) for line in simplified]
            + [self._simplified(line).translate(_TO_QUOTES) for line in traditional],
            "zh-Hant": [self._taiwanese(line).translate(_TO_CORNER_BRACKETS) for line in simplified] + traditional,
        }

    def word_lists(self, language: str) -> dict[str, Words]:
        """Word frequencies, by source."""
        if language.startswith("zh"):
            return self._chinese_word_lists(language == "zh-Hant")
        if language == "ko":
            lists = {"wordfreq": wordfreq.get_frequency_dict("ko"), "web": self._web_pieces_with("[가-힣ᄀ-ᇿ]")}
            return {name: _converted(words, with_plain_jamo) for name, words in lists.items()}
        if language == "ja":
            return {"wordfreq": wordfreq.get_frequency_dict("ja")}
        if language == "th":
            return {"wordfreq": _phrases(self._web_pieces_with("[ก-๛]"))}
        if language == "et":  # its running text is too short to show its rarer letters
            return {"wordfreq": dict.fromkeys(self.inputs.estonian_words(), 1)}
        written, respell = SPELLINGS.get(language, (language, str))
        if written not in wordfreq.available_languages("small"):
            return {}
        return {"wordfreq": _converted(_unfolded(wordfreq.get_frequency_dict(written, "small"), written), respell)}

    def _web_pieces_with(self, letters: str) -> Words:
        return {piece: share for piece, share in self.web_pieces.items() if re.search(letters, piece)}

    def _chinese_word_lists(self, is_traditional: bool) -> dict[str, Words]:
        words = wordfreq.get_frequency_dict("zh")
        lists: dict[str, Words] = {
            "rime": self.inputs.rime_words("essay.txt"),
            "cantonese": self.inputs.rime_words("essay-cantonese.txt"),
        }
        if not is_traditional:
            return {"wordfreq": words} | {name: _converted(found, self._simplified) for name, found in lists.items()}
        share = assumptions.HONG_KONG_FORMS
        forms = (_converted(words, self._taiwanese, 1 - share), _converted(words, self._hong_kong, share))
        return {"wordfreq": forms[0] + forms[1]} | lists


def words_in(lines: Iterable[str]) -> Words:
    return Counter(word for line in lines for word in line.split())


def _phrases(pieces: Words) -> Words:
    """Thai has spaces only between phrases. The pieces that start one have a space of their own."""
    return words_in(["".join(Random(0).choices(list(pieces), list(pieces.values()), k=400_000))])


def _converted(words: Words, convert: Callable[[str], str], scale: float = 1) -> Counter[str]:
    converted: Counter[str] = Counter()
    for word, frequency in zip(convert("\n".join(words)).split("\n"), words.values(), strict=True):
        converted[word] += frequency * scale  # type: ignore[assignment]
    return converted


def _unfolded(words: Words, language: str) -> Words:
    """wordfreq folds case and normalises, which hides some letters that pages do use."""
    if language == "el":
        spelt = _converted(words, lambda text: re.sub(r"σ\b", "ς", text))
        return spelt + _converted(words, lambda text: text.translate(_WITHOUT_TONOS), assumptions.COMMON)
    if language in ("fa", "ur"):  # windows-1256 has only the Arabic form of this letter
        return Counter(words) + _converted(words, lambda text: text.replace("ی", "ي"))
    return words
