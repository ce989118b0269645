"""Every suite. To add one, write a function that makes its cases and give it a row here."""

from functools import partial

from benchmarks.accuracy import questions as ask
from benchmarks.accuracy.languages import ALPHABETIC, CJK_PAIRS, RARE_PAIRS, SINGLE_BYTE_PAIRS, in_utf8
from benchmarks.accuracy.results import Suite
from benchmarks.accuracy.suites import garbling, language, prose, short, unusual, web

# fmt: off
SUITES = (
    Suite("encoding/cjk-2", "Two CJK characters", partial(short.characters, 2), ask.encoding),
    Suite("encoding/cjk-4", "Four CJK characters", partial(short.characters, 4), ask.encoding),
    Suite("encoding/cjk-10", "Ten CJK characters", partial(short.characters, 10), ask.encoding),
    Suite("encoding/cjk-names", "CJK names of people, places and jobs", short.names, ask.encoding),
    Suite("encoding/cjk-sentences", "CJK sentences", partial(prose.sentences, CJK_PAIRS, 500), ask.encoding),
    Suite("encoding/cjk-among-ascii", "Lone CJK characters in English", short.among_ascii, ask.encoding),
    Suite("encoding/utf16-4", "Four CJK characters in unmarked UTF-16", partial(short.utf16, 4), ask.encoding),
    Suite("encoding/utf16-10", "Ten CJK characters in unmarked UTF-16", partial(short.utf16, 10), ask.encoding),
    Suite("encoding/wide-sentences", "Sentences in unmarked UTF-16 and UTF-32", prose.wide, ask.encoding),
    Suite("encoding/marks", "Byte order marks", prose.marked, ask.encoding),
    Suite("encoding/escapes", "ISO-2022 and HZ", prose.escaped, ask.encoding),
    Suite("encoding/ascii", "ASCII text and code", prose.seven_bit, ask.encoding),
    Suite("encoding/single-byte-sentences", "Single-byte sentences",
          partial(prose.sentences, SINGLE_BYTE_PAIRS, 300), ask.encoding),
    Suite("encoding/single-byte-paragraphs", "Single-byte paragraphs",
          partial(prose.paragraphs, SINGLE_BYTE_PAIRS, 60), ask.encoding),
    Suite("encoding/single-byte-places", "Single-byte lists of five places", prose.place_lists, ask.encoding),
    Suite("encoding/rare-sentences", "Sentences in rare single-byte encodings",
          partial(prose.sentences, RARE_PAIRS, 150), ask.encoding, calibrates=False),
    Suite("encoding/rare-paragraphs", "Paragraphs in rare single-byte encodings",
          partial(prose.paragraphs, RARE_PAIRS, 60), ask.encoding, calibrates=False),
    Suite("encoding/utf8-sentences", "Alphabetic sentences in UTF-8",
          partial(prose.sentences, in_utf8(ALPHABETIC), 150), ask.encoding),
    Suite("encoding/utf8-paragraphs", "Alphabetic paragraphs in UTF-8",
          partial(prose.paragraphs, in_utf8(ALPHABETIC), 30), ask.encoding),
    Suite("encoding/typeset-sentences", "Typeset Western sentences", prose.typeset_sentences, ask.encoding),
    Suite("encoding/typeset-paragraphs", "Typeset Western paragraphs", prose.typeset_paragraphs, ask.encoding),
    Suite("encoding/true-label-typeset", "Typeset text with a true label",
          web.truly_labelled_typeset, ask.encoding_and_label, has_peers=False),
    Suite("encoding/true-label-short", "Words and sentences with a true label",
          web.truly_labelled_sentences, ask.encoding_and_label, has_peers=False),
    Suite("encoding/true-label-pages", "Pages with a true label",
          web.truly_labelled_pages, ask.encoding_and_label, has_peers=False),
    Suite("encoding/pages", "Pages with no label", web.pages, ask.encoding_and_label),
    Suite("encoding/false-label-pages", "Pages with a false label", web.falsely_labelled_pages, ask.encoding_and_label),
    Suite("encoding/false-mark", "A UTF-8 mark before legacy text", web.false_marks, ask.label),
    Suite("encoding/damaged", "Articles with a byte dropped and the end cut", prose.damaged_articles, ask.encoding),
    Suite("encoding/half-width-kana", "Tables of half-width kana", unusual.half_width_kana, ask.encoding),
    Suite("encoding/symbols", "GBK and Big5 with only symbols", unusual.symbols, ask.encoding),
    Suite("encoding/cesu-8", "CESU-8 emoji under a UTF-8 label", web.cesu8, ask.encoding, has_peers=False),
    Suite("encoding/garbled-utf8", "Garbled text in valid UTF-8", garbling.valid_utf8, ask.encoding),
    Suite("encoding/repeats", "One word repeated", short.repeats, ask.encoding),
    Suite("encoding/mixed", "Documents in two encodings", prose.mixed, ask.majority),
    Suite("encoding/binary", "Images, fonts and archives", unusual.binary_files, ask.encoding),
    Suite("encoding/pdf", "PDFs", unusual.pdfs, ask.encoding),

    Suite("url/fitting", "Short text from a domain that fits", web.fitting_domains, ask.encoding, has_peers=False),
    Suite("url/misleading", "Paragraphs from a domain that misleads",
          web.misleading_domains, ask.encoding, has_peers=False),

    Suite("language/sentences", "Language of sentences", language.sentences, ask.language),
    Suite("language/cjk-10", "Language of ten characters", language.ten_characters, ask.language),
    Suite("language/names", "Language of places and jobs", language.names, ask.language),
    Suite("language/pages", "Language of pages", web.pages, ask.language),
    Suite("language/json", "Language of JSON with `\\u` escapes", language.json_escapes, ask.language),
    Suite("language/references", "Language of HTML references", language.html_references, ask.language),
    Suite("language/mentions", "Language of text that mentions `<script>`", language.mentions_of_tags, ask.language),
    Suite("language/decomposed-hangul", "Language of decomposed Hangul", language.decomposed_hangul, ask.language),
    Suite("language/korean-chat", "Language of Korean chat", language.korean_chat, ask.language),
    Suite("language/both-scripts", "Chinese that is the same in both scripts", language.both_scripts, ask.language),

    Suite("garbling/sentences", "Garbled sentences missed", garbling.sentences, ask.garbled),
    Suite("garbling/lines", "One garbled line in twenty-one missed", garbling.lines_in_articles, ask.garbled),
    Suite("garbling/mentions", "Garbling missed after a mention of `<script>`", garbling.after_a_mention, ask.garbled),
    Suite("garbling/clean-sentences", "False alarms on sentences", garbling.clean_sentences, ask.clean),
    Suite("garbling/clean-typeset", "False alarms on typeset text", garbling.clean_typeset, ask.clean),
    Suite("garbling/clean-names", "False alarms on lists of names", garbling.clean_names, ask.clean),
    Suite("garbling/clean-pages", "False alarms on pages", web.pages, ask.clean),

    Suite("repair/sentences", "Repair of sentences that lost no byte", garbling.reversible_sentences, ask.repaired),
    Suite("repair/lines", "Repair of one such line in twenty-one", garbling.reversible_lines, ask.repaired),
    Suite("repair/clean", "Clean paragraphs changed by repair", garbling.unchanged, ask.repaired),
)
# fmt: on
