import pytest

from hanenc_core import analyze
from tests.core.samples import ENGLISH, HANS, HANT, JAPANESE, KOREAN, RUSSIAN

LANGUAGES = {
    "references": (HANT.encode("ascii", "xmlcharrefreplace").decode(), "zh-Hant"),
    "hex references": ("".join(f"&#x{ord(char):X};" for char in KOREAN), "ko"),
    "one Chinese link": (f'<p>{ENGLISH * 3}</p><a href="/zh">中文版</a>', "other"),
    "script": (f"<script>var a = '<p>{HANS * 9}</p>'</script><p>{ENGLISH}</p>", "other"),
    "style": (f"<STYLE>{'p { color: red } ' * 500}</style ><p>{JAPANESE}</p>", "ja"),
    "comment": (f"<!-- {JAPANESE * 9} > -->{HANS}", "zh-Hans"),
    "attribute": (f'<img alt="{KOREAN * 9} >">{HANT}', "zh-Hant"),
    "cdata": (f"<item><![CDATA[{HANS}]]></item>", "zh-Hans"),
    "less than": (f"a<b {HANS}", "zh-Hans"),
    "entities": ("&nbsp;" * 500 + HANS, "zh-Hans"),
    "late majority": (f"{JAPANESE}\n" * 10 + f"{HANS}\n" * 100, "zh-Hans"),
    "late Russian": (f"{HANS}\n" * 3 + f"{RUSSIAN}\n" * 100, "other"),
    "Hindi": ("यह पुस्तकालय रात नौ बजे तक खुला रहता है और बच्चों का स्वागत करता है। 中文", "other"),
    "no text": ("<html> <br/> </html>", None),
}


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
@pytest.mark.parametrize(("text", "language"), LANGUAGES.values(), ids=LANGUAGES)
def test_language_is_of_the_visible_text(text, language, codec):
    assert analyze(text.encode(codec)).language == language
