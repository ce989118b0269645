import json
import random
import re
import unicodedata
from pathlib import Path

import pytest

from hanenc_core import KINDS, analyze, repair
from hanenc_core.encodings import decode_as
from tests.core.samples import ARABIC, ENGLISH, FRENCH, HANS, HANT, HEBREW, JAPANESE, KOREAN, POLISH, RUSSIAN, misread

# Chosen so that no byte is lost when it is misread as GBK or Shift_JIS.
WHOLE = "您的包裹已经到达小区门口的驿站，请在今天晚上八点之前凭取件码领取"
REVERSIBLE = [
    (WHOLE, "utf-8", "gb18030", "utf8-as-gbk"),
    (HANS, "utf-8", "cp1252", "utf8-as-latin1"),
    (HANS, "utf-8", "latin-1", "utf8-as-latin1"),
    (HANS, "gbk", "cp1252", "gbk-as-latin1"),
    (HANS, "gbk", "big5hkscs", "gbk-as-big5"),
    (HANT, "big5", "gb18030", "big5-as-gbk"),
    (HANT, "big5", "cp1252", "big5-as-latin1"),
    (JAPANESE, "cp932", "gb18030", "sjis-as-gbk"),
    (JAPANESE, "cp932", "cp1252", "sjis-as-latin1"),
    (JAPANESE, "euc_jp", "cp1252", "eucjp-as-latin1"),
    (KOREAN, "cp949", "gb18030", "euckr-as-gbk"),
    (KOREAN, "cp949", "cp1252", "euckr-as-latin1"),
    (FRENCH, "utf-8", "cp1252", "utf8-as-latin1"),
    (FRENCH, "utf-8", "mac_roman", "utf8-as-codepage"),
    (FRENCH.replace("’", "'"), "utf-8", "gbk", "utf8-as-gbk"),
    (FRENCH, "cp1252", "latin-1", "cp1252-as-latin1"),
    (RUSSIAN, "utf-8", "cp437", "utf8-as-codepage"),
    (RUSSIAN, "cp1251", "cp1252", "cp1251-as-latin1"),
    (RUSSIAN, "cp1251", "koi8-r", "codepage-as-codepage"),
    (ARABIC, "cp1256", "cp1252", "codepage-as-latin1"),
    (HEBREW, "cp1255", "cp1252", "codepage-as-latin1"),
    (POLISH, "cp1250", "cp1252", "codepage-as-latin1"),
    (HANS, "gbk", "cp437", "gbk-as-codepage"),
]


def kinds(data):
    return {span.kind for span in analyze(data).spans}


@pytest.mark.parametrize(
    ("text", "written", "read", "kind"), REVERSIBLE, ids=[f"{row[1]}-{row[2]}" for row in REVERSIBLE]
)
@pytest.mark.parametrize("codec", ["utf-8", "utf-16-be"])
def test_misread_line_is_named_placed_and_repaired(text, written, read, kind, codec):
    before, line, after = f"{HANS}\n" * 30, misread(text, written, read), f"\n{HANS}" * 30
    data = (before + line + after).encode(codec)
    verdict = analyze(data)
    (span,) = verdict.spans
    start = len(before.encode(codec))
    assert (verdict.status, span.kind) == ("garbled", kind)
    assert kind in KINDS
    assert start <= span.start < span.end <= start + len(line.encode(codec))
    assert (verdict.lost_ratio, 0 < verdict.garbled_ratio < 0.05) == (0, True)
    assert repair(data) == repair(before + line + after) == before + text + after


@pytest.mark.parametrize(("written", "read"), [("utf-8", "cp1252"), ("gbk", "cp1252"), ("gbk", "big5hkscs")])
@pytest.mark.parametrize("lead", [0, 20, 330])
def test_repair_inside_one_long_line(written, read, lead):
    before = (HANS * 5)[:lead]
    assert repair(before + misread(HANS * 40, written, read) + HANS) == before + HANS * 41


