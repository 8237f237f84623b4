"""The one rule for writing, and the folders that version 0.1 wrote."""

import io
import json
import shutil
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread

from crowdpop import CrowdpopError
from crowdpop.documents import files, formats, tree
from crowdpop.documents.drawing import image
from crowdpop.pages import audit_folder
from crowdpop.pages.report_folder import MANIFEST, ReportFolder

RELEASED = Path(__file__).parent / "version-0.1"


def small_figure():
    return Figure(figsize=(1, 1))


def page(title, *figures):
    return tree.Document(title, [tree.Figure(name, name, small_figure) for name in figures])


def contents(folder):
    found = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


@pytest.mark.parametrize("name", ["a.md", "a.smt2", "a.v", "a.json", "a.png", "a.pdf", "Makefile"])
def test_only_our_unedited_file_is_replaced(tmp_path, name):
    files.write_folder(tmp_path, {name: '{"first": "longer than any ending"}'})
    files.write_folder(tmp_path, {name: '{"second": "longer than any ending"}'})
    edited = (tmp_path / name).read_bytes().replace(b"second", b"Second")
    (tmp_path / name).write_bytes(edited)
    with pytest.raises(CrowdpopError, match="was edited"):
        files.write_folder(tmp_path, {"other.md": "", name: "{}"})
    assert contents(tmp_path) == {name: edited}


def test_a_seal_leaves_a_file_valid(tmp_path):
    picture = image(small_figure(), "png")
    files.write_folder(tmp_path, {"a.png": picture, "a.json": '{"a": 1}\n'})
    assert (imread(tmp_path / "a.png") == imread(io.BytesIO(picture))).all()
    assert json.loads((tmp_path / "a.json").read_text())["a"] == 1


def test_windows_line_ends_are_no_edit(tmp_path):
    files.write_folder(tmp_path, {"a.md": "one\ntwo\n"})
    path = tmp_path / "a.md"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert files.is_ours(path)


def test_a_failed_write_changes_nothing_and_blocks_nothing(tmp_path, monkeypatch):
    files.write_folder(tmp_path, {"a.md": "old"})
    before = contents(tmp_path)
    write_bytes = Path.write_bytes

    def fill_the_disk(path, content):
        write_bytes(path, content[:3])
        if content.startswith(b"last"):
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_the_disk)
        with pytest.raises(CrowdpopError, match="No space left"):
            files.write_folder(tmp_path, {"a.md": "new", "b.md": "last"})
    assert contents(tmp_path) == before
    files.write_folder(tmp_path, {"a.md": "new", "b.md": "last"})
    assert (tmp_path / "a.md").read_text().startswith("new")


def test_a_named_page_is_replaced_but_not_a_picture_beside_it(tmp_path):
    (tmp_path / "notes.md").write_text("old")
    (tmp_path / "notes-line.png").write_text("my photo")
    for _ in range(2):
        formats.write_page(page("New", "line"), tmp_path / "notes.md")
    assert sorted(contents(tmp_path)) == ["notes-line-2.png", "notes-line.png", "notes.md"]
    assert (tmp_path / "notes-line.png").read_text() == "my photo"
    assert "(notes-line-2.png)" in (tmp_path / "notes.md").read_text()


def test_a_named_file_keeps_its_link_and_its_permissions(tmp_path):
    (tmp_path / "real.md").touch(mode=0o600)
    (tmp_path / "link.md").symlink_to("real.md")
    files.write_named(tmp_path / "link.md", "new")
    assert (tmp_path / "real.md").read_text() == "new"
    assert (tmp_path / "real.md").stat().st_mode & 0o777 == 0o600


def test_paths_that_cannot_serve_are_refused(tmp_path):
    ratings = tmp_path / "ratings.json"
    ratings.touch()
    (tmp_path / "same.json").hardlink_to(ratings)
    for name, cause in [
        ("same.json", "an input file"),
        ("ratings.json/a.md", "not a folder"),
        (".", "not a file"),
        ("x" * 300, "too long"),
    ]:
        with pytest.raises(CrowdpopError, match=cause):
            files.require_writable(tmp_path / name, [None, "-", str(ratings)])


