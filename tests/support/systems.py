"""Marks for tests that cannot run on every system."""

import os

import pytest

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and permission bits")
