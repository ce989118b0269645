import bz2
import csv
import datetime
import gzip
import io
import json
import lzma
import os
from compression import zstd
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.texts import GARBLED, GBK, SIMPLIFIED, TRADITIONAL
from tests.tools.running import ESCAPES, hanenc, is_inert, json_lines

MISREAD = GARBLED.decode()
LOST = GBK.decode("utf-8", "replace")
TEXTS = [SIMPLIFIED, MISREAD, "", f'It’s "quoted";\r\nand, on two lines\t{TRADITIONAL}', LOST]
STATUSES = ["clean", "garbled", "empty", "clean", "garbled"]


def rows(texts=TEXTS):
    return [{"id": number, "text": text, "url": f"http://h{number % 2}.cn/"} for number, text in enumerate(texts)]


def as_json_lines(rows, **options):
    return "".join(json.dumps(row, **options) + "\n" for row in rows).encode("utf-8", "surrogateescape")


def as_csv(rows, **options):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **options)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def as_parquet(rows, **options):
    file = io.BytesIO()
    pq.write_table(rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows), file, **options)
    return file.getvalue()


FORMS = {
    "escaped.jsonl": as_json_lines,
    "raw.jsonl": lambda rows: as_json_lines(rows, ensure_ascii=False, separators=(",", ":")),
    "windows.jsonl": lambda rows: b"\xef\xbb\xbf" + as_json_lines(rows).replace(b"\n", b"\r\n"),
    "commas.csv": as_csv,
    "semicolons.csv": lambda rows: b"sep=;\r\nReviews;;\r\n\r\n" + as_csv(rows, delimiter=";"),
    "quoted.tsv": lambda rows: as_csv(rows, delimiter="\t", quoting=csv.QUOTE_ALL, lineterminator="\n"),
    "mac.csv": lambda rows: as_csv(rows, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\r"),
}


def statuses(*arguments, **options):
    return [verdict["status"] for verdict in json_lines("detect", *arguments, "--field", "text", **options)]


def repaired(name, *flags, **options):
    done = hanenc("convert", name, "--field", "text", "--repair", "-o", f"out-{name}", *flags, **options)
    done.copy = Path(f"out-{name}").read_bytes()
    return done


@pytest.mark.parametrize("name", [*FORMS, "table.parquet"])
def test_each_row_is_judged_and_named(write, name):
    write(name, FORMS.get(name, as_parquet)(rows()))
    found = json_lines("detect", name, "--field", "text", "--check", code=3)
    assert [(v["id"], v["status"], v["source"]) for v in found] == [
        (f"{name}#{number + 1}", status, f"h{number % 2}.cn") for number, status in enumerate(STATUSES)
    ]
    assert SIMPLIFIED[:10] in hanenc("explain", f"{name}#2", "--field", "text").out


@pytest.mark.parametrize("name", FORMS)
def test_a_copy_differs_in_the_repaired_field_alone(write, name):
    """The same garbled text stands in another field, before and after."""

    def table(text):
        return [{"title": MISREAD, "text": text, "summary": MISREAD}, {"title": "", "text": TEXTS[3], "summary": "x"}]

    assert repaired(write(name, FORMS[name](table(MISREAD)))).copy == FORMS[name](table(SIMPLIFIED))


@pytest.mark.parametrize("name", FORMS)
def test_rows_are_dropped_by_what_is_lost(write, name):
    done = repaired(write(name, FORMS[name](rows())), "--max-lost-ratio", 0.2, "--check")
    assert done.copy == FORMS[name](rows([SIMPLIFIED, SIMPLIFIED, *TEXTS[2:4]]))
    assert "5 rows, 1 changed" in done.err and "1 row dropped" in done.err


@pytest.mark.parametrize("name", ["raw.jsonl", "commas.csv", "table.parquet"])
def test_workers_keep_the_order_across_batches(write, name):
    form, texts = FORMS.get(name, as_parquet), [text * 9 for text in TEXTS[:4]] * 1500
    write(name, form(rows(texts)))
    assert statuses(name, "-j3") == STATUSES[:4] * 1500
    copy, wanted = repaired(name, "-j3").copy, rows([text.replace(MISREAD, SIMPLIFIED) for text in texts])
    assert pq.read_table(io.BytesIO(copy)).to_pylist() == wanted if form is as_parquet else copy == form(wanted)


@pytest.mark.parametrize(("codec", "encoding"), [("gbk", "gb18030"), ("utf-16", "UTF-16LE")])
def test_a_csv_as_excel_saves_it(write, codec, encoding):
    misread = SIMPLIFIED[:12].encode().decode("gbk")
    sheet = "一月的订单;;\r\n;;\r\n编号;正文;备注\r\n1;{};无\r\n2;" + SIMPLIFIED + ";\r\n"
    write("a.csv", sheet.format(misread).encode(codec))
    found = json_lines("detect", "a.csv", "--field", "正文")
    assert [(v["status"], v["encoding"]) for v in found] == [("garbled", encoding), ("clean", encoding)]
    assert hanenc("convert", "a.csv", "--field", "正文", "--repair").out == "\ufeff" + sheet.format(SIMPLIFIED[:12])
    assert "编号, 正文, 备注" in hanenc("detect", "a.csv", code=1).err


def test_an_encoding_that_shows_late(write):
    sheet = "id,text\n" + "1,plain words\n" * 200_000 + f"2,{SIMPLIFIED}\n"
    assert repaired(write("a.csv", sheet.encode("gbk"))).copy == sheet.encode("utf-8-sig")
    assert repaired(write("b.csv", sheet.encode())).copy == sheet.encode()


def test_a_row_from_another_program_becomes_utf8(write):
    good = f'{{"text": "{SIMPLIFIED}"}}\n'.encode() * 5
    done = repaired(write("a.jsonl", good + b'{"other": "%s", "text": "%s"}\n' % (GBK, GBK)))
    assert done.copy == good + b'{"other": "%s", "text": "%s"}\n' % ((SIMPLIFIED.encode(),) * 2)


@pytest.mark.parametrize(
    ("codec", "names", "city", "text"),
    [("gbk", "编号,text,城市", "北京市", SIMPLIFIED[:12]), ("cp1252", "n°,text,ville", "Orléans", "Un été à Noël")],
)
def test_a_csv_whose_garbled_column_is_utf8_again(write, codec, names, city, text):
    sheet = f"{names}\r\n" + f"1,{{0}},{city}\r\n" * 20
    done = repaired(write("a.csv", sheet.format(text.encode().decode(codec)).encode(codec)), "--check")
    assert done.copy == sheet.format(text).encode("utf-8-sig")


def test_another_cell_that_is_cut_short_keeps_its_bytes(write):
    sheet = b"text,title\n" + b"%s,a\n" % SIMPLIFIED.encode() * 5 + b"b,%s\n" % SIMPLIFIED.encode()[:-1]
    done = repaired(write("a.csv", sheet), "--check", code=3)
    assert done.copy == sheet and "1 cell copied with bytes that are not UTF-8" in done.err


def test_quotes_that_enclose_whole_rows_of_tabs_are_text(write):
    sheet = f'id\ttext\n1\t"Well\n2\t{LOST}\n3\t{MISREAD}\n4\tno."\n5\t"two\nlines"\n'
    done = repaired(write("a.tsv", sheet.encode()), "--max-lost-ratio", 0.2)
    assert done.copy.decode() == sheet.replace(f"2\t{LOST}\n", "").replace(MISREAD, SIMPLIFIED)
    assert "5 rows" in done.err


def test_a_parquet_string_in_another_encoding_is_repaired(write):
    text = "今天的晚餐非常好吃，我们明天再来这家饭店。"
    table = pa.table({"text": pa.array([text.encode("gbk")]).view(pa.string())})
    copy = repaired(write("a.parquet", as_parquet(table)), "--max-lost-ratio", 0).copy
    assert pq.read_table(io.BytesIO(copy))["text"].to_pylist() == [text]


def test_polars_reads_a_repaired_enum(write):
    pl.DataFrame({"text": [MISREAD, "a"]}, {"text": pl.Enum([MISREAD, "a"])}).write_parquet(write("a.parquet", b""))
    assert pl.read_parquet(repaired("a.parquet").copy)["text"].to_list() == [SIMPLIFIED, "a"]


@pytest.mark.parametrize("index", [pd.RangeIndex(3, name="id"), pd.RangeIndex(10, 16, 2)])
def test_pandas_keeps_the_ids_of_rows_that_stay(write, index):
    pd.DataFrame({"text": ["a", LOST, MISREAD]}, index).to_parquet(write("a.parquet", b""))
    copy = pd.read_parquet(io.BytesIO(repaired("a.parquet", "--max-lost-ratio", 0.2).copy))
    assert (copy["text"].to_dict(), copy.index.name) == ({index[0]: "a", index[2]: SIMPLIFIED}, index.name)


def test_parquet_is_not_compressed_as_a_whole(write):
    done = hanenc("convert", write("a.parquet", as_parquet(rows())), "--field", "text", "-o", "b.parquet.gz", code=1)
    assert "compresses its own columns" in done.err and not Path("b.parquet.gz").exists()


def test_files_that_are_passed_over_are_counted(write):
    for name in "a.csv", "b.txt", "c.txt", "_SUCCESS":
        write(f"set/{name}", as_csv(rows()))
    assert "passed over 2 files, such as set/b.txt" in hanenc("detect", "set", "--field", "text").err


def test_odd_json_lines(write):
    def lines(text):
        nested = json.dumps({"score": float("nan"), "half": "\ud83d", "meta": {"text": text}})
        return f'{nested}\n\n{{"meta": null}}\n{{"meta": {{"text": 7}}}}\n{{"meta": {{"text": "cut\n[]\n{nested}'

    write("a.jsonl", lines(MISREAD))
    found = json_lines("detect", "a.jsonl", "--field", "meta.text", code=1)
    assert [(v["id"][-1], v["status"]) for v in found] == [
        *(("1", "garbled"), ("3", "empty"), ("4", "rejected"), ("5", "rejected"), ("6", "rejected"), ("7", "garbled"))
    ]
    done = hanenc("convert", "a.jsonl", "--field", "meta.text", "--repair", code=1)
    assert done.out == lines(SIMPLIFIED) and "a.jsonl#4: copied as it is" in done.err


def test_quotes_that_are_only_text(write):
    sheet = 'id\ttext\n1\t"Stop" he said {0}\n2\ta 5" disk\n3\t"never closed {0}\n4\ttoo\tmany\n5\n6\t{0}\n'
    write("a.tsv", sheet.format(MISREAD))
    assert statuses("a.tsv", code=1) == ["garbled", "clean", "garbled", "rejected", "empty", "garbled"]
    assert repaired("a.tsv", code=1).copy.decode() == sheet.format(SIMPLIFIED)


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".xz", lzma), (".bz2", bz2), (".zst", zstd)])
def test_compressed_tables_stay_so(write, suffix, module):
    write(f"in/a.jsonl{suffix}", module.compress(as_json_lines(rows([MISREAD]))))
    hanenc("convert", "in", "--field", "text", "--repair", "-o", "out")
    assert module.decompress(Path(f"out/a.jsonl{suffix}").read_bytes()) == as_json_lines(rows([SIMPLIFIED]))


