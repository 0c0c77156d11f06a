import os

import pytest

from manifests.files import replacing, write_bytes


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    write_bytes(path := tmp_path / "a/book.txt", b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as partial:
        partial.write_bytes(b"ne")
        raise KeyboardInterrupt
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == b"old"


def test_a_link_is_written_through(tmp_path):
    (link := tmp_path / "link").symlink_to("book.txt")
    write_bytes(link, b"text")
    assert link.is_symlink()
    assert (tmp_path / "book.txt").read_bytes() == b"text"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "out")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_bytes(pipe, b"text")
        assert reader.read() == b"text"
    assert pipe.is_fifo()
