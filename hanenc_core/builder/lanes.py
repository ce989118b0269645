"""Learns what a text costs in each lane, from the corpus."""

from dataclasses import dataclass
from random import Random

import numpy as np

from hanenc_core.builder import assumptions, cjk, steps
from hanenc_core.builder.alphabets import alphabet_tables
from hanenc_core.builder.channels import garbled
from hanenc_core.builder.classes import (
    Case,
    Words,
    class_sums,
    class_table,
    classes_in,
    member_shares,
    script_table,
    slots_of,
    unseen_weights,
    within_classes,
)
from hanenc_core.builder.corpus import Corpus, words_in
from hanenc_core.builder.costs import Array, normalised, to_costs
from hanenc_core.builder.counts import Counts
from hanenc_core.builder.garbage import garbage_tables
from hanenc_core.builder.oddity import odd_classes, odd_steps
from hanenc_core.builder.search import Parameters
from hanenc_core.builder.styles import styled
from hanenc_core.registry import ALPHABETIC_LANGUAGES, CJK_LANGUAGES
from hanenc_core.scan import layout
from hanenc_core.scan.layout import CLASSES, COLUMNS, SLOTS

_CJK = [language.code for language in CJK_LANGUAGES]
_ALPHABETIC = [language.code for language in ALPHABETIC_LANGUAGES]
_TAUGHT_BY = "weblate"  # the package whose markup and binary files are learned from


@dataclass(frozen=True)
class Lanes:
    tables: dict[str, bytes]
    """Without the costs of CJK characters and chains, which follow from `counts`."""
    counts: list[Counts]
    other_rarity: bytes
    """Each character's cost outside CJK text."""
    smoothing: dict[str, Parameters]


def learn_lanes(corpus: Corpus) -> Lanes:
    random = Random(0)
    texts = {
        language: {source: list(styled(lines, language, random)) for source, lines in sources.items() if lines}
        for language, sources in sorted(corpus.lines.items())
    }
    lines = {language: [line for found in sources.values() for line in found] for language, sources in texts.items()}
    counted = {language: [steps.steps_in(found) for found in texts[language].values()] for language in texts}
    smoothing = steps.fit_smoothing([counted[language] for language in _CJK])
    markup = list(corpus.inputs.markup(_TAUGHT_BY))
    garbage = _garbage(lines, random)
    binary = [data.decode("latin-1") for data in corpus.inputs.binary_files(_TAUGHT_BY)]

    def steps_of(languages: list[str]) -> Array:
        return _evenly([np.sum(counted[language], axis=0) for language in languages if counted.get(language)])

    chances = np.zeros((COLUMNS, CLASSES, CLASSES))
    web = _evenly([steps.steps_in_words(corpus.web_pieces), steps_of(list(counted)), steps.steps_in(markup)])
    web = steps.in_every_script(web)
    columns = {lane: steps_of([language]) for lane, language in enumerate(_CJK)}
    columns |= {layout.WEB_LANE: web, layout.GARBLED_LANE: steps.steps_in(garbage)}
    for column, found in (columns | {layout.BINARY_LANE: steps.steps_in(binary)}).items():
        chances[column] = steps.smoothed(found, smoothing)
    alphabetic = steps_of(_ALPHABETIC)
    chances[layout.ALPHABETIC_COLUMN] = steps.between_letters(alphabetic, smoothing)
    chances = steps.with_equal_runs(chances, layout.WEB_LANE)
    chances[:, :, class_table()[layout.GAP]] = np.exp(-assumptions.LOST_BYTES)

    counts, trials = _cjk_counts(corpus, texts)
    plain = [line for sources in corpus.lines.values() for found in sources.values() for line in found]
    anywhere = _shares(corpus.web_pieces) + _shares_in(plain) / 10 + _shares_in(markup) / 10
    anywhere[[ord("\r"), ord("\t")]] = anywhere[ord("\n")]
    anywhere += (
        assumptions.UNSEEN_ON_THE_WEB
        * unseen_weights()
        / np.where(script_table() >= layout.HAN, assumptions.CJK_ON_THE_WEB, 1)
    )
    within = np.tile(within_classes(anywhere), (COLUMNS, 1))
    within[layout.GARBLED_LANE] = within_classes(_shares_in(garbage) + anywhere / 10)
    within[layout.BINARY_LANE] = within_classes(_shares_in(binary))
    is_letter = classes_in(*Case)[class_table()]
    within[layout.ALPHABETIC_COLUMN, is_letter] = 1
    within[layout.WEB_LANE, ord("ά") : ord("ώ") + 1] *= assumptions.GREEK_OUTSIDE_ITS_LANE
    within *= member_shares()

    is_sign = ~is_letter & (np.arange(SLOTS) >= 0x80)
    in_alphabets = alphabetic.sum(axis=0)[class_table()] * within[layout.WEB_LANE]
    alphabets = alphabet_tables(
        [corpus.word_lists(language).get("wordfreq", {}) for language in _ALPHABETIC],
        [words_in(line for found in corpus.lines[language].values() for line in found) for language in _ALPHABETIC],
        _ALPHABETIC.index("en"),
        float(in_alphabets[is_sign].sum()),
    )
    rarity = _rarity(np.maximum(in_alphabets, normalised(anywhere)), alphabets.frequencies, counts)
    tables = {
        "script": script_table(),
        "char_class": class_table(),
        "transition": to_costs(chances).transpose(1, 2, 0),
        "within_class": to_costs(within).T,
        "frequency": np.where(is_sign, np.minimum(rarity, _at_best(chances, within)), rarity),
    }
    tables |= {"odd_class": odd_classes(), "odd_steps": odd_steps(chances)}
    garbling = garbage_tables(lines, anywhere, smoothing)
    return Lanes(
        {name: table.tobytes() for name, table in tables.items()} | alphabets.tables | garbling,
        counts,
        rarity.tobytes(),
        {"steps": smoothing, "letters": alphabets.smoothing, "cjk": cjk.fit_smoothing(counts, trials, list(chances))},
    )


