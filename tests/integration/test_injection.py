"""Whatever any call raises, no commit passes a document that lacks its verdict or its text."""

import json
import subprocess
import sys


def test_an_exception_at_any_await_skips_nothing(broker):
    done = subprocess.run([sys.executable, "-m", "tests.integration.injection", broker.address], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    outcome = json.loads(done.stdout)
    print(outcome)
    # What no trial reaches only waits, or only words a message.
    calls = [site for site in outcome["unreached"] if not site.endswith((".sleep", ".wait"))]
    assert {site.partition(":")[0] for site in calls} <= {"connection", "watch", "service"}
    assert outcome["sites"] > 5 * len(outcome["unreached"])
