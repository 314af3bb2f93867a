"""Support for `extends`: libraries in folders and in git, inheritance, and templates."""
