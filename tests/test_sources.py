"""Finding, fetching and simulating ratings. Downloads come from a server on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from crowdpop.data import sources
from crowdpop.data.reading import read_ratings
from crowdpop.data.simulate import simulate_crowd, simulate_log, write_large_log
from crowdpop.errors import CrowdpopError

CONTENT = b"1\t7\t4\t1\r\n2\t7\t1\t0\r\n"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("CROWDPOP_DATA", raising=False)
    monkeypatch.setenv("CROWDPOP_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def server(cache, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(server.status)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(server.body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.body = 200, CONTENT
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(sources, "CM100K_URL", f"http://127.0.0.1:{server.server_port}/data")
        monkeypatch.setattr(sources, "CM100K_SHA256", hashlib.sha256(CONTENT).hexdigest())
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_fetch_fills_the_cache_once(cli, server, cache):
    code, out, _ = cli("fetch", "cm100k", "--json")
    assert (code, json.loads(out)["path"]) == (0, str(cache / "cm100k" / "ratings.txt"))
    assert len(sources.find_crowd()) == 2
    server.status = 500
    assert cli("fetch", "cm100k")[0] == 0


@pytest.mark.parametrize(
    ("status", "body", "reason"),
    [(404, CONTENT, "404"), (200, CONTENT[:5], "cut off"), (200, CONTENT[::-1], "SHA-256")],
)
def test_a_failed_download_leaves_nothing_and_says_why(cli, server, cache, status, body, reason):
    server.status, server.body = status, body
    code, _, err = cli("fetch", "cm100k")
    assert code == 2 and reason in err
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_fetch_knows_one_data_set(cli, server):
    code, _, err = cli("fetch", "netflix")
    assert code == 2 and "fetch cm100k" in err


def test_a_named_file_then_the_data_folder_then_the_cache(cache, tmp_path, monkeypatch):
    assert sources.find_crowd().simulated
    monkeypatch.setenv("CROWDPOP_DATA", str(tmp_path))
    for users, folder in enumerate([cache, tmp_path], 1):
        (folder / "cm100k").mkdir(parents=True)
        rows = "".join(f"{user},7,4,1\n" for user in range(users))
        (folder / "cm100k" / "ratings.txt").write_text(rows)
        assert sources.find_crowd().n_users == users
    assert sources.find_crowd(cache / "cm100k" / "ratings.txt").n_users == 1


def test_the_simulated_crowd_resembles_cm100k():
    world = simulate_crowd()
    ratings, liked = world.ratings, world.ratings.relevant
    assert (world.tastes[ratings.user, ratings.item] == liked).all()
    assert len(ratings) / world.tastes.size == pytest.approx(0.0907, abs=0.001)
    rates = [liked.mean(), ratings.known[liked].mean(), ratings.known[~liked].mean()]
    assert rates == pytest.approx([0.286, 0.247, 0.058], rel=0.1)
    votes = np.bincount(ratings.item)
    rel, known = (np.bincount(ratings.item, flags) / votes for flags in (liked, ratings.known))
    assert np.quantile(rel, [0.1, 0.5, 0.9]) == pytest.approx([0.125, 0.271, 0.468], abs=0.03)
    assert np.quantile(known, [0.1, 0.5, 0.9]) == pytest.approx([0.013, 0.072, 0.241], abs=0.04)
    assert np.corrcoef(rel, known)[0, 1] == pytest.approx(0.58, abs=0.1)


def test_a_simulated_log_has_the_given_probabilities():
    r, a, b = np.array([[0.9, 0.4, 0.2], [0.5, 0.9, 0.1], [0.1, 0.9, 0.6]])
    world = simulate_log(r, a, b, users=10_000, sample=1)
    log, drawn_as = world.ratings, world.ratings.item_ids.astype(int)
    for ratings in (log, world.sample):
        assert (world.tastes[ratings.user, ratings.item] == ratings.relevant).all()
    assert world.tastes.mean(0) == pytest.approx(r[drawn_as], abs=0.02)
    for flags, share in [(log.relevant, r * a), (~log.relevant, (1 - r) * b)]:
        assert np.bincount(log.item, flags) / 10_000 == pytest.approx(share[drawn_as], abs=0.02)
    assert np.bincount(world.sample.user).tolist() == [1] * 10_000


def test_a_large_log_is_long_tailed_and_of_the_asked_size(tmp_path):
    write_large_log(tmp_path / "log.parquet", ratings=50_000, users=1000, items=2000)
    ratings = read_ratings(tmp_path / "log.parquet")
    assert len(ratings) == pytest.approx(50_000, rel=0.02)
    assert (ratings.n_users, ratings.threshold, ratings.repeated_pairs) == (1000, 4, 0)
    assert np.sort(np.bincount(ratings.item))[-200:].sum() > len(ratings) / 2


@pytest.mark.parametrize(
    "simulate",
    [
        lambda: simulate_crowd(users=0),
        lambda: simulate_crowd(users=10**7, items=10**7),
        lambda: simulate_crowd(judged=2),
        lambda: simulate_log([1.5], 1, 1),
        lambda: simulate_log([0.5], 0, 0),
        lambda: simulate_log([0.5], 1, 1, sample=2),
    ],
)
def test_impossible_worlds_are_refused(simulate):
    with pytest.raises(CrowdpopError):
        simulate()
