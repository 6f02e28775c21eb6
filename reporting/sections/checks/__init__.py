"""The words for `twicefit check`: its report, and JUnit XML."""
