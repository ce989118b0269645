"""Text for the library's tests. Model-written."""

HANS = (
    "社区图书馆从下个月起延长开放时间，晚上九点以前都可以借书和还书。"
    "馆里新添了一批儿童读物，周末还会举办讲故事的活动，欢迎家长带孩子参加。"
)
HANT = (
    "社區圖書館從下個月起延長開放時間，晚上九點以前都可以借書和還書。"
    "館裡新添了一批兒童讀物，週末還會舉辦說故事的活動，歡迎家長帶孩子參加。"
)
JAPANESE = (
    "町の図書館は来月から開館時間を延長し、夜九時まで本を借りられます。週末には子ども向けのイベントも開かれます。"
)
KOREAN = (
    "마을 도서관은 다음 달부터 운영 시간을 늘려 밤 아홉 시까지 책을 빌릴 수 있습니다. 주말에는 어린이 행사도 열립니다."
)
ENGLISH = "The town library will stay open until nine from next month, and holds story hours for children at weekends. "

# (text, language, codec, encoding)
CJK = [
    (HANS, "zh-Hans", "gb18030", "gb18030"),
    (HANT, "zh-Hant", "gb18030", "gb18030"),
    (HANT, "zh-Hant", "big5", "Big5"),
    (JAPANESE, "ja", "cp932", "Shift_JIS"),
    (JAPANESE, "ja", "euc_jp", "EUC-JP"),
    (KOREAN, "ko", "cp949", "EUC-KR"),
    (JAPANESE, "ja", "iso2022_jp", "ISO-2022-JP"),
    (KOREAN, "ko", "iso2022_kr", "ISO-2022-KR"),
    (HANS, "zh-Hans", "hz", "HZ-GB-2312"),
    *(
        (text, language, codec, encoding)
        for text, language in [(HANS, "zh-Hans"), (HANT, "zh-Hant"), (JAPANESE, "ja"), (KOREAN, "ko")]
        for codec, encoding in [
            ("utf-8", "UTF-8"),
            ("utf-16-le", "UTF-16LE"),
            ("utf-16-be", "UTF-16BE"),
            ("utf-32-le", "UTF-32LE"),
            ("utf-32-be", "UTF-32BE"),
        ]
    ),
]

RUSSIAN = "Со следующего месяца городская библиотека будет работать до девяти вечера, а по выходным ждёт детей."
FRENCH = "Dès le mois prochain, la bibliothèque fermera à neuf heures et accueillera les élèves l’après-midi."
POLISH = "Od przyszłego miesiąca biblioteka będzie czynna dłużej, a w środy zaprasza dzieci na głośne czytanie."
GREEK = "Από τον επόμενο μήνα η βιβλιοθήκη της πόλης θα μένει ανοιχτή ως τις εννέα. Άρχισαν οι εγγραφές."
HEBREW = "החל מהחודש הבא הספרייה העירונית תהיה פתוחה עד תשע בערב, ובסוף השבוע יתקיימו פעילויות לילדים."
ARABIC = "ستبقى مكتبة المدينة مفتوحة حتى التاسعة مساء ابتداء من الشهر المقبل وتستقبل الأطفال في نهاية الأسبوع."
LATVIAN = "No nākamā mēneša pilsētas bibliotēka būs atvērta ilgāk, un brīvdienās tā gaidīs ģimenes ar bērniem."

# Each text, with the codecs that it is commonly stored in.
ALPHABETIC = {
    RUSSIAN: ["cp1251", "koi8-r", "cp866", "iso8859-5", "mac_cyrillic"],
    "Із наступного місяця міська бібліотека працює довше, а її читальні зали чекають на дітей.": ["cp1251", "koi8-u"],
    FRENCH: ["cp1252", "mac_roman"],
    "Le cœur de l'œuvre coûte 12 € et les sœurs paient 8 € à l'entrée du théâtre.": ["iso8859-15", "cp1252"],
    "Die Bücherei öffnet länger, und am Wochenende gibt es große Vorlesestunden für Schüler.": ["cp1252"],
    POLISH: ["cp1250", "iso8859-2"],
    "Městská knihovna bude od příštího měsíce otevřena déle a žáci si mohou půjčit šest knih.": ["cp1250", "iso8859-2"],
    "Şehir kütüphanesi gelecek aydan başlayarak akşam dokuza değin açık kalacak. İlgi çok büyük.": ["cp1254"],
    GREEK: ["cp1253", "iso8859-7"],
    HEBREW: ["cp1255"],
    HEBREW[::-1]: ["iso8859-8"],
    ARABIC: ["cp1256", "iso8859-6"],
    LATVIAN: ["cp1257", "iso8859-4", "iso8859-13"],
    "ห้องสมุดของเมืองจะเปิดให้บริการจนถึงสามทุ่มตั้งแต่เดือนหน้า และมีกิจกรรมสำหรับเด็กในวันหยุด": ["cp874"],
    "Ekde la venonta monato la urba biblioteko fermiĝos je la naŭa, ĉar ĉiuj ŝatas legi ĵurnalojn.": ["iso8859-3"],
    "Thư viê\u0323n thành phô\u0301 se\u0303 mơ\u0309 cư\u0309a đê\u0301n chi\u0301n giơ\u0300 tô\u0301i.": ["cp1258"],
}


def misread(text, written, read):
    """As a browser would, for which windows-1252 has no holes."""
    data = text.encode(written)
    if read == "cp1252":
        return "".join(bytes([byte]).decode(read, "ignore") or chr(byte) for byte in data)
    return data.decode(read, "replace")


def _beyond(text, codec, *extras):
    """`extras` are characters with their bytes, which the codec lacks."""
    return text + "".join(char for char, _ in extras), text.encode(codec) + b"".join(code for _, code in extras)


# Text that the codec which Python keeps under the encoding's own name would garble, with its bytes.
BEYOND_PYTHON = {
    "CP932": _beyond("①髙橋さんは㈱東京で働いています。", "cp932"),
    "CP949": _beyond("똠방각하는 오늘 아침에 커피숖에서 친구를 만났습니다.", "cp949"),
    "CP950": _beyond("這家書店裏的圍碁書‧每本售價十€，已經營業超過三十年。", "cp950"),
    "HKSCS": _beyond("我哋今日去邊度食飯？呢間餐廳嘅嘢好好食，你試吓啦。", "big5hkscs"),
    "GBK's euro": _beyond("这本书在欧洲的售价比国内高很多，每本二十", "gbk", ("€", b"\x80")),
    "gb18030": _beyond("这本书在欧洲的售价比国内高很多😀", "gb18030"),
    "CP950 and HKSCS": _beyond("我哋今日去邊度食飯？呢間餐廳嘅嘢好好食，每位十", "big5hkscs", ("€", b"\xa3\xe1")),
    "EUC-JP's NEC row": _beyond("東京で働いている人は、次の番号を選んでください", "euc_jp", ("①", b"\xad\xa1")),
}
