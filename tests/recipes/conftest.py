import pytest

from tests.recipes.site import serving


@pytest.fixture(scope="module")
def site():
    with serving() as address:
        yield address
