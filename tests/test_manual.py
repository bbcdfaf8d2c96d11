"""The manual is true: its commands run, its links lead somewhere, and its figures agree."""

import re
import shlex
from pathlib import Path

import pytest

from tests.support import ROOT, invoke, table

GUIDES = ["study", "laboratory", "drive", "site"]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "data/README.md"]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
INSTALLING = ("make ", "py -m venv", ".venv", "pip install")  # see test_installed.py and .ci/run


def read(page):
    return (ROOT / page).read_text("utf-8")


def steps(page):
    """Each command, script, config and shown output of a page, in order, with its language."""
    for language, text in BLOCK.findall(read(page)):
        for step in text.splitlines() if language == "sh" else [text]:
            if step and not step.startswith(INSTALLING):
                yield language, step


def follow(page):
    """Do what a page says, with one seed. Return all that geoml printed."""
    printed, run = "", None
    for language, step in steps(page):
        if language == "python":
            exec(step, {})
        elif language == "yaml":  # its first line names the file
            Path(step.split()[1]).write_text(step, "utf-8")
        elif language == "sh":
            program, *words = (run if word == "RUN" else word for word in shlex.split(step))
            assert program == "geoml", step
            quick = ["--set", "seeds=1", "--jobs", "1"] if words[0] == "run" else []
            result = invoke(*words, *quick)
            assert result.exit_code == 0, f"{step}\n{result.output}"
            printed += result.output
            run = max(Path().glob("runs/*"), key=lambda path: path.stat().st_mtime, default=None)
            assert all(Path(name).exists() for name in re.findall(r"--(?:out|paper) (\S+)", step))
        else:
            assert language == "text"
    assert "Run folder" in printed
    return printed


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """Examples come from the checkout. Runs draw no report, which other tests cover."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("geoml.config.starter.files", lambda package: ROOT)
    monkeypatch.setattr("geoml.report.page.write_report", lambda run: None)


def test_the_readme_runs(empty_folder):
    table(30).rename(columns={"y": "Settlement (mm)"}).to_excel("site.xlsx", index=False)
    follow("README.md")


def test_the_guide_to_a_study_runs(empty_folder):
    follow("docs/guides/study.md")
    assert Path("paper/paper.docx").exists()


def test_the_guide_to_a_laboratory_runs(empty_folder):
    assert "4 should change them" in follow("docs/guides/laboratory.md")


def test_the_guide_to_a_drive_runs(empty_folder, real_data):
    assert "The data shows no effect of 'FP'" in follow("docs/guides/drive.md")


def test_the_guide_to_a_site_prints_what_it_shows(empty_folder):
    printed = " ".join(follow("docs/guides/site.md").split())
    (shown,) = (step for language, step in steps("docs/guides/site.md") if language == "text")
    for line in shown.splitlines():
        assert " ".join(line.split()) in printed


@pytest.mark.parametrize(
    ("english", "chinese"),
    [("README.md", "README.zh.md"), *((f"docs/guides/{g}.md", f"docs/zh/{g}.md") for g in GUIDES)],
)
def test_the_chinese_pages_have_the_same_steps(english, chinese):
    translated = [(language, step.removesuffix(" --lang zh")) for language, step in steps(chinese)]
    assert translated == list(steps(english))


def section(page, anchor):
    """The text under the heading with that anchor, as GitHub spells it, or None."""
    for part in re.split(r"^#+ ", BLOCK.sub("", read(page)), flags=re.MULTILINE)[1:]:
        heading, _, text = part.partition("\n")
        if re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") == anchor:
            return text
    return None


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in LINK.findall(BLOCK.sub("", read(page))):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and section(target, anchor) is None):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_the_pages_that_the_code_names_exist():
    for pattern in ("geoml/**/*.py", "benchmarks/**/*.py", "configs/**/*.yaml"):
        for file in ROOT.glob(pattern):
            for page in re.findall(r"docs/[\w/-]+\.md", read(file)):
                assert (ROOT / page).exists(), f"{file} names {page}"


def test_the_files_that_the_architecture_names_exist():
    for name in re.findall(r"`([\w/]+(?:\.py|/))`", read("docs/architecture.md")):
        assert (ROOT / "geoml" / name).exists() or (ROOT / name).exists(), name


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_each_headline_figure_stands_in_the_section_that_it_links_to(readme):
    rows = [row for row in read(readme).splitlines() if re.match(r"\|.*(accuracy|speed)\.md#", row)]
    assert len(rows) >= 4
    for row in rows:
        source = section(*LINK.search(row).groups())
        figure = re.search(r"[\d.]+ \([\d.]+-[\d.]+\)|\d+(?= (times|倍))", row.split("|")[-2])[0]
        assert re.search(rf"(?<![\d.]){re.escape(figure)}(?![\d])", source), row
