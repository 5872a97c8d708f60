"""A study on two Dask workers, against a server on loopback."""

import asyncio
import os
import time

import psutil
import pytest
from support.counting_server import CountingServer
from support.studies import SMALL, Seen, figures, run, story, through

import animask
from animask.study.cluster import checks, coordinator, local

KEY = "made-up-key-0123456789"
AT_ONCE = 3


@pytest.fixture(autouse=True)
def two_workers(monkeypatch):
    monkeypatch.setattr(local, "worker_count", lambda: 2)
    monkeypatch.setenv("COMPAT_API_KEY", KEY)


def settings(server):
    price = {"input": 10, "output": 10}
    model = animask.ModelSpec(name="compat:a", base_url=server.url, concurrency=AT_ONCE, price=price)
    return {"model": model, "runs": 2}


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    home = tmp_path_factory.mktemp("alone")
    with CountingServer() as server:
        run(story(home), home / "out", **settings(server))
    return figures(home / "out"), server.requests


def workers():
    return [child for child in psutil.Process().children() if local.__name__ in child.cmdline()]


def test_a_killed_worker_costs_only_its_calls_in_flight(alone, tmp_path):
    listening, seen = [], Seen()

    def kill(number):
        if number == alone[1].total() // 2:
            for process in (psutil.Process(), *workers()):
                listening.extend(one.laddr for one in process.net_connections() if one.status == "LISTEN")
            workers()[0].kill()

    with CountingServer(kill) as server:
        run(story(tmp_path), tmp_path / "out", cluster="local", watch=seen, **settings(server))
    assert figures(tmp_path / "out") == alone[0]
    assert sum("is lost" in warning for warning in seen.warnings) == 1
    assert server.requests.keys() == alone[1].keys()
    assert (server.requests - alone[1]).total() <= AT_ONCE
    assert seen.of("event_played") and {call.stage for call in seen.made} >= {"freeze", "measure"}
    # The model's server, the scheduler and two workers, and so no dashboard.
    assert [address.ip for address in listening] == ["127.0.0.1"] * 4
    assert not workers()


async def test_a_cluster_that_is_joined_keeps_one_budget_and_its_own_keys(alone, tmp_path, monkeypatch):
    sent, call = [], coordinator.Coordinator._run

    async def overheard(self, address, function, *texts):
        answer = await call(self, address, function, *texts)
        sent.append((address, function.__name__, f"{texts} {answer}"))
        return answer

    monkeypatch.setattr(coordinator.Coordinator, "_run", overheard)
    async with local.LocalCluster() as cluster:
        monkeypatch.setenv("COMPAT_API_KEY", "the-coordinators-own-key")
        with CountingServer(lambda number: time.sleep(0.01)) as server:
            given = {**SMALL, **settings(server), "out": tmp_path / "out", "cluster": cluster.address}
            with pytest.raises(animask.Stopped, match="budget"):
                await animask.arun(story(tmp_path), budget=0.6, **given)
            with animask.open_study(tmp_path / "out") as rows:
                costs = [one.cost for one in rows.calls()]
            assert len(costs) == server.requests.total()
            assert 0.4 < sum(costs) <= 0.6
            await animask.arun(story(tmp_path), **given)
    assert figures(tmp_path / "out") == alone[0]
    assert server.requests == alone[1]
    assert server.most_at_once <= AT_ONCE
    assert server.keys == {f"Bearer {KEY}"}
    assert len({address for address, name, _ in sent if name == "deliver"}) == 2
    assert not any(KEY in text or os.environ["COMPAT_API_KEY"] in text for _, _, text in sent)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"cluster": "somewhere"}, "takes local, or"),
        ({"actors": through(asyncio.sleep)}, "runs in this process"),
        ({"model": {"name": "compat:a", "base_url": "http://me:secret@127.0.0.1/v1"}}, "may hold a secret"),
        ({}, r"animask\[cluster\]"),
    ],
)
def test_what_cannot_go_on_a_cluster_is_refused_at_once(given, message, tmp_path, monkeypatch):
    monkeypatch.setattr(checks, "find_spec", lambda name: None)
    with pytest.raises(animask.InputError, match=message):
        run(story(tmp_path), tmp_path / "out", **{"cluster": "local", **given})
    assert not (tmp_path / "out").exists()
