from tests.apply.conftest import outcomes  # noqa: F401
