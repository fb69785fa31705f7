"""The manual's own assumption, installed as another package would be."""

import re
from pathlib import Path

MANUAL = (Path(__file__).parent.parent / "docs/architecture.md").read_text()


def test_an_entry_point_serves_journals_regions_and_verify(cli, tmp_path):
    (tmp_path / "my_shapes.py").write_text(re.search(r"```python\n(.*?)```", MANUAL, re.S)[1])
    (tmp_path / "rule.py").write_text("def holds(p): return p['a'] ** 2 + p['b'] ** 2 < 50")
    (tmp_path / "rows.csv").write_text(
        "a,b\n" + "".join(f"{i % 15},{i // 15}\n" for i in range(225))
    )
    (tmp_path / "good.csv").write_text("a,b\n1,1\n")
    package = tmp_path / "my_shapes-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: my_shapes\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[askless.assumptions]\nradial = my_shapes:Radial\n")
    job = ("--assume", "radial", "--python", "rule.py:holds", "--audit", 0)
    assert "inferred under radial" in cli("label", "rows.csv", *job, "-o", "out.csv").stdout
    cli("verify", "out.csv.journal", "out.csv")
    cli("region", "good.csv", *job, "--bounds", "0:9", "--budget", 20)
    cli("verify", "region.json.journal", "region.json")
    assert ":\nyes" in cli("why", "region.json", "--at", "a=0,b=1").stdout
    (package / "entry_points.txt").unlink()
    assert "needs that package" in cli("status", "out.csv.journal", code=2).stderr
