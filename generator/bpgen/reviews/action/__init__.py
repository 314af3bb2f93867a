"""The program that action.yml runs. It checks and reviews a pull request, and posts the result."""
