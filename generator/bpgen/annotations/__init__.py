"""Diagnostics in the formats that code hosts show on the lines of a pull request."""
