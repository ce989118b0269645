import json
from pathlib import Path

import pytest

from hanenc_core.clustering import cluster
from tests.tools.running import hanenc, json_lines

ARTICLES = json.loads(Path(__file__).with_name("articles.json").read_text("utf-8"))
TEXTS = [text for texts in ARTICLES.values() for text in texts]
CODECS = [codec for codec, texts in ARTICLES.items() for _ in texts]


def are_the_languages(groups):
    return None not in groups and len(set(zip(groups, CODECS, strict=True))) == len(set(groups)) == 3


@pytest.mark.parametrize("count", [None, 3])
def test_languages_are_separated(count):
    assert are_the_languages(cluster(TEXTS, count))


def test_no_knowledge_of_scripts_is_used():
    """With the characters swapped for private ones, only their sharing is left."""
    cipher = {ord(char): 0xF0000 + place for place, char in enumerate(dict.fromkeys("".join(TEXTS)))}
    assert are_the_languages(cluster([text.translate(cipher) for text in TEXTS], 3))


def test_texts_beyond_the_sample_are_placed(monkeypatch):
    monkeypatch.setattr("hanenc_core.clustering.SAMPLE", 12)
    assert are_the_languages(cluster(TEXTS, 3))


@pytest.mark.parametrize(
    ("texts", "groups"),
    [([], []), (["", " 1"], [None, None]), (TEXTS[:1], [0]), ([TEXTS[0], TEXTS[0], ""], [0, 0, None])],
)
def test_next_to_nothing(texts, groups):
    assert cluster(texts) == cluster(texts, 5) == groups


def test_a_dump_is_sorted_for_train(write):
    for number, (text, codec) in enumerate(zip(TEXTS, CODECS, strict=True)):
        write(f"转 储/{number:02}", f"<html><script>var shared = 'by every page';</script><p>{text}".encode(codec))
    write("转 储/image", bytes(range(256)) * 9)
    *groups, image = (row["group"] for row in json_lines("cluster", "转 储", "--output", "sorted"))
    assert are_the_languages(groups)
    assert image is None
    kept = [[path.read_text() for path in sorted(folder.iterdir())] for folder in Path("sorted").iterdir()]
    assert sorted(kept) == sorted(ARTICLES.values())
    assert "not empty" in hanenc("cluster", "转 储", "--output", "sorted", code=1).err
