"""Every Python example in the manual runs. A block that begins `# name.py` is saved as that file instead."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|yaml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text()], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    program = []
    for language, text in BLOCK.findall(page.read_text()):
        if named := re.match(r"# (\w+\.(py|yaml))\n", text):
            (tmp_path / named[1]).write_text(text)
        elif language == "python":
            program.append(text)
    (tmp_path / "example.py").write_text("\n".join(program))
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    done = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(
        r"\]\((?!https?:|#)([^)#\s]+)", re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    )
    assert [target for target in targets if not (page.parent / target).exists()] == []
