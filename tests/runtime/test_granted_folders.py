"""A granted folder's bounds hold in the sandbox itself, whatever was checked before."""

import pytest

from runtime.sandbox.grants import GrantedFolder, Place
from runtime.sandbox.sandbox import Sandbox
from runtime.spec.os_env import OsEnv
from runtime.tools.tool import ToolFailed


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("granted", "granted-not"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(name)
    (tmp_path / "granted/link").symlink_to(tmp_path / "granted-not")
    place = Place(tmp_path / "workspace", folders=[GrantedFolder(tmp_path / "granted", writable=False)])

    async def read(path, **sandbox):
        os_env = OsEnv.model_validate({"cwd": path.format(tmp_path), "sandbox": sandbox})
        box = Sandbox(os_env, place)
        try:
            return (await box.run("shell", {"command": "cat file"}, seconds=15)).output
        finally:
            await box.close()

    return read


@pytest.mark.parametrize(
    "path", ["{}", "{}/granted-not", "{}/granted/link", "{}/granted/../granted-not", "../granted-not", "~/granted-not"]
)
async def test_no_spelling_leads_out_of_a_grant(read, path):
    with pytest.raises(ToolFailed, match="not granted"):
        await read(path)


@pytest.mark.parametrize("sandbox", [{"write_paths": ["new"]}, {"write_files": ["new"]}, {"type": "none"}])
async def test_a_read_only_grant_is_never_written(read, tmp_path, sandbox):
    assert await read("{}/granted") == "granted"
    with pytest.raises(ToolFailed, match="for writing"):
        await read("{}/granted", **sandbox)
    assert not (tmp_path / "granted/new").exists()


async def test_a_granted_folder_that_becomes_a_link_grants_nothing(read, tmp_path):
    (tmp_path / "granted").rename(tmp_path / "moved")
    (tmp_path / "granted").symlink_to(tmp_path / "granted-not")
    with pytest.raises(ToolFailed, match="not granted"):
        await read("{}/granted")
