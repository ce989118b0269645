"""Measures the service beside its peers, on Apache Kafka, and prints Markdown tables."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.service import measure, workloads
from benchmarks.service.measure import Command, Speed
from tests.kafka.broker import Broker
from tests.kafka.service import HANENC

WORKLOADS = ["small", "pages", "chunked", "mix"]
_PLACES = ["{brokers}", "{input}", "{output}", "{group}"]
_HANENC: Command = [
    *(HANENC, "run", "--brokers", "{brokers}", "--input-topic", "{input}", "--output-topic", "{output}"),
    *("--group", "{group}", "--metrics-host", "127.0.0.1", "--metrics-port", "0"),
]
_TWO = "hanenc, two processes"


def _contenders(workload: str, peers_python: str | None) -> dict[str, Command]:
    found: dict[str, Command] = {
        "hanenc": _HANENC,
        "hanenc --depth encoding": [*_HANENC, "--depth", "encoding"],
        "ceiling": [sys.executable, "-m", "benchmarks.service.ceiling", *_PLACES],
    }
    if workload in ("small", "pages"):
        found[_TWO] = _HANENC
        found["hanenc --text-topic"] = [*_HANENC, "--text-topic", "{texts}"]
        found["ceiling, copying the body"] = [*found["ceiling"], "{texts}"]
    if peers_python:
        for peer in ["confluent"] if workload == "chunked" else ["confluent", "quix", "faststream"]:
            found[peer] = [peers_python, Path(__file__).with_name("peers.py"), peer, *_PLACES]
    return found


def _compare(broker: Broker, name: str, options: argparse.Namespace) -> None:
    workload = workloads.build(name, options.scale, options.pages)
    contenders = _contenders(name, options.peers_python)
    topic = measure.fill(broker, workload)
    measure.throughput(broker, contenders["ceiling"], topic, workload.documents, options.seconds)  # warms the broker
    runs: dict[str, list[Speed]] = {contender: [] for contender in contenders}
    for _ in range(options.rounds):
        for contender, command in contenders.items():
            each = 2 if workload.chunked and contender.startswith("hanenc") else 1  # an early verdict and a final one
            processes = 2 if contender == _TWO else 1
            speed = measure.throughput(broker, command, topic, each * workload.documents, options.seconds, processes)
            runs[contender].append(Speed(speed.per_second / each, speed.per_cpu_second / each, speed.broker_cores))
    broker.delete_topic(topic)

    rates = {contender: median(run.per_second for run in speeds) for contender, speeds in runs.items()}
    per_cpu = {contender: median(run.per_cpu_second for run in speeds) for contender, speeds in runs.items()}
    size = sum(map(len, workload.bodies)) // len(workload.bodies)
    print(f"\n### {name}: {size:,} bytes on average\n")
    print("| | Documents/s | Range | hanenc to it | Per CPU-second | hanenc to it | Broker's cores |\n|" + " --- |" * 7)
    for contender, speeds in runs.items():
        low, *_, high = sorted([run.per_second for run in speeds] * 2)
        cells = [contender, f"{rates[contender]:,.1f}", f"{low:,.1f} to {high:,.1f}"]
        cells += [f"{rates['hanenc'] / rates[contender]:.2f}×", f"{per_cpu[contender]:,.1f}"]
        cells += [f"{per_cpu['hanenc'] / per_cpu[contender]:.2f}×", f"{median(r.broker_cores for r in speeds):.2f}"]
        print("|", " | ".join(cells), "|")
    # At the higher rate, the crawler's producer and the broker may take processors that the contender needs.
    for rate in (rates["hanenc"] / 2, rates["hanenc"] / 6) if name in ("small", "pages") else ():
        waits: dict[str, list[float]] = {"hanenc": [], "ceiling": []}
        for contender in [*waits] * options.rounds:
            waits[contender].append(measure.p99_latency(broker, contenders[contender], workload, rate, options.seconds))
        print(f"\np99 latency at {rate:,.0f} a second:", ", ".join(f"{c} {median(w):.0f} ms" for c, w in waits.items()))
    sys.stdout.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workload", action="append", choices=WORKLOADS, help="default: all")
    parser.add_argument("--pages", type=Path, help="a folder of your own pages, in place of generated ones")
    parser.add_argument("--peers-python", help="a Python that has requirements.txt; without it, no peers are run")
    parser.add_argument("--rounds", type=int, default=3, help="medians are taken over so many")
    parser.add_argument("--seconds", type=float, default=3, help="the longest that one measurement takes")
    parser.add_argument("--scale", type=float, default=1, help="of the backlogs, which are up to 1.5 GB")
    options = parser.parse_args()
    properties = {"log.segment.delete.delay.ms": 0, "log.initial.task.delay.ms": 0}
    with tempfile.TemporaryDirectory() as folder, Broker(folder, None, properties, jvm=["-Xmx1g"]) as broker:
        for name in options.workload or WORKLOADS:
            _compare(broker, name, options)


if __name__ == "__main__":
    main()
