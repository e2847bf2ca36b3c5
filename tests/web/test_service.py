import asyncio
import gzip
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from fastapi import HTTPException
from support import HAIRPINS_FILE, MIR165A, REGION, table

import stemloop
from stemloop.web.limits import Lane

SCRIPT = "<script>alert(1)</script><img/src/onerror=alert(2)>"


@pytest.fixture(scope="module")
def client(server):
    with httpx.Client(base_url=server, timeout=120, trust_env=False) as client:
        yield client


def test_twenty_clients_at_once_get_their_own_answers(client):
    sequences = [REGION[k : 2 * k] + MIR165A for k in range(20)]

    def ask(sequence):
        return client.post("/api/predict", json={"sequences": sequence, "kingdom": "plant"}).json()["results"][0][
            "score"
        ]

    with ThreadPoolExecutor(20) as executor:
        assert list(executor.map(ask, sequences)) == [p.score for p in stemloop.predict(sequences, "plant")]


def test_scan_compressed_upload_and_openapi(client):
    rows = client.post("/api/scan", json={"sequences": REGION, "kingdom": "plant"}).json()["results"]
    assert [row["family"] for row in rows] == ["MIR395"] * 3
    assert (
        client.post("/api/upload?kingdom=plant&job=scan", content=gzip.compress(REGION.encode())).json()["results"]
        == rows
    )
    assert "/api/predict" in client.get("/openapi.json").json()["paths"]


@pytest.mark.parametrize(
    ("query", "body", "status", "cause"),
    [
        ("", str(HAIRPINS_FILE).encode(), 422, "neither"),
        ("", b"", 422, "empty"),
        ("&model=x", b"ACGU", 422, "model"),
        ("", gzip.compress(b"A" * 50_000_000), 413, "too large"),
        ("", b">a\n" + b"A" * 3000 * 1 + (b"\n>a\n" + b"A" * 3000) * 60, 413, "too much to fold"),
        ("&job=scan", b"A" * 5_000_001, 413, "too long"),
    ],
    ids=["path", "empty", "model", "bomb", "folding", "region"],
)
def test_refusals(client, query, body, status, cause):
    response = client.post(f"/api/upload?kingdom=plant{query}", content=body)
    assert response.status_code == status and cause in response.json()["detail"]


def test_a_full_queue_answers_429():
    async def crowd():
        lane, release = Lane(1, 1), threading.Event()
        jobs = [asyncio.create_task(lane.run(release.wait)) for _ in range(2)]
        await asyncio.sleep(0)
        with pytest.raises(HTTPException, match="429"):
            await lane.run(int)
        release.set()
        assert await asyncio.gather(*jobs, return_exceptions=True) == [True, True]
        assert await lane.run(int) == 0

    with ThreadPoolExecutor(1) as executor:  # The browser fixture may have a loop running in this thread.
        executor.submit(asyncio.run, crowd()).result()


def test_the_page(server, page):
    page.goto(server)
    box, submit = page.locator("textarea"), page.get_by_role("button", name="Find miRNAs")
    page.get_by_label("Kingdom").select_option("plant")
    box.fill(">p\nMEEPQSDPSVEPPLSQETFSDLWKLLPENNVLSPLPSQAMDDLML")
    submit.click()
    page.get_by_text("look like protein").wait_for()
    assert box.input_value().startswith(">p\nMEEP")

    box.fill(f">{SCRIPT}\n{MIR165A}")
    submit.click()
    assert page.locator(".candidate h2").inner_text() == SCRIPT

    page.get_by_label("Or upload").set_input_files(HAIRPINS_FILE.resolve())
    submit.click()
    page.get_by_role("button", name="ath-MIR159a").wait_for()
    with page.expect_download() as download:
        page.get_by_role("button", name="predictions.tsv").click()
    assert len(table(Path(download.value.path()).read_text())) == 7

    page.get_by_role("button", name="Example region").click()
    page.wait_for_function("document.querySelector('textarea').value.startsWith('>Chr1')")
    submit.click()
    page.get_by_role("button", name="loci.gff3").wait_for()
    assert page.locator(".listing tbody tr").count() == 3
