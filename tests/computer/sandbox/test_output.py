from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from workyard.computer.output import MAX_OUTPUT_BYTES, MAX_SPILL_FILES, Output


@given(st.text(), st.integers(1, 5))
def test_looks_never_split_a_character(text, size):
    output, data, seen = Output(Path("unused")), text.encode(), ""
    for start in range(0, len(data), size):
        output.add(data[start : start + size])
        seen += output.take(final=False)[0]
    assert seen == text


def test_bytes_that_are_not_text_are_replaced(tmp_path):
    output = Output(tmp_path)
    output.add(b"caf\xe9 \xe2\x82")
    assert output.take(final=True) == ("caf\ufffd \ufffd", None)


def test_output_is_cut_only_past_the_limit_and_the_spill_has_all_of_it(tmp_path):
    output = Output(tmp_path)
    output.add(b"x" * MAX_OUTPUT_BYTES)
    assert output.take(final=False) == ("x" * MAX_OUTPUT_BYTES, None)
    half = MAX_OUTPUT_BYTES // 2
    pieces = [b"a" * half, b"b" * 1_000, b"c" * half]
    for piece in pieces:
        output.add(piece)
    text, spill = output.take(final=True)
    assert text == f"{'a' * half}\n[... 1,000 bytes cut ...]\n{'c' * half}"
    assert Path(spill).read_bytes() == b"".join(pieces)


def test_old_spill_files_make_way(tmp_path):
    for _ in range(MAX_SPILL_FILES + 5):
        Output(tmp_path).add(bytes(MAX_OUTPUT_BYTES + 1))
    assert len(list(tmp_path.iterdir())) == MAX_SPILL_FILES


def test_output_survives_a_spill_that_cannot_be_written(tmp_path):
    output = Output(tmp_path / "missing" / "spills")
    output.add(b"x" * (MAX_OUTPUT_BYTES + 1))
    text, spill = output.take(final=True)
    assert "[... 1 byte cut ...]" in text
    assert spill is None
