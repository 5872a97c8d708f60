import random

from support.counting_server import CountingServer
from support.studies import figures, run, story

import animask
from animask.models import retrying


def test_one_request_in_five_failing_changes_no_figure(tmp_path, monkeypatch):
    monkeypatch.setattr(retrying, "_FIRST_WAIT", 0.001)

    def study(name, hook):
        with CountingServer(hook) as server:
            model = animask.ModelSpec(name="compat:a", base_url=server.url)
            return run(story(tmp_path), tmp_path / name, model=model).usage.calls, server.requests.total()

    def fail(number):
        chance = random.Random(number)
        return chance.choice((0, 429, 500, 502, 503)) if chance.random() < 0.2 else None

    calls, requests = study("clean", lambda number: None)
    assert calls == requests
    assert study("clean", lambda number: None) == (0, 0)
    calls_too, requests = study("faulty", fail)
    assert calls_too == calls < 0.9 * requests
    assert figures(tmp_path / "faulty") == figures(tmp_path / "clean")