@pytest.mark.parametrize("text", ["请问你的订单是哪个", "Élèves à la bibliothèque", "Šodien būs atvērta"])
def test_no_break_spaces_made_plain(text):
    assert repair(misread(text, "utf-8", "cp1252").replace("\xa0", " ")) == text


@pytest.mark.parametrize("text", ["ok 🎉 done", "5 € only", "Acme™ tool", "a → b", "© 2020", "Hôtel"])
def test_one_character_read_as_latin1(text):
    assert repair(misread(text, "utf-8", "cp1252")) == text


def test_collapsed_spaces():
    assert repair("Les Ã©lÃ¨ves vont Ã la bibliothÃ¨que") == "Les élèves vont à la bibliothèque"


def test_table_of_rare_characters_changes_neither_encoding_nor_language():
    table = " ".join(char for char in map(chr, range(0x4E00, 0x9FA0)) if char.encode("cp932", "ignore") > b"\xe0")
    verdict = analyze((f"{JAPANESE}\n" * 9 + table).encode("cp932"))
    assert (verdict.encoding, verdict.status, verdict.language) == ("Shift_JIS", "clean", "ja")


@pytest.mark.parametrize("layers", [2, 3])
def test_misreading_upon_misreading(layers):
    text = HANS * 9
    for _ in range(layers):
        text = misread(text, "utf-8", "cp1252")
    assert kinds(text) == {"double-misreading"}
    assert (analyze(text).language, repair(text)) == ("zh-Hans", HANS * 9)


@pytest.mark.parametrize("read", ["gbk", "big5hkscs", "cp932", "cp949"])
def test_lost_bytes_are_marked_and_nothing_is_invented(read):
    repaired = repair(misread(HANS, "utf-8", read))
    remaining = iter(HANS)
    assert "\ufffd" in repaired
    assert len(repaired) > len(HANS) / 2
    assert all(char in remaining for char in repaired.replace("\ufffd", ""))


def test_replaced_text_is_not_guessed():
    replaced = misread(HANS, "gbk", "utf-8")
    assert "gbk-as-utf8" in kinds(replaced)
    assert set(repair(replaced)) == {"\ufffd"}
    assert "replacement-as-gbk" in kinds(misread(replaced, "utf-8", "gb18030"))
    assert "replacement-as-gbk" in kinds(f"{HANS}\n".encode("gbk") + replaced.encode())


RANDOM = random.Random(1)
DAMAGE = {
    "undecodable": HANS.encode() + b"\xff" + HANS.encode(),
    "replacement": FRENCH.replace("è", "\ufffd").encode(),
    "lost-tail": "用户名不能为".encode() + "空".encode()[:2] + b"?\n" + HANS.encode(),
    "question-marks": RUSSIAN.encode("ascii", "replace"),
    "filler": HANS.encode("gbk") + b"\xcc" * 12,
    "nonsense": "".join(chr(RANDOM.randrange(0x4E00, 0x9FA5)) for _ in range(20)).encode(),
}


@pytest.mark.parametrize(("kind", "data"), DAMAGE.items(), ids=DAMAGE)
def test_other_kinds(kind, data):
    assert kinds(data) == {kind}


def test_span_names_both_encodings():
    (span,) = analyze(misread(POLISH, "iso8859-2", "cp1252")).spans
    assert (span.written, span.read) == ("ISO-8859-2", "windows-1252")


def test_lost_ratio_is_what_repair_can_not_save():
    partly, wholly = (analyze(f"{HANS}\n{misread(HANS, *how)}") for how in (("utf-8", "gbk"), ("gbk", "utf-8")))
    assert 0 < partly.lost_ratio < partly.garbled_ratio / 2
    assert wholly.lost_ratio == wholly.garbled_ratio > 0


def test_lost_byte_is_undone_by_one_shift():
    data = HANS.encode("gbk")
    assert repair(data[:20] + data[21:] + b"\n") == f"{HANS[:10]}\ufffd{HANS[11:]}\n"


