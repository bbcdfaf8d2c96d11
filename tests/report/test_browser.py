"""Reports as a real browser lays them out."""

import html
import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.browser import FLAGS, find_chromium


@pytest.fixture(scope="module")
def chromium():
    return find_chromium()


def measure(chromium, page, folder):
    """The faults of a page. Its own policy would block our script, and hide its requests."""
    script = Path(__file__).with_name("measure.js").read_text("utf-8")
    page = re.sub(r'<meta http-equiv="Content-Security-Policy".*?>', "", page)
    (folder / "page.html").write_text(f"{page}<script>{script}</script>", "utf-8")
    profile, address = f"--user-data-dir={folder / 'profile'}", (folder / "page.html").as_uri()
    command = [chromium, *FLAGS, profile, "--dump-dom", address]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    return json.loads(html.unescape(re.search(r'id="measured">(.*?)</pre>', shown.stdout)[1]))


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_no_label_overlaps_or_is_clipped_and_nothing_is_fetched(
    lang, chromium, table_run, class_run, series_run, dam_run, in_chinese, tmp_path
):
    runs = [table_run, class_run, series_run, dam_run]
    if lang != "en":
        runs = map(in_chinese, runs)
    pages = "".join((run.path / "report.html").read_text("utf-8") for run in runs)
    found = measure(chromium, pages, tmp_path)
    assert found["faults"] == []
    assert found["labels"] > 400


def test_the_browser_sees_faults_where_there_are_some(chromium, tmp_path):
    texts = '<text x="9" y="20">one</text><text x="15" y="20">two</text><text y="3">high</text>'
    page = f'<figure id="f"><svg>{texts}</svg></figure>'
    faults = measure(chromium, page, tmp_path)["faults"]
    assert {"f: 'one' overlaps 'two'", "f: 'high' is clipped"} <= set(faults)