def test_a_cut_table_is_judged_so_far_and_not_copied(write):
    write("a.jsonl.gz", gzip.compress(as_json_lines(rows([os.urandom(500).hex() for _ in range(9000)])))[:-9000])
    assert 8900 < len(statuses("a.jsonl.gz", "-j2", code=1)) < 9000
    assert "cut short" in hanenc("convert", "a.jsonl.gz", "--field", "text", "-o", "b.jsonl", code=1).err
    assert [path.name for path in Path().iterdir()] == ["a.jsonl.gz"]


@pytest.mark.parametrize(
    "kind", [pa.string(), pa.large_string(), pa.string_view(), pa.dictionary(pa.int8(), pa.string())], ids=str
)
def test_parquet_keeps_all_else(write, kind):
    def table(texts):
        inner = pa.StructArray.from_arrays([pa.array(texts, kind)], ["text"], mask=pa.array([False] * 2 + [True]))
        columns = {"page": inner, "tags": [["a"], None, []], "at": [datetime.datetime(2027, 1, 4)] * 3}
        return pa.table(columns).replace_schema_metadata({"origin": "crawl"})

    write("a.parquet", as_parquet(table([MISREAD, None, "x"]), compression="zstd"))
    hanenc("convert", "a.parquet", "--field", "page.text", "--repair", "-o", "b.parquet")
    assert pq.read_schema("b.parquet").equals(pq.read_schema("a.parquet"), check_metadata=True)
    assert pq.read_table("b.parquet").to_pylist() == table([SIMPLIFIED, None, "x"]).to_pylist()
    assert pq.read_metadata("b.parquet").row_group(0).column(0).compression == "ZSTD"


