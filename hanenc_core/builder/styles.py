"""Sets plain text as people do: with typographic marks, signs, ornaments and the habits of chat.

The corpus has too few of these. A style teaches where a class of character stands; how often each member of the class
is used comes from the web's statistics.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from random import Random

from hanenc_core.builder.assumptions import COMMON, ENUMERATIONS, OCCASIONAL, RARE
from hanenc_core.builder.spellings import in_full_width, in_half_width

# In a form, W is a word of the line and N a number. Of the characters in [brackets] one is drawn, and + repeats it.
# `|` stands between forms.
_Forms = dict[float, str]
_ANYWHERE: _Forms = {
    OCCASIONAL: "[●■◆★○◎▲►]W|[●■◆★☆♥✔] W|W [★☆●○■◆]+|[★◆●■]+W[★◆●■]+|[→←↑↓] W|W [😀👍🎉]+|W[😀❤]|[─━═]+|© N W|W[®™]",
    RARE: (
        "┌─+┬─+┐|│W│N│|│ W │|└─+┘|├─ W|[█▓░]+|N [×÷±] N|N×N|±N|N[°℃]|N°C|N m[²³]|N[½¼¾]|N µm|N [≤≥≈] N|[①②③Ⅰ]W|[αβΩπ]"
        "|[xyzABn][∈∩∪⊂≡∧≠≤][xyzABn]|N∶N"
        "|W\ufe0f|\u200bW|W\u200d| 😀\u200d😀\u200d😀| 😀\u200d♀\ufe0f|W™|W®|\x1b[[]NmW|N‰|※W|W\0+| \ue000 W| \ue000W"
    ),
}
_ALPHABETIC: _Forms = {
    COMMON: "W’[st]|W’[st]|[ldI]’W|“W W”|W – W|W…|W\xa0W",
    OCCASIONAL: (
        "W’|W’re|‘W’|„W“|«W»|«\xa0W\xa0»|»W«|”W”|“W.”|W — W|W—W|N–N|W–W|[£€]N|N €|N\xa0€|N€|• W|W · W|W »|W\xa0[:?!]"
        "|N × N|[½¼¾] W|¿W?|¡W!|\xa0+|W\xadW|W´s|N[ºª]|n° N|…W|W …"
    ),
    RARE: "§ N|§N|№ N|W[†‡]|‚W‘|‹W›|› W|« W|’N|N¢|¥N|W[¹²³]|W©|©N|W ¦ W|l·l|W ¶|W•W|N”|N’|–W|W®[.,]",
}
_CJK: _Forms = {
    COMMON: "\u3000\u3000W|W\u3000W| W ",
    OCCASIONAL: "【W】|《W》|（N）|W……|W——W|W[～〜]+|W[！？]+|W·W|W：N％|[①②③]W|W N,N,W|[￥＄]N|「W」|“W”|※W|W→W|W｜W",
    RARE: "(´・ω・`)|（＾▽＾）|╮(╯▽╰)╭|(￣▽￣)|→_→|[０１２]+|W[ⅠⅡⅢ]|W㎡|[＊＝－＿]+| \ue000W| \ue000 W|W[ДяФ]",
}
_OF_LANGUAGE: dict[str, _Forms] = {
    "ko": {
        COMMON: "[ㅁㄴㅇㄹㄷㅅ]W[ㅁㄴㅇㄹㄷㅅ]|W [ㅋㅋㅋㅎㅠㅜ]+|W[ㅋㅋㅋㅎㅠㅜ]+",
        OCCASIONAL: "[ㅇㄱㄴㄷㅊㅂㅈㅅ]+|[ㅇㄱㄹㅈㅅㅁㅊㄴㅂㅎ][ㅇㄱㄹㅈㅅㅋㅊㄷㅂ]",
    },
    "ja": {COMMON: "W、W、W|[１２３０]+[年月日]|W[１２３０]+", OCCASIONAL: "W[ｗー]+|W♪|(ﾟДﾟ)"},
    "zh-Hant": {ENUMERATIONS: "W、W、W", OCCASIONAL: "W[ㄅㄉㄌㄇㄋㄛ]"},
    "zh-Hans": {ENUMERATIONS: "W、W、W", RARE: "[āáǎàēéěè]n|[ｊｙｈｌ][āáǎàīíǔù]ｎ|W[のな]W"},
}

_Respelling = tuple[float, Callable[[str], str]]
_RESPELLINGS: dict[str, tuple[_Respelling, ...]] = {
    "zh-Hans": ((OCCASIONAL, in_full_width),),
    "zh-Hant": ((OCCASIONAL, in_full_width),),
    "ja": ((COMMON, in_full_width), (OCCASIONAL, in_half_width)),
    "ko": ((RARE, in_full_width), (OCCASIONAL, lambda line: unicodedata.normalize("NFD", line))),
}
_CASES: tuple[_Respelling, ...] = ((COMMON, str.upper), (COMMON, str.title))
_PHONETIC = "ptkbdmnslrwiueaoæðøθŋçəəəɪɪʊɛɔɑɒʌɜɐɤɨɯʃʒɕʂʐɹɾʁɡʔˈˈˌːːʰʲ˥˧˩\u0303\u0361"
# Each is the first and the last character of a range.
_PARTS_OF_FACES = (
    *("!/", "^`", "°°", "´´", "¯¯", "ɐˮ", "\u0300\u036f", "αω", "ДД"),
    *("ก๙", "ಠಥ", "‐‿", "←⇿", "∀⋿", "─╿", "■◿", "■◿", "☀➿"),
    *("ぁヾ", "・ー", "ㅁㅠ", "｡ﾟ", "･･", "ﾟﾟ", "ﾉﾉ", "￣￣", "＾｀", "ᐁᙿ"),
)
_PART = re.compile(r"(?:\[(.+?)\]|(.))(\+?)", re.DOTALL)
_LINE = 100  # characters; the shares of styles are for lines of this length


def styled(lines: Iterable[str], language: str, random: Random) -> Iterator[str]:
    is_cjk = language in _RESPELLINGS
    groups = (_ANYWHERE, _CJK if is_cjk else _ALPHABETIC, _OF_LANGUAGE.get(language, {}))
    listed = [(form, share) for group in groups for share, forms in group.items() for form in forms.split("|")]
    forms, shares = zip(*listed, strict=True)
    for line in lines:
        words = re.findall(r"\w{1,3}|\W" if is_cjk else r"\w+\W*|\W+", line) or [""]
        expected = sum(shares) * len(line) / _LINE
        for form in random.choices(forms, shares, k=int(expected + random.random())):
            words.insert(random.randint(0, len(words)), _filled(form, line, is_cjk, random) + " " * (not is_cjk))
        line = "".join(words)
        for share, respell in _RESPELLINGS.get(language, _CASES):
            line = respell(line) if random.random() < share else line
        yield line


def ornament(random: Random) -> str:
    """A face of signs and of letters from any script, emoji, a sum with fractions, or a pronunciation."""

    def part() -> str:
        return chr(random.randint(*map(ord, random.choice(_PARTS_OF_FACES))))

    if random.random() < 0.2:
        return random.choice("×–+-/").join(random.choice("½¼¾½12") for _ in range(random.randint(2, 3)))
    if random.random() < 0.1:
        return random.choice(("\u200d", "\ufe0f", "")).join("😀" * random.randint(2, 4))
    if random.random() < 0.2:
        return f"/{''.join(random.choices(_PHONETIC, k=random.randint(3, 8)))}/"
    eye, cheek, blank = part(), random.choice(("", "", part())), random.choice(("", " "))
    arms = [random.choice(("", part(), part() + part())) for _ in range(2)]
    return f"{arms[0]}({cheek}{eye}{blank}{part()}{blank}{random.choice((eye, eye, part()))}{cheek}){arms[1]}"


def _filled(form: str, line: str, is_cjk: bool, random: Random) -> str:
    def part(found: re.Match[str]) -> str:
        if found[2] == "W":
            return str(random.choice(re.findall(r"\w{1,3}" if is_cjk else r"\w+", line[:_LINE]) or [""]))
        if found[2] == "N":
            return str(random.randrange(10 ** random.randint(1, 4)))
        return (found[2] or random.choice(found[1])) * (random.randint(1, 6) if found[3] else 1)

    return _PART.sub(part, form)