def _evenly(counts: list[Array]) -> Array:
    return np.asarray(np.mean([counted / counted.sum() for counted in counts], axis=0))


def _shares(words: Words) -> Array:
    weights = np.repeat(list(words.values()), [len(word) for word in words])
    return normalised(np.bincount(slots_of("".join(words)), weights, SLOTS))


def _shares_in(lines: list[str]) -> Array:
    return _shares({"\n".join(lines): 1})


def _garbage(lines: dict[str, list[str]], random: Random) -> list[str]:
    languages = [*CJK_LANGUAGES, *ALPHABETIC_LANGUAGES]
    drawn = random.choices(languages, [row.share * bool(lines.get(row.code)) for row in languages], k=100_000)
    return [garbled(random.choice(lines[row.code])[:100], row.code, random) for row in drawn]


def _cjk_counts(corpus: Corpus, texts: dict[str, dict[str, list[str]]]) -> tuple[list[Counts], list[cjk.Trial]]:
    counts, trials = [], []
    for lane, language in enumerate(_CJK):
        weights = dict(assumptions.CHINESE_SOURCES if language.startswith("zh") else assumptions.OTHER_SOURCES)
        if language == "zh-Hant":
            weights["cantonese"] = assumptions.CANTONESE_IN_TRADITIONAL
        sources = texts[language]
        running = {"software": [line for name in sources if name != "literature" for line in sources[name]]}
        running |= {name: sources[name] for name in sources.keys() & {"literature"}}
        parts = {name: Counts.of_words(words) for name, words in corpus.word_lists(language).items()}
        parts |= {name: Counts.of_lines(lines) for name, lines in running.items()}
        counts.append(Counts.mix([(weights[name], part) for name, part in parts.items()]))
        for left_out, lines in running.items():
            others = Counts.mix([(weights[name], part) for name, part in parts.items() if name != left_out])
            trials.append(cjk.Trial(lane, others, Counts.of_lines(lines, 0)))
    return counts, trials


def _at_best(chances: Array, within: Array) -> Array:
    """Each character's cost on the web, after the class that suits it best."""
    return to_costs(chances[layout.WEB_LANE].max(axis=0)[class_table()] * within[layout.WEB_LANE])


def _rarity(shares: Array, in_languages: Array, cjk_counts: list[Counts]) -> Array:
    """A letter is as common as in the language that uses it most, and a sign as in any text."""
    classes, scripts = class_table(), script_table()
    is_sign = (scripts == layout.SYMBOL) & np.array([chr(slot).isprintable() for slot in range(SLOTS)])
    in_cjk = np.max([counts.chars for counts in cjk_counts], axis=0)
    shares = np.maximum(shares * member_shares(), is_sign * np.maximum(in_cjk, np.exp(-assumptions.RAREST_SIGN)))
    is_capital = classes_in(Case.CAPITAL)[classes]
    capitals = class_sums(shares)[classes[ord("A")]] / class_sums(shares)[classes[ord("a")]]
    # A script without a lane is taken as one language.
    in_script = within_classes(shares) * classes_in(Case.NONE)[classes]
    letters = np.maximum(in_languages.max(axis=0) * np.where(is_capital, capitals, 1), in_script)
    shares = np.where(scripts == layout.LETTER, np.maximum(letters, shares), shares)
    shares[[layout.BAD, layout.CUT, layout.GAP, layout.REPLACEMENT, layout.EMOJI]] = np.exp([-18, -14, -8, -8, -10])
    return to_costs(shares)
