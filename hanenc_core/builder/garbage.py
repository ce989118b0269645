"""Learns the lanes of garbage, by pushing the corpus through channels."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random

import numpy as np

from hanenc_core.builder import channels, steps
from hanenc_core.builder.assumptions import BLIND_STAYING, LINES_PER_LANE
from hanenc_core.builder.classes import (
    Case,
    class_table,
    classes_in,
    member_shares,
    script_table,
    slots_of,
    unseen_weights,
    within_classes,
)
from hanenc_core.builder.costs import Array, normalised, to_costs
from hanenc_core.builder.priors import LANGUAGE_IN_LANE
from hanenc_core.builder.search import Parameters
from hanenc_core.builder.styles import ornament
from hanenc_core.registry import BY_NAME, Language
from hanenc_core.scan.layout import CLASSES, GARBAGE_LANES, HAN, ORNAMENT_LANE, SLOTS

type Fault = Callable[[str, str], str]
"""Takes a line and its language."""

# Readers, each with languages whose garbage there gets a lane of its own.
_FROM_LEGACY = (
    *(("gb18030", "ja"), ("gb18030", "zh-Hans"), ("EUC-JP", "zh-Hans"), ("EUC-KR", "zh-Hans")),
    *(("UTF-8", "ko"), ("UTF-8", "zh-Hans"), ("UTF-8", "th ja")),
)
_FROM_UTF8 = (*(("EUC-JP", codes) for codes in ("ko", "zh-Hans ja", "he ar el ru", "hi th")), ("Big5", "hi th"))


def garbage_tables(lines: Mapping[str, Sequence[str]], anywhere: Array, smoothing: Parameters) -> dict[str, bytes]:
    """`lines` are by language, and `anywhere` is each character's share of sound text."""
    random = Random(0)
    languages = [language for language in LANGUAGE_IN_LANE.values() if lines.get(language.code)]
    languages.append(Language("hi", 0.3))  # for the scripts of India, which have no code page
    chances, within = np.zeros((GARBAGE_LANES, CLASSES, CLASSES)), np.zeros((GARBAGE_LANES, SLOTS))
    unseen = normalised(unseen_weights()) + normalised(anywhere)
    faults = list(_faults(random))
    faults.insert(ORNAMENT_LANE, (lambda line, language: ornament(random), ""))
    for lane, (fault, codes) in enumerate(faults):
        weights = [math.sqrt(row.share) * (row.code in (codes or row.code).split()) for row in languages]
        drawn = [language.code for language in random.choices(languages, weights, k=LINES_PER_LANE)]
        text = "\n".join(fault(random.choice(lines[code])[:80], code) for code in drawn)
        # The scan counts only the steps that have a character beyond ASCII.
        text = re.sub(r"(?<=[\0-\x7f]{4})[\0-\x7f]+(?=[\0-\x7f])", "", text)
        chances[lane] = steps.smoothed(steps.steps_in([text]), smoothing)
        within[lane] = within_classes(normalised(np.bincount(slots_of(text), minlength=SLOTS)) + unseen / 100)
    chances[len(faults)], within[len(faults)] = _blind(anywhere)
    return {
        "garbage_transition": to_costs(chances).transpose(1, 2, 0).tobytes(),
        "garbage_within": to_costs(within * member_shares()).T.tobytes(),
    }


def _faults(random: Random) -> Iterator[tuple[Fault, str]]:
    """Each lane's fault, with the languages that it befalls there. Empty stands for all."""

    def read_as(read: str, has_utf8: bool, has_legacy: bool, alter: channels.Alteration | None = None) -> Fault:
        def fault(line: str, language: str) -> str:
            writers = ["UTF-8"] * has_utf8 + channels.legacy_writers(language) * has_legacy
            written = random.choice(writers or [read])
            if written == read and not BY_NAME[read].leads:
                return ""
            garbled = channels.misread(line, written, read, random, alter)
            return garbled if set(garbled) - set(line) - set(line.swapcase()) else ""

        return fault

    def in_made_up_pages(is_utf8: bool, *alphabets: str) -> Fault:
        def fault(line: str, language: str) -> str:
            written = "UTF-8" if is_utf8 else random.choice(channels.legacy_writers(language) or ["UTF-8"])
            return channels.in_a_made_up_page(line, written, random.choice(alphabets), random)

        return fault

    latin = " ".join(BY_NAME[f"windows-{page}"].languages for page in (1250, 1252, 1254, 1257))
    for read in channels.READERS:
        yield read_as(read, read not in channels.COMMON_READERS, True), ""
    for read in channels.COMMON_READERS:
        yield read_as(read, True, False), ""
    # Sparse garbling would vanish in those lanes.
    for read in ("windows-1252", "gb18030", "Big5", "Shift_JIS", "EUC-KR"):
        yield read_as(read, True, False), "en"
    yield read_as("windows-1252", False, True), latin
    for alter in str.lower, channels.nfkc:
        yield read_as("windows-1252", True, False, alter), latin
    # So would what one script makes in a double-byte encoding, which is the same few hundred characters.
    for read, languages in _FROM_LEGACY:
        yield read_as(read, False, True), languages
    for read, languages in _FROM_UTF8:
        yield read_as(read, True, False), languages
    # NFKC changes nearly all half-width kana.
    for languages in "", "ar fa", "he el ru":
        yield read_as("Shift_JIS", True, False, channels.nfkc), languages
    for languages in latin, "ru", "zh-Hans ko", "ja":
        yield read_as("Shift_JIS", False, True, channels.nfkc), languages
    yield lambda line, language: channels.misread(line, "UTF-16LE", "windows-1252", random), latin
    # Small Latin letters are left out of these, since some language that the model does not list may use them.
    yield in_made_up_pages(False, channels.GREEK, channels.CYRILLIC), latin
    yield in_made_up_pages(False, channels.LATIN_CAPITALS), latin
    yield in_made_up_pages(False, channels.GREEK), "ru el he ar"
    yield in_made_up_pages(True, channels.GREEK, channels.CYRILLIC, channels.LATIN_CAPITALS), ""
    yield lambda line, language: channels.replaced_and_misread(line, random), "zh-Hans"
    yield channels.without_backslashes, "zh-Hant ja"
    yield lambda line, language: channels.in_a_private_font(line, random), ""
    yield lambda line, language: channels.as_glyph_numbers(line, random), ""


def _blind(anywhere: Array) -> tuple[Array, Array]:
    """Characters drawn blindly from their script, for the channels that nobody listed."""
    is_script = classes_in(*Case) | np.isin(np.arange(CLASSES), class_table()[script_table() >= HAN])
    any_class = normalised(is_script + 0.1 + 8 * (np.arange(CLASSES) == class_table()[ord(" ")]))
    staying = BLIND_STAYING * np.diag(is_script)
    in_use = np.where(script_table() >= HAN, unseen_weights(), np.minimum(anywhere, 1e-4))
    return staying + (1 - staying.sum(axis=1, keepdims=True)) * any_class, within_classes(in_use)