def test_sparks_timestamps_survive(write):
    table = pa.table({"text": [MISREAD], "until": [datetime.datetime(9999, 12, 31, 1, 2, 3, 4)]})
    repaired(write("a.parquet", as_parquet(table, flavor="spark", store_schema=False)))
    copy = pq.ParquetFile("out-a.parquet", coerce_int96_timestamp_unit="us")
    assert (copy.schema[1].physical_type, copy.read()["until"]) == ("INT96", table["until"])


def test_a_column_of_bytes_is_decoded(write):
    page, image = f"<meta charset=gbk><p>{SIMPLIFIED}", bytes(range(256)) * 9
    write("a.parquet", as_parquet([{"text": page.encode("gbk")}, {"text": image}, {"text": None}]))
    assert [v["encoding"] for v in json_lines("detect", "a.parquet", "--field", "text")] == ["gb18030", None, None]
    copy = pq.read_table(io.BytesIO(repaired("a.parquet").copy))
    assert copy["text"].to_pylist() == [page.replace("gbk", "utf-8").encode(), image, None]


@pytest.mark.parametrize("name", [*FORMS, "table.parquet"])
def test_a_table_without_a_field_gets_no_verdict(write, name):
    write(name, FORMS.get(name, as_parquet)(rows()))
    for flags in [], ["--field", "body"]:
        done = hanenc("detect", name, "--check", *flags, code=1)
        assert not done.out and "id, text, url" in done.err
    assert len(json_lines("detect", name, "--whole")) == 1