def test_a_sure_cause_is_undone_all_through():
    text = f"<b>2005年1月2日</b><i>简介</i><p>{HANS}</p><i>返回</i>"
    assert repair(misread(text, "gbk", "cp1252")) == text


def test_weak_signs_add_up():
    text = " ".join(f"{ENGLISH}That {word}’s fine." for word in ("one", "book", "hall", "room"))
    assert analyze(text.encode().decode("cp949", "ignore")).status == "garbled"


@pytest.mark.parametrize("ensure_ascii", [True, False])
@pytest.mark.parametrize(
    ("text", "codec"), [('許多同學都成功了，"蓋"\n' + HANT, "big5"), (JAPANESE + "表示", "cp932")], ids=["zh", "ja"]
)
def test_json_stays_valid_where_a_trail_byte_is_a_backslash(text, codec, ensure_ascii):
    document = json.dumps({"text": misread(text, codec, "latin-1")}, ensure_ascii=ensure_ascii)
    assert json.loads(repair(document.encode())) == {"text": text}


def test_a_flattened_space_inside_a_word_is_not_kept():
    text = "Thành phố này có nhiều nhà hàng"
    assert repair(misread(text, "utf-8", "cp1252").replace("\xa0", " ")) == text


@pytest.mark.parametrize(
    "text", ["图书馆九点以前可以借书和还书。馆里新添了一批儿童的读物", "我的借书证已经弄丢くださいね"]
)
def test_either_code_of_the_euro_sign_is_undone(text):
    garbled = decode_as(text.encode(), "gb18030")
    assert "€" in garbled
    assert repair(garbled) == text


def test_utf8_as_gbk_with_a_byte_left_over_is_repaired_up_to_it():
    assert (
        repair(decode_as("请在今天晚上八点之前凭取件码领取。".encode(), "gb18030"))
        == "请在今天晚上八点之前凭取件码领取\ufffd"
    )


@pytest.mark.parametrize(
    ("text", "written", "read"),
    [
        ("Un élément ne peut pas être présent avant un autre élément", "cp850", "latin-1"),
        ("这台机器的开关在后面，请先打开电源再按启动键", "gbk", "cp950"),
        ("Sind Sie sicher, dass Sie das Bild löschen möchten?", "utf-8", "mac_roman"),
        ("Su dirección principal de correo electrónico", "utf-8", "cp437"),
        ("ご注文の商品は来週の月曜日に発送いたします。", "euc_jp", "gb18030"),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_rarer_pairs_are_undone_however_accents_are_stored(text, written, read, form):
    assert repair(unicodedata.normalize(form, misread(text, written, read))) == text


@pytest.mark.parametrize("written", ["gbk", "utf-8"])
def test_garbage_whose_case_was_changed_is_left(written):
    garbled = misread(HANS, written, "cp1252").lower()
    assert repair(garbled) == garbled
    assert analyze(garbled).lost_ratio > 0.5


def test_a_dropped_byte_does_not_swallow_the_space_after_it():
    garbled = "He said “hello” and left, and it’s fine.".encode().decode("cp1252", "ignore")
    assert repair(garbled) == "He said “hello\ufffd and left, and it’s fine."


def test_a_known_cause_mends_a_short_title_and_spares_sound_words():
    text = "오늘 서울의 날씨는 맑고 기온은 어제보다 조금 높겠습니다.\n뉴스"
    assert repair(misread(text, "cp949", "gbk")) == text
    assert repair("Mae'r tÅ· yn fawr. Dewis sgrÃ®n.\nBorder y ffrâm").endswith("sgrîn.\nBorder y ffrâm")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("".join(f"(cid:{ord(char) - 29})" for char in "The results of the study"), "nonsense"),
        ("Nie uda?o si? otworzy? pliku, bo ?cie?ka jest b??dna. Prosz? spr?bowa? p??niej.", "question-marks"),
        ("The results of the study".encode("utf-16-le").decode("latin-1"), "nonsense"),
    ],
)
def test_garbling_that_is_all_ascii(text, kind):
    verdict = analyze(text)
    assert {span.kind for span in verdict.spans} == {kind}
    assert verdict.lost_ratio == verdict.garbled_ratio > 0


