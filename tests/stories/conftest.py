import pytest

from animask.stories.reading import read_story


@pytest.fixture
def read(tmp_path):
    """Save text or bytes under a name, and read it back as a story."""

    def save_and_read(content, name="story.txt", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_story(path, **options)

    return save_and_read