def test_tables_are_told_without_their_names(write):
    for form in as_json_lines, as_parquet:
        assert "--field" in hanenc("detect", write("data", form(rows())), code=1).err
    assert statuses("-", input=as_csv(rows())) == statuses("-", input=as_json_lines(rows())) == STATUSES
    assert json_lines("detect", write("page.json", json.dumps(rows()[0])))[0]["status"] == "clean"


def test_a_data_sets_folder(write):
    write("set/part-0.parquet", as_parquet(rows())), write("set/_SUCCESS", ""), write("set/README.md", "# Notes")
    write("set/.part-0.parquet.crc", b"crc\0")
    assert statuses("set") == STATUSES
    assert "no rows" in hanenc("detect", write("none/README.md", "x").parent, "--field", "text", code=1).err


def test_mistakes(write):
    write("a.parquet", as_parquet(rows())), write("cut.parquet", as_parquet(rows())[:-20])
    write("array.json", json.dumps(rows())), write("twice.csv", f"text,text,{ESCAPES}\na,b,c\n")
    for arguments, complaint in [
        ("detect a.parquet --field id", "holds int64"),
        ("detect cut.parquet --field text", "can't be used as Parquet"),
        ("detect array.json --field text", "one JSON array"),
        ("detect twice.csv --field text", "2 of its columns"),
        ("detect twice.csv", "with the fields"),
        ("convert a.parquet", "id, text, url"),
        ("convert a.parquet --field text -o b.csv", "names CSV"),
        ("convert a.parquet --field text -o a.parquet --force", "--in-place"),
        ("convert a.parquet --field text --repair --in-place --max-lost-ratio 0", "1 row dropped"),
    ]:
        err = hanenc(*arguments.split(), code=1).err
        assert complaint in err and is_inert(err)
    assert pq.read_table("a.parquet").to_pylist() == rows()
    hanenc("convert", "a.parquet", "--field", "text", "--max-lost-ratio", 0.5, code=2)
