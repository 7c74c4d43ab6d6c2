from tests.engine.conftest import finish, run_here  # noqa: F401
