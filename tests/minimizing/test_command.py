import json

ITEMS = ["-O2", "two words", "$(touch unquoted)", "it's", *(f"-f{number}" for number in range(20))]
CRASHES = """
for item; do
    case $item in
        "two words") words=1;; "it's") quote=1;; -f13) kill -SEGV $$;;
    esac
done
[ -z "$words" ] || [ -z "$quote" ] || { echo broken >&2; exit 3; }
"""


def test_a_failing_command_needs_no_wrapper(cli, tmp_path):
    (tmp_path / "items.txt").write_text("\r\n".join(ITEMS) + "\r\n\r\n")
    (tmp_path / "test.sh").write_text(CRASHES)
    command = ("minimize", "items.txt", "--command", "sh test.sh {items}", "--exit-code")
    facts = json.loads(cli(*command, "--keep", "no", "--all", "--json").stdout)
    assert facts["sets"] == [["-f13"], ["two words", "it's"]] and facts["complete"]
    assert (tmp_path / "items.minimal.txt").read_text() == "-f13\n\ntwo words\nit's\n"
    assert not (tmp_path / "unquoted").exists()
    assert "proved complete" in cli("status", facts["journal"]).stdout


def test_a_command_that_fails_with_every_item_shows_why(cli):
    command = ("--command", "sh -c 'echo no licence >&2; exit 2'", "--exit-code")
    said = cli("minimize", "-", *command, input="a\nb\n", code=1).stderr
    assert "--keep no" in said and "no licence" in said


def test_items_from_standard_input_go_to_a_file_and_the_set_to_standard_output(cli):
    command = ("--command", "grep -qx -- -f7 {file}", "--no-code", "1")
    assert cli("minimize", "-", *command, input="\n".join(ITEMS)).stdout == "-f7\n"
