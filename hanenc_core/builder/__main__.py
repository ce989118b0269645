"""Rebuilds the stock model from its pinned inputs. Needs the `model` extra, and Debian's apt-get and dpkg-deb."""

import argparse
from pathlib import Path

from hanenc_core.builder.corpus import Corpus
from hanenc_core.builder.inputs import Inputs
from hanenc_core.builder.lanes import learn_lanes
from hanenc_core.builder.stock import build
from hanenc_core.model import STOCK

parser = argparse.ArgumentParser(prog="python -m hanenc_core.builder", description=__doc__)
parser.add_argument("--cache", type=Path, default=Path(".cache/model-inputs"), help="where the packages are kept")
parser.add_argument("--output", type=Path, default=STOCK)
options = parser.parse_args()

corpus = Corpus(Inputs(options.cache))
model = build(corpus, learn_lanes(corpus))
size = options.output.write_bytes(model.to_bytes())
print(f"{options.output}: model {model.id}, {size:,} bytes")
print("fitted:", model.unpack(model.statistics)["fitted"].decode())
