import pytest

from tools.project import BuildError
from tools.render.manuscript import assemble

NUMBERS = {"a": {"x": "0.7", "empty": ""}, "b": {"unavailable": True, "kept": "3"}}


@pytest.fixture
def expand(tmp_path):
    def write_and_assemble(text, **other_files):
        (tmp_path / "paper").mkdir()
        for name, content in {"paper": text, **other_files}.items():
            (tmp_path / f"paper/{name}.qmd").write_text(content)
        return assemble(tmp_path / "paper/paper.qmd", NUMBERS)

    return write_and_assemble


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("is {{< var a.x >}}{{< var a.empty >}}.", "is 0.7."),
        ("{{< var\na.x >}}", "0.7"),
        ("{{< var b.kept >}} {{< var b.lost >}}", "3 n/a"),
        ("$p$ is {{< var a.x >}} and $q$", "$p$ is 0.7 and $q$"),
        ("$p$={{< var a.x >}},$q$", "$p$=0.7,$q$"),
        (r"\$5 or `$X` {{< var a.x >}} $q$", r"\$5 or `$X` 0.7 $q$"),
        ("$p=${{< var a.x >}}", "$p=$<!-- -->0.7"),
    ],
)
def test_variables_are_filled_in(expand, text, expected):
    assert expand(text) == expected


def test_includes_nest_and_keep_their_indentation(expand):
    text = "abstract: |\n  {{< include outer.qmd >}}"
    expanded = expand(text, outer="one\n{{< include inner.qmd >}}", inner="{{< var a.x >}}")
    assert expanded == "abstract: |\n  one\n  0.7"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{< var a.y >}}", "no such number"),
        ("{{< var c.x >}}", "no such number"),
        ("$p = {{< var a.x >}}$", "inside maths"),
        ("$$p = {{< var a.x >}} + 1\n$$", "inside maths"),
        ("{{< include none.qmd >}}", "there is no file paper/none.qmd"),
        ("{{< include paper.qmd >}}", "cannot include itself"),
        ("{{< vra a.x >}}", "write {{< var"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(expand, text, message):
    with pytest.raises(BuildError, match=f"paper/section.qmd:3: .*{message}"):
        expand("{{< include section.qmd >}}", section=f"First.\n\n{text}")
