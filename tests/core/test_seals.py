import pytest

from symgd.core.seals import Obstacle, obstacle, seal


@pytest.mark.parametrize("body", [b"text\n", b"PK\r\r\n\0"])
def test_a_sealed_file_is_free_until_it_is_edited(tmp_path, body):
    path = tmp_path / "output"
    path.write_bytes(body + seal(body, "owner"))
    assert obstacle(path, "owner") is None
    path.write_bytes(b"!" + path.read_bytes())
    assert obstacle(path, "owner") is Obstacle.EDITED
