"""The parts of hack/release. docs/releasing.md says what it makes."""