def test_lone_surrogate_is_marked():
    assert repair(f"{HANS}\ud83d{HANS}") == f"{HANS}\ufffd{HANS}"


@pytest.mark.parametrize("read", ["cp855", "mac_greek", "hp_roman8"])
def test_garbling_of_no_known_cause_is_noticed_and_left(read):
    text = HANS.encode("gbk").decode(read, "ignore")
    assert (kinds(text), repair(text)) == ({"nonsense"}, text)


def test_lost_byte_marks_the_rest_of_its_line():
    data = HANS.encode("gbk")
    assert analyze(data[:20] + data[21:] + b"\n").garbled_ratio > 0.5


CLEAN = {
    "icon font": "<i>\ue601\ue602\ue603</i> 首页 \ue60a\ue60b\ue60c\ue60d\ue60e 我的 \ue4c8\ue4c7\ue4c9",
    "emoji": "👨‍👩‍👧‍👦🎉🎉🔥❤️ 👍🏽",
    "Han table in a script": f'<script>t="{"".join(map(chr, range(0x4E00, 0x6000)))}"</script>',
    "GB table in a script": '<script>t="{}"</script>'.format(
        bytes(byte for lead in range(0xB0, 0xD7) for trail in range(0xA1, 0xFF) for byte in (lead, trail)).decode("gbk")
    ),
    "Latin table in a script": f'<script>t="{"".join(map(chr, range(0xA0, 0x250)))}"; r=/\ufffd/g</script>',
    "alphabets": "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏ àáâãäåæçèéêë АБВГДЕЁЖЗИЙКЛМНОП αβγδεζηθ",
    "capitals before quotes": "«ÉTÉ» et «CAFÉ»… IRMÃ” MAÇÃ… „groß“ weiß… Ні, Рівне і «Ті»",
    "French spacing": "la «\xa0gravité\xa0» et le «\xa0résumé\xa0» du projet, puis l'«\xa0été\xa0»",
    "unlisted language": "Thèid gach duilleag air an làrach a shàbhaladh. Chì thu an seòladh gu h-ìosal, ’s e àraidh.\n"
    "Tha dàta a dhìth. Cha deach an gnìomh a stàladh. Feumaidh àireamh a bhith ann an-dràsta fhèin.",
    "signs": "¬±×÷\næøåÆØÅ\n╠═╬╣",
    "boxes": "╔══╦══╗\n╠══╬══╣\n├─┬─┤│▒▒▓█│└┴┘",
    "other scripts": "नमस्ते दुनिया\nგამარჯობა მსოფლიო\nབཀྲ་ཤིས་བདེ་ལེགས།\nСәлеметсіз бе, қазақша\nἘν ἀρχῇ ἦν",
    "vowel points": "مَرْحَبًا بِالْعَالَمِ\nשָׁלוֹם עוֹלָם",
    "chat": "ㅋㅋㅋㅋㅋ ㅠㅠ 진짜 웃기다\nㄅㄆㄇㄈ\n(ﾉ◕ヮ◕)ﾉ*:･ﾟ✧ ｷﾀ━(ﾟ∀ﾟ)━! ( ͡° ͜ʖ ͡°)",
    "fish": "鮪鰹鯖鰯鰤鯛鰈鮃鰻鱧鱈鮭鱒鮎鰆",
    "elements": "氢氦锂铍硼碳氮氧氟氖钠镁铝硅磷硫氯氩钾钙钪钛钒铬锰铁钴镍铜锌镓锗砷硒溴氪铷锶钇锆铌钼锝钌铑钯银镉铟",
    "surnames": "赵钱孙李周吴郑王冯陈褚卫蒋沈韩杨朱秦尤许何吕施张孔曹严华金魏陶姜戚谢邹喻柏水窦章云苏潘葛奚范彭郎",
    "typed questions": "你是谁啊??\n真的假的??\n怎么回事??\nWhat???? Really????? a ?? b",
    "repeats": "ㅇㄱㄹㅇ" * 8 + "\n" + "꿀잼" * 8 + "\n" + "急啊" * 8,
    "scores and sizes": "½–½, ½–½\n77\xa0cm\xa0×\xa053\xa0cm",
    "typed marks": "??? what ??? who ??? where ??? when ???",
    "French names": "We toured the château, ate pâté and read about the âge d’or.",
    "sets and ratios": "x∈A, y∈B, z∈C, w∈D\nA∩B, B∩C, A∪C, C∪D\nSunrise 06∶30, noon 12∶15, sunset 18∶45, dusk 19∶20",
    "congruences": "a≡1 (mod 3), b≡2 (mod 5), c≡3 (mod 7), d≡4 (mod 9)",
    "a price that is UTF-8 by accident": "It costs ≈£20 a month",
    "a size that is UTF-8 by accident": "Tolerance Ø±0.05 mm",
    "listed letters": "[a-zA-ZáéíóúñÁÉÍÓÚÑ]\nAllowed: a-z, äöüßÄÖÜ\nPolish has ąćęłńóśźż as well.",
    "languages without a lane": "Navê bajêr ê ku berê hatiye nivîsandin li vê derê tê dîtin\nйўқ\nMIME_ТҮРІ",
    "older Japanese": "本法ハ公布ノ日ヨリ之ヲ施行ス但シ第三条ノ規定ハ勅令ヲ以テ定ムル地域ニ之ヲ適用セス",
    "foreign names in kana": "ナミュール、ジブラルタル、ネアムツ、ペルナンブコ、ムバレ、プラトー、ラヨーン、サランガニ",
    "marks in programs": "colou?r, https?://a.b/c?d=e, x = a?b:c; go to page?id=3 or index?q and form?mode=a&b?c",
    "full width": "２００９．９．１４午前８時３０分 ＡＢＣ①②③",
}


