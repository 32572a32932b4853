import gzip
import stat

import pytest

from likely.errors import FileFormatError, TooLarge
from likely.formats.files import atomic_write, read_bytes


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_limit_is_on_the_unpacked_size(tmp_path, pack):
    (tmp_path / "a").write_bytes(pack(b"0" * 5000))
    assert read_bytes(tmp_path / "a", limit=5000) == b"0" * 5000
    with pytest.raises(TooLarge, match="limit"):
        read_bytes(tmp_path / "a", limit=4999)


def test_a_missing_file_gets_a_suggestion(tmp_path):
    (tmp_path / "alarm.bif").touch()
    with pytest.raises(FileFormatError, match=r"No such file.*Did you mean 'alarm\.bif'"):
        read_bytes(tmp_path / "alram.bif")


def write(path, *pieces):
    with atomic_write(path) as file:
        for piece in pieces:
            file.write(piece)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(TypeError):
        write(tmp_path / "a", b"new", None)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_links_and_permissions_are_kept(tmp_path):
    (tmp_path / "real").touch(mode=0o600)
    (tmp_path / "link.gz").symlink_to("real")
    write(tmp_path / "link.gz", b"new")
    assert gzip.decompress((tmp_path / "real").read_bytes()) == b"new"
    assert stat.S_IMODE((tmp_path / "real").stat().st_mode) == 0o600


@pytest.mark.parametrize("name", [".", "no folder/a.bif"])
def test_an_unwritable_place(tmp_path, name):
    with pytest.raises(FileFormatError, match="Cannot write"):
        write(tmp_path / name, b"new")