@pytest.fixture
def old_audit(tmp_path):
    folder = shutil.copytree(RELEASED / "audit", tmp_path / "audit")
    for name in ["audit-precision.png", "audit-shape.png", "audit-line.png", "mine.png"]:
        (folder / name).write_text("a figure")
    return folder


def test_an_old_audit_is_refreshed_and_its_spare_figures_go(old_audit):
    audit_folder.write(page("New", "precision", "shape"), old_audit)
    audit_folder.write(page("Newer", "precision"), old_audit)
    assert sorted(contents(old_audit)) == ["README.md", "audit-precision.png", "mine.png"]
    assert (old_audit / "README.md").read_text().startswith("# Newer")


def test_an_edited_old_audit_is_kept(old_audit):
    readme = old_audit / "README.md"
    readme.write_bytes(b"My note\n" + readme.read_bytes())
    before = contents(old_audit)
    with pytest.raises(CrowdpopError, match=r"README\.md"):
        audit_folder.write(page("New"), old_audit)
    assert contents(old_audit) == before


@pytest.fixture
def old_report(tmp_path):
    return shutil.copytree(RELEASED / "report", tmp_path / "report")


def test_an_old_page_is_moved_aside_with_any_edits_before_it_is_replaced(old_report):
    with (old_report / "atlas.md").open("a") as atlas:
        atlas.write("My note")
    before = contents(old_report)
    ReportFolder(old_report).write({"README.md": page("New"), "atlas.md": page("New")}, {})
    assert contents(old_report / "version-0.1")["atlas.md"].endswith(b"My note")
    assert (contents(old_report) | contents(old_report / "version-0.1")).items() > before.items()


def test_an_old_page_from_real_data_stays_until_real_data_replaces_it(old_report):
    for _ in range(2):
        folder = ReportFolder(old_report)
        assert folder.has_measurements("claims/figure-1.md")
        assert not folder.has_measurements("claims/figure-6.md")  # it was skipped
        pages = {"README.md": page("New"), "claims/figure-6.md": page("Skipped")}
        folder.write(pages, {"claims/figure-6.md": "skipped"})
    ReportFolder(old_report).write({"fairness-b.md": page("Real")}, {})
    assert (old_report / "fairness-b.md").read_text().startswith("# Real")
    assert not (old_report / "fairness-b.png").exists()
    assert contents(old_report / "version-0.1") == contents(RELEASED / "report")


def test_a_page_that_is_moved_aside_keeps_what_its_links_lead_to(old_report):
    before = contents(old_report)
    ReportFolder(old_report).write({"README.md": page("New")}, {})
    for name in ["fairness-b.md", "fairness-b.png", "claims/figure-1.md"]:
        assert (old_report / "version-0.1" / name).read_bytes() == before[name]
        assert (old_report / name).read_bytes() == before[name]


def test_a_users_own_page_in_an_old_report_is_kept(old_report):
    (old_report / "atlas.md").write_text("# My atlas")
    before = contents(old_report)
    with pytest.raises(CrowdpopError, match=r"atlas\.md"):
        ReportFolder(old_report).write({"README.md": page("New"), "atlas.md": page("New")}, {})
    assert contents(old_report) == before


def test_a_second_old_report_does_not_replace_the_copy_of_the_first(old_report):
    ReportFolder(old_report).write({"README.md": page("New")}, {})
    again = (RELEASED / "report/README.md").read_bytes() + b"Written again"
    (old_report / "README.md").write_bytes(again)
    ReportFolder(old_report).write({"README.md": page("New")}, {})
    assert contents(old_report / "version-0.1") == contents(RELEASED / "report")
    assert (old_report / "version-0.1-2/README.md").read_bytes() == again


def test_a_status_comes_from_the_manifest_and_cannot_be_typed(tmp_path):
    ReportFolder(tmp_path).write({"claims/a.md": page("A")}, {"claims/a.md": "not-reproduced"})
    (tmp_path / "claims/a.md").write_text("**Reproduced:**")
    assert ReportFolder(tmp_path).statuses == {"claims/a.md": "not-reproduced"}
    manifest = tmp_path / MANIFEST
    manifest.write_text(manifest.read_text().replace("not-", ""))
    with pytest.raises(CrowdpopError, match="was edited"):
        ReportFolder(tmp_path)