@pytest.mark.parametrize("text", CLEAN.values(), ids=CLEAN)
def test_odd_but_clean(text):
    assert repair(text) == text
    assert analyze(text.encode()).status == "clean"
    assert analyze(f"<p>{HANS}</p>\n{text}".encode("gb18030")).status == "clean"


@pytest.mark.parametrize(
    ("text", "main", "other", "encoding"),
    [
        (HANS, "utf-8", "gbk", "gb18030"),
        (HANS, "gbk", "utf-8", "UTF-8"),
        (HANT, "gbk", "big5", "Big5"),
        (JAPANESE, "euc_jp", "cp932", "Shift_JIS"),
        (FRENCH, "utf-8", "cp1252", "windows-1252"),
        (RUSSIAN, "cp1251", "utf-8", "UTF-8"),
    ],
)
@pytest.mark.parametrize("copies_before", [0, 3, 100])
def test_mixed_encodings(text, main, other, encoding, copies_before):
    before, comment, after = f"<p>{text}</p>" * copies_before + "<!-- ", text, " -->" + f"<p>{text}</p>" * 50
    data = before.encode(main) + comment.encode(other) + after.encode(main)
    verdict = analyze(data)
    (span,) = verdict.spans
    assert (span.kind, span.encoding) == ("mixed-encoding", encoding)
    assert abs(span.start - len(before.encode(main))) <= 3
    assert repair(data) == before + comment + after


@pytest.mark.parametrize(("main", "other"), [("utf-8", "gbk"), ("gbk", "utf-8")])
def test_mixed_inside_a_line(main, other):
    assert repair(HANS[:20].encode(main) + HANS[20:40].encode(other) + HANS[40:].encode(main)) == HANS


