from pathlib import Path
from xml.etree import ElementTree

from hypothesis import given
from support import EXAMPLES, HAIRPINS_FILE, LIBRARIES, MIR165A, REGION_FILE, bases, hairpin_like

import stemloop
from stemloop.report.tracks import duplex_lines
from stemloop.rna.hairpin import partners_of

PLANT = ("--kingdom", "plant")
SCRIPT = "</template><script>alert(1)</script>"


@given(hairpin_like())
def test_pictures_show_the_whole_sequence_and_both_strands(sequence):
    (p,) = stemloop.predict(("a&\x01", sequence), "plant")
    if p.duplexes:
        assert sequence in ElementTree.fromstring(p._repr_svg_()).itertext()
        upper, _, lower = (line.replace("-", "").strip() for line in duplex_lines(p, partners_of(p.structure).tolist()))
        assert (upper, lower[::-1]) == (p.mature_seq, p.star_seq)


def test_sort_search_keyboard_and_download(run, write, page, tmp_path):
    run("predict", HAIRPINS_FILE, write(f">{SCRIPT}\n{MIR165A}\n>tiny\nACGU\n"), *PLANT, "-o", tmp_path / "out")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "out/report.html").as_uri())
    names = page.locator(".listing tbody tr:visible th")
    page.get_by_role("button", name="Score").press("Enter")
    assert names.all_inner_texts()[:2] == ["tiny", "not-a-miRNA"]
    page.get_by_label("Search").fill("mir166")
    assert sorted(names.all_inner_texts()) == [SCRIPT, "ath-MIR165a"]
    page.get_by_role("button", name=SCRIPT).press("Enter")
    assert page.locator(".candidate h2").inner_text() == SCRIPT
    with page.expect_download() as download:
        page.get_by_role("button", name="Download SVG").first.click()
    assert MIR165A in ElementTree.fromstring(Path(download.value.path()).read_text()).itertext()
    assert not [url for url in requests if url.startswith("http")]


def test_reads_on_a_narrow_screen(run, page, tmp_path):
    run("scan", REGION_FILE, *PLANT, "-o", tmp_path, "--known", EXAMPLES / "known.fa", "--reads", LIBRARIES[0])
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator(".candidate figure").count() == 3
    assert "Precision" in page.locator(".candidate").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_says_why_nothing_was_found(run, write, tmp_path):
    run("scan", write(f">c\n{'N' * 900}\n"), *PLANT, "-o", tmp_path / "out")
    assert "no stem strong enough" in (tmp_path / "out/report.html").read_text()


def test_a_large_run_says_how_many_are_drawn(run, write, tmp_path):
    run(
        "predict",
        write("".join(f">r{k}\n{bases(8, k)}{MIR165A}\n" for k in range(1100))),
        *PLANT,
        "-o",
        tmp_path / "out",
    )
    text = (tmp_path / "out/report.html").read_text()
    assert "The best 1,000 of 1,100 are listed" in text
    assert f"The best {text.count('<template')} are drawn" in text