def test_weak_passage_borrows_from_its_neighbours():
    items = ["<li>是</li>", f"<li>{HANS}</li>", "<li>啊</li>"]
    data = f"<p>{HANS * 3}</p>".encode() + "".join(items).encode("gbk")
    assert repair(data) == f"<p>{HANS * 3}</p>" + "".join(items)


def test_majority_overrules_the_early_exit():
    verdict = analyze(f"{HANS}\n".encode() + f"{HANS}\n".encode("gbk") * 300)
    assert (verdict.encoding, verdict.stage) == ("gb18030", "majority")
    assert [(span.start, span.encoding) for span in verdict.spans] == [(0, "UTF-8")]


def test_verdict_lists_a_hundred_spans_and_repair_mends_all():
    line = f"{ENGLISH}\n{misread(HANS, 'gbk', 'cp1252')}\n"
    assert len(analyze(line * 250).spans) == 100
    assert analyze(line * 250).garbled_ratio == pytest.approx(analyze(line).garbled_ratio)
    assert repair(line * 250) == f"{ENGLISH}\n{HANS}\n" * 250


KINDS_PAGE = (Path(__file__).parents[2] / "docs/garbling.md").read_text("utf-8")
DOCUMENTED = re.findall(
    r"^\| `([a-z0-9-]+)`[^|]*\| `([^`]+)`",
    KINDS_PAGE,
    re.MULTILINE,
)


def test_documented_examples_are_of_their_kinds():
    def as_bytes(example):
        return re.sub(rb"\\x(..)", lambda escape: bytes.fromhex(escape[1].decode()), example.encode())

    assert len(DOCUMENTED) > 15
    assert [(kind, example) for kind, example in DOCUMENTED if kinds(as_bytes(example)) != {kind}] == []


def test_a_long_document_with_several_causes_is_repaired_to_its_end():
    """Trials are rationed, and no ordinary document may run out of them."""
    causes = [("utf-8", "cp1252"), ("gbk", "latin-1"), ("utf-8", "cp437")]
    lines = [misread(HANS, *causes[number % 3]) for number in range(3000)]
    assert repair("\n".join(lines)) == "\n".join([HANS] * 3000)


def test_a_table_of_all_bytes_is_binary():
    assert analyze(bytes(range(256))).status == "binary"


@pytest.mark.parametrize("backslashes", [1, 2, 3])
def test_a_backslash_before_an_escaped_emoji_is_no_damage(backslashes):
    assert analyze(json.dumps({"path": "C:" + "\\" * backslashes + "😀"}).encode()).status == "clean"


@pytest.mark.parametrize(("text", "other"), [(HANT, "big5"), (HANS, "utf-8"), (RUSSIAN, "cp1251")])
def test_text_in_another_encoding_is_found_again_after_much_junk(text, other):
    junk = b"\n".join(bytes(random.Random(line).choices(range(0x81, 0xFF), k=100)) for line in range(200))
    data = f"{HANS}\n".encode("gbk") * 900 + junk + f"\n{text}".encode(other) * 100
    assert analyze(data).encoding == "gb18030"
    assert repair(data).endswith(f"\n{text}" * 100)


@pytest.mark.parametrize(
    ("word", "written", "read"), [("paketfältvärde", "cp1252", "gbk"), ("псевдооперация", "koi8-r", "cp932")]
)
def test_one_long_word_that_was_read_as_cjk_is_repaired(word, written, read):
    assert repair(misread(word, written, read)) == word


@pytest.mark.parametrize(
    ("line", "other"), [("£120 ¥98 ©XQ7 §4 ±0.5 ½", "cp1252"), ("侯休祥、梁去惑、房旭、樂仲卿、閭丘均", "big5")]
)
def test_many_lines_of_rare_characters_in_another_encoding_are_no_junk(line, other):
    data = f"{HANS}\n".encode() * 300 + f"{line}\n".encode(other) * 200
    assert repair(data).count(line) == 200
